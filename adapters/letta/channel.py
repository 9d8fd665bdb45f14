"""Sends a turn into a conversation through the socket of Letta Code's app server."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

from adapters.addresses import check_url, is_local, origin
from adapters.formats.logs.records import Record
from adapters.formats.logs.transcripts import text_at
from adapters.letta.backend import ends_in_open_call
from adapters.letta.source import DEFAULT_URL, OPEN_CALL, LettaSource
from adapters.protocols import Context, Destination, Source, SourceError
from triggers.domain.delivery import Answer, Message, Receipt
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.settings import about

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

_PROTOCOL = 1
_ANSWER_TIMEOUT = 60.0
_SILENCE = 10.0  # after which the server is asked whether the turn still runs
_MODEL_FAILED = ("error", "llm_api_error")
_IDLE = "WAITING_ON_INPUT"


class LettaDestination(Destination, frozen=True, kw_only=True):
    url: Annotated[str, about("What `letta server --listen` was given.")] = DEFAULT_URL
    token: Annotated[str, about("The token of --ws-auth, if the server has one.")] = ""

    def __post_init__(self) -> None:
        check_url(self.url, scheme="ws")

    def open(self, source: Source, context: Context) -> "LettaChannel":
        if not isinstance(source, LettaSource):
            raise ValueError("the letta channel needs `adapter: letta`")
        return LettaChannel(self, source)


class _NoAnswerError(Exception):
    """The text holds no token and no conversation text."""


class _Conversation:
    """Uses `sync`, never `runtime_start`: that resets the owner's sandbox and skill sources."""

    def __init__(self, socket: "ClientConnection", agent_id: str, conversation: str) -> None:
        self._socket = socket
        self._runtime = {"agent_id": agent_id, "conversation_id": conversation}
        self._requests = 0
        self._status = ""
        self._queued = False
        self.stop_reason = ""  # of the last turn that finished

    def check(self) -> None:
        info = self._ask("app_server_info")
        if info.get("protocol_version") != _PROTOCOL or info.get("backend") != "local":
            raise _NoAnswerError(
                f"Letta Code {info.get('letta_code_version')} speaks protocol "
                f"{info.get('protocol_version')} on the {info.get('backend')} backend; only "
                f"protocol {_PROTOCOL} on the local backend is known"
            )
        agent_id, conversation = self._runtime.values()
        if not self._ask("agent_retrieve", agent_id=agent_id).get("success"):
            raise _NoAnswerError(f"the server has no agent {agent_id}")
        if conversation not in ("", "default"):
            found = self._ask("conversation_retrieve", conversation_id=conversation)
            if text_at(found.get("conversation"), "agent_id") != agent_id:
                raise _NoAnswerError(f"the server has no conversation {conversation} of this agent")

    def hold(self) -> Hold | None:
        self._status = ""
        self._ask("sync", runtime=self._runtime, recover_approvals=False)
        while not self._status:
            self._receive(_ANSWER_TIMEOUT)
        session = self._runtime["conversation_id"]
        if self._status == "WAITING_ON_APPROVAL":
            return Hold(HoldCause.APPROVAL, "a tool call awaits an approval", session=session)
        if self._status != _IDLE or self._queued:
            return Hold(HoldCause.BUSY, "a turn is running or queued", session=session)
        return None

    def submit(self, message: Message) -> bool:
        self.stop_reason = ""
        turn = {"role": "user", "content": message.text, "client_message_id": f"bw-{message.id}"}
        payload = {"kind": "create_message", "messages": [turn]}
        return bool(self._ask("input", runtime=self._runtime, payload=payload).get("accepted"))

    def wait_out_turn(self, timeout: float) -> None:
        """Letta cancels a turn when the last client that listens to it hangs up."""
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            with suppress(TimeoutError):
                if self._receive(_SILENCE).get("type") != "turn_finished":
                    continue
            with suppress(TimeoutError):
                if not self.hold():
                    return

    def _ask(self, kind: str, **fields: object) -> Record:
        self._requests += 1
        request_id = f"beliefwatch-{self._requests}"
        self._socket.send(json.dumps({"type": kind, "request_id": request_id, **fields}))
        deadline = time.monotonic() + _ANSWER_TIMEOUT
        while (left := deadline - time.monotonic()) > 0:
            if (frame := self._receive(left)).get("request_id") == request_id:
                return frame
        raise TimeoutError

    def _receive(self, timeout: float) -> Record:
        frame = json.loads(self._socket.recv(timeout))
        if not isinstance(frame, dict):
            raise ValueError("not an object")
        scope = frame.get("runtime")
        if all(text_at(scope, key) == value for key, value in self._runtime.items()):
            if frame.get("type") == "update_loop_status":
                self._status = text_at(frame.get("loop_status"), "status")
            elif frame.get("type") == "update_queue":
                self._queued = bool(frame.get("queue"))
            elif frame.get("type") == "turn_finished":
                self.stop_reason = text_at(frame, "stop_reason")
        return frame


class LettaChannel:
    def __init__(self, destination: LettaDestination, source: LettaSource) -> None:
        self._destination = destination
        self._source = source

    def send(self, message: Message) -> Receipt:
        from adapters.http import TURN_TIMEOUT

        if not message.session:
            hold = Hold(HoldCause.NO_CONVERSATION, "the owner has no conversation yet")
            return Receipt.held(hold)
        answer = Answer.REFUSED
        try:
            with self._connect(message.session) as conversation:
                if held := conversation.hold() or self._held_on_disk(message.session):
                    return Receipt.held(held)
                answer = Answer.UNSURE
                if not conversation.submit(message):
                    return Receipt(Answer.REFUSED, "the server did not take the turn")
                answer = Answer.ACCEPTED
                conversation.wait_out_turn(TURN_TIMEOUT)
        except (_NoAnswerError, SourceError) as error:
            return Receipt(answer, str(error))
        return Receipt(answer, model_failed=conversation.stop_reason in _MODEL_FAILED)

    def obstacle(self, session: str) -> str | None:
        try:
            with self._connect(session):
                return None
        except (_NoAnswerError, SourceError) as error:
            return str(error)

    def _held_on_disk(self, session: str) -> Hold | None:
        """A server that was restarted looks idle, though a new turn would void the approval."""
        backend = self._source.backend()
        if ends_in_open_call(backend.transcript(backend.agent_id(self._source.agent), session)):
            return Hold(HoldCause.APPROVAL, OPEN_CALL, session=session)
        return None

    @contextmanager
    def _connect(self, session: str) -> Iterator[_Conversation]:
        from websockets.exceptions import InvalidStatus, WebSocketException
        from websockets.sync.client import connect

        from adapters.http import CONNECT_TIMEOUT

        agent_id = self._source.backend().agent_id(self._source.agent)
        url, token = self._destination.url.rstrip("/").removesuffix("/ws"), self._destination.token
        try:
            with connect(
                f"{url}/ws",
                additional_headers={"Authorization": f"Bearer {token}"} if token else None,
                proxy=None if is_local(url) else True,
                open_timeout=CONNECT_TIMEOUT,
                ping_interval=None,  # a missed pong would hang up, and so cancel the turn
                max_size=None,
            ) as socket:
                conversation = _Conversation(socket, agent_id, session)
                conversation.check()
                yield conversation
        except InvalidStatus as error:
            status = error.response.status_code
            advice = "; check `token`" if status in (401, 403) else ""
            raise _NoAnswerError(f"{origin(url)} answered HTTP {status}{advice}") from None
        except (OSError, WebSocketException, ValueError) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise _NoAnswerError(f"no answer from {origin(url)}: {cause}") from None

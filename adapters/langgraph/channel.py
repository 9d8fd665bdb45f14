"""Sends a turn as a run on the owner's thread, and only while that thread is idle."""

from typing import Annotated, Any
from urllib.parse import quote

import msgspec

from adapters.formats.logs.transcripts import text_at
from adapters.langgraph.api import Checkpoint, ServerClient, Thread, connect, hold_for
from adapters.langgraph.source import LangGraphSource
from adapters.langgraph.store import OWNER
from adapters.protocols import Context, Destination, Source, SourceError
from triggers.domain.delivery import Answer, Message, Receipt
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.settings import about

_SENDER = "beliefwatch"
_POST_TIMEOUT = 120.0  # the server answers before the run starts


class LangGraphDestination(Destination, frozen=True, kw_only=True):
    assistant: Annotated[str, about("By default the one that last ran on the thread.")] = ""
    context: Annotated[
        dict[str, str], about("More context for the run. {owner} stands for the owner.")
    ] = msgspec.field(default_factory=dict)

    def open(self, source: Source, context: Context) -> "LangGraphChannel":
        if not isinstance(source, LangGraphSource):
            raise ValueError("the langgraph channel needs `adapter: langgraph`")
        return LangGraphChannel(self, source)


class _Run(msgspec.Struct):
    metadata: dict[str, Any] | None = None


class LangGraphChannel:
    def __init__(self, destination: LangGraphDestination, source: LangGraphSource) -> None:
        self._destination = destination
        self._source = source

    def send(self, message: Message) -> Receipt:
        from adapters.http import post_turn

        if not message.session:
            return Receipt.held(Hold(HoldCause.NO_CONVERSATION, "the owner has no thread yet"))
        path = _path(message.session)
        try:
            with connect(self._source.url, self._source.headers) as api:
                # The server keeps one message for a repeated id, but runs the graph again.
                runs = api.ask(f"{path}/runs?limit=100", list[_Run])
                if any(text_at(run.metadata, _SENDER) == message.id for run in runs):
                    return Receipt(Answer.ACCEPTED, "an earlier attempt had arrived")
                thread = api.ask(path, Thread)
                if thread.owner(self._source.owner_key) != message.owner:
                    return Receipt(Answer.REFUSED, f"{path} is no longer this owner's")
                if hold := self._hold(api, thread):
                    return Receipt.held(hold)
        except SourceError as error:
            return Receipt(Answer.REFUSED, str(error))
        url = f"{self._source.url.rstrip('/')}{path}/runs"
        receipt = post_turn(url, self._run(thread, message), self._source.headers, _POST_TIMEOUT)
        if receipt.detail.endswith("HTTP 409"):
            return Receipt.held(
                Hold(HoldCause.BUSY, "a run began just now", session=message.session)
            )
        return receipt

    def obstacle(self, session: str) -> str | None:
        try:
            with connect(self._source.url, self._source.headers) as api:
                if not session:
                    api.ask("/threads/search", list[Thread], {"limit": 1})
                    return None
                thread = api.ask(_path(session), Thread)
                if problem := self._problem(thread):
                    return problem
                search = {"limit": 1, "graph_id": (assistant := self._assistant(thread))}
                if len(assistant) == 36 and assistant.count("-") == 4:
                    api.ask(f"/assistants/{quote(assistant, safe='')}", dict)
                elif not api.ask("/assistants/search", list, search):
                    return f"the server has no graph named {assistant}"
        except SourceError as error:
            return str(error)
        return None

    def _hold(self, api: ServerClient, thread: Thread) -> Hold | None:
        if problem := self._problem(thread):
            return Hold(HoldCause.NEEDS_OPERATOR, problem, session=thread.thread_id)
        if hold := hold_for(thread.status, thread.thread_id):
            return hold
        # A thread that was copied, or whose state was edited, is `idle` with steps still to take.
        state = api.ask(f"{_path(thread.thread_id)}/state", Checkpoint)
        return hold_for("interrupted", thread.thread_id) if state.next else None

    def _problem(self, thread: Thread) -> str | None:
        key = self._source.owner_key
        if key and not thread.owner(key):
            return (
                f"the thread has no `{key}` in its metadata, so a nudge might quote someone else; "
                'set `owner_key`, to "" if every thread is one person\'s'
            )
        return None if self._assistant(thread) else "the thread names no assistant; set `assistant`"

    def _assistant(self, thread: Thread) -> str:
        last = text_at(thread.metadata, "assistant_id") or text_at(thread.metadata, "graph_id")
        return self._destination.assistant or last

    def _run(self, thread: Thread, message: Message) -> bytes:
        key = self._source.owner_key
        context = {key: (thread.metadata or {})[key]} if key else {}
        for name, value in self._destination.context.items():
            context[name] = value.replace(OWNER, message.owner)
        turn = {"role": "user", "content": message.text, "id": f"bw-{message.id}", "name": _SENDER}
        run = {
            "assistant_id": self._assistant(thread),
            "input": {self._source.messages_key: [turn]},
            "metadata": {_SENDER: message.id},
            # Queued behind a run that then asks for approval, ours would void that approval.
            "multitask_strategy": "reject",
        }
        return msgspec.json.encode({**run, "context": context} if context else run)


def _path(thread_id: str) -> str:
    return f"/threads/{quote(thread_id, safe='')}"

"""Sends a turn through the gateway's chat completions endpoint, into the owner's conversation."""

import json
from collections.abc import Callable

import httpx

from adapters import http
from adapters.addresses import origin
from adapters.formats.logs.content import text_of
from adapters.local.install import section
from adapters.openclaw.install import OpenClawAgent
from adapters.openclaw.memory import read_memory
from adapters.openclaw.owners import OpenClawSession
from adapters.openclaw.transcript import busy, open_transcript
from adapters.protocols import SourceError
from triggers.domain.delivery import Answer, Message, Receipt
from triggers.domain.events import nudge_ids
from triggers.domain.readings import Hold, HoldCause

_RECENT_ROWS = 300
_ENDPOINT_OFF = "the gateway's endpoint is off; set gateway.http.endpoints.chatCompletions.enabled"


class GatewayChannel:
    def __init__(
        self, locate: Callable[[], OpenClawAgent], url: str | None, token: str | None
    ) -> None:
        self._locate = locate
        self._url = url and url.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")
        self._token = token

    def send(self, message: Message) -> Receipt:
        try:
            agent = self._locate()
            session = message.session or agent.main_session
            url, headers = self._address(agent)
            if _arrived(agent, message):
                return Receipt(Answer.ACCEPTED)
            if hold := _hold(agent, session):
                return Receipt.held(hold)
        except SourceError as error:
            return Receipt(Answer.REFUSED, str(error))
        if not self._url and not agent.install.accepts_turns():
            return Receipt(Answer.REFUSED, _ENDPOINT_OFF)
        turn = {"role": "user", "content": message.text}
        receipt = http.post_turn(
            f"{url}/v1/chat/completions",
            json.dumps({"model": f"openclaw/{agent.id}", "messages": [turn]}).encode(),
            {**headers, "x-openclaw-session-key": session},
        )
        if receipt.answer is Answer.ACCEPTED:
            return receipt
        # When the model fails, the status is an error although the turn was stored.
        try:
            return Receipt(Answer.ACCEPTED) if _arrived(agent, message) else receipt
        except SourceError:
            return Receipt(Answer.UNSURE, receipt.detail)

    def obstacle(self, session: str) -> str | None:
        try:
            agent = self._locate()
            url, headers = self._address(agent)
            if not self._url and not agent.install.accepts_turns():
                return _ENDPOINT_OFF
            if problem := _knock(url, headers):
                return problem
            hold = _hold(agent, session or agent.main_session)
        except SourceError as error:
            return str(error)
        passing = (HoldCause.BUSY, HoldCause.APPROVAL)
        return hold.detail if hold and hold.cause not in passing else None

    def _address(self, agent: OpenClawAgent) -> tuple[str, dict[str, str]]:
        secret = self._token or agent.install.gateway_secret()
        if secret is None:
            raise SourceError(
                f"{agent.install.config_path}: does not give the gateway's token; "
                "set the channel's `token`"
            )
        headers = {"authorization": f"Bearer {secret}"} if secret else {}
        return self._url or agent.install.gateway_url(), headers


def _hold(agent: OpenClawAgent, session: str) -> Hold | None:
    running = open_transcript(agent).running()
    if session not in running:  # the gateway would answer 200, and start a new one
        return Hold(HoldCause.NO_CONVERSATION, "OpenClaw has no such conversation", session=session)
    if not OpenClawSession("", session).private:
        return Hold(HoldCause.NO_CONVERSATION, "the conversation is not private", session=session)
    return next(iter(read_memory(agent).holds), busy(session) if running[session] else None)


def _arrived(agent: OpenClawAgent, message: Message) -> bool:
    """The gateway stores and answers a repeated turn again, whatever idempotency key it has."""
    turns = (section(entry, "message") for entry in open_transcript(agent).recent(_RECENT_ROWS))
    return any(
        turn.get("role") == "user" and message.id in nudge_ids(text_of(turn.get("content")))
        for turn in turns
    )


def _knock(url: str, headers: dict[str, str]) -> str | None:
    """The list of models is switched on with the endpoint, and takes the same token."""
    place = origin(url)
    try:
        with http.client(url, http.CONNECT_TIMEOUT, headers) as client:
            response = client.get(f"{url}/v1/models")
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        return f"cannot connect to {place}: {error}"
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        return f"{place} gave no answer ({type(error).__name__})"
    if response.status_code in (401, 403):
        return f"{place} refused the token (HTTP {response.status_code})"
    if response.status_code == 404 or "html" in response.headers.get("content-type", ""):
        return _ENDPOINT_OFF
    return None if response.is_success else f"{place} answered HTTP {response.status_code}"

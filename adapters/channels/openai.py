"""Sends the nudge as a user message to an agent that serves OpenAI's chat completions."""

import re
from typing import Annotated
from urllib.parse import quote, urlsplit

import msgspec

from adapters.addresses import check_url
from adapters.protocols import Channel, Context, Destination, Source
from triggers.domain.delivery import Message, Receipt
from triggers.domain.settings import about

_ROUTE = "/chat/completions"
_PLACEHOLDER = re.compile(r"\{(session|owner|agent|id)\}")
_SAFE_IN_A_HEADER = "".join(map(chr, range(0x21, 0x7F)))


class OpenAIChat(Destination, frozen=True, kw_only=True):
    url: Annotated[str, about("The base URL, such as http://127.0.0.1:8080/v1, or the full one.")]
    model: Annotated[str, about("The model to ask for. The agent's id by default.")] = ""
    token: Annotated[str, about("The bearer token. Write it as ${VARIABLE}.")] = ""
    headers: Annotated[
        dict[str, str], about("May name the conversation: {session}, {owner}, {agent}, {id}.")
    ] = {}

    def __post_init__(self) -> None:
        check_url(self.url)

    def open(self, source: Source, context: Context) -> Channel:
        return self

    def send(self, message: Message) -> Receipt:
        from adapters import http

        headers = {name: _filled(value, message) for name, value in self.headers.items()}
        if self.token:
            headers["authorization"] = f"Bearer {self.token}"
        turn = {"role": "user", "content": message.text}
        body = {"model": self.model or message.agent, "messages": [turn]}
        return http.post_turn(self._endpoint(), msgspec.json.encode(body), headers)

    def obstacle(self, session: str) -> str | None:
        from adapters import http

        return http.connect_obstacle(self.url)

    def _endpoint(self) -> str:
        parts = urlsplit(self.url)
        base = parts.path.rstrip("/")
        path = base if base.endswith(_ROUTE) else (base or "/v1") + _ROUTE
        return parts._replace(path=path).geturl()


def _filled(template: str, message: Message) -> str:
    """A session's name comes from the log, so it is escaped where a header cannot carry it."""
    return _PLACEHOLDER.sub(lambda m: quote(getattr(message, m[1]), _SAFE_IN_A_HEADER), template)

"""Posts the nudge as JSON, signed as the Standard Webhooks specification says."""

import base64
import binascii
import hmac
import time
from typing import Annotated

import msgspec

from adapters.addresses import check_url
from adapters.channels.body import body_of
from adapters.protocols import Channel, Context, Destination, Source
from triggers.domain.delivery import Message, Receipt
from triggers.domain.settings import about

_SECRET_PREFIX = "whsec_"


class Webhook(Destination, frozen=True, kw_only=True):
    url: Annotated[str, about("Where the nudge is posted.")]
    secret: Annotated[str, about("Signs each request: whsec_ and base64, or any text.")] = ""
    headers: Annotated[dict[str, str], about("Further request headers.")] = {}

    def __post_init__(self) -> None:
        check_url(self.url)
        self._key()

    def open(self, source: Source, context: Context) -> Channel:
        return self

    def send(self, message: Message) -> Receipt:
        from adapters import http

        body, now = msgspec.json.encode(body_of(message)), str(int(time.time()))
        headers = {**self.headers, "webhook-id": message.id, "webhook-timestamp": now}
        if self.secret:
            digest = hmac.digest(self._key(), f"{message.id}.{now}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{base64.b64encode(digest).decode()}"
        return http.post_turn(self.url, body, headers)

    def obstacle(self, session: str) -> str | None:
        from adapters import http

        return http.connect_obstacle(self.url)

    def _key(self) -> bytes:
        if not self.secret.startswith(_SECRET_PREFIX):
            return self.secret.encode()
        encoded = self.secret.removeprefix(_SECRET_PREFIX)
        try:
            return base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        except (binascii.Error, ValueError):
            raise ValueError(f"`secret` must be base64 after {_SECRET_PREFIX}") from None

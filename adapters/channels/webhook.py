"""Posts the nudge as JSON, signed as the Standard Webhooks specification says."""

import base64
import hmac
import time
from contextlib import suppress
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
        self._keys()

    def open(self, source: Source, context: Context) -> Channel:
        return self

    def send(self, message: Message) -> Receipt:
        from adapters import http

        body, now = msgspec.json.encode(body_of(message)), str(int(time.time()))
        headers = {**self.headers, "webhook-id": message.id, "webhook-timestamp": now}
        if self.secret:
            signed = f"{message.id}.{now}.".encode() + body
            headers["webhook-signature"] = " ".join(
                f"v1,{base64.b64encode(hmac.digest(key, signed, 'sha256')).decode()}"
                for key in self._keys()
            )
        return http.post_turn(self.url, body, headers)

    def obstacle(self, session: str) -> str | None:
        from adapters import http

        return http.connect_obstacle(self.url)

    def _keys(self) -> list[bytes]:
        """The specification's libraries decode a secret with no prefix too, and accept any one
        of several signatures. Other receivers take such a secret as text, so it signs both ways.
        """
        if not self.secret.startswith(_SECRET_PREFIX):
            keys = [self.secret.encode()]
            with suppress(ValueError):
                keys.append(base64.b64decode(self.secret + "=="))
            return [key for key in keys if key]  # anyone could sign with an empty key
        encoded = self.secret.removeprefix(_SECRET_PREFIX)
        try:
            return [base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)]
        except ValueError:
            raise ValueError(f"`secret` must be base64 after {_SECRET_PREFIX}") from None

"""The stored cursor: how far each session was read, and which messages were seen."""

import time
from collections.abc import Collection

import msgspec

from adapters.formats.logs.key_ring import SHORT_KEY_BYTES, KeyRing, short_key
from adapters.formats.logs.tail import Position
from adapters.local.format_check import FormatCheck

_RING = KeyRing(SHORT_KEY_BYTES, size=512)


class SessionPosition(msgspec.Struct, array_like=True):
    """In one session."""

    old_until: float = 0.0  # rows up to this time were read before, or are copies of another's
    latest: float = 0.0
    generation: str = ""  # changes when OpenClaw rewrites the session
    seq: int = -1
    key: str = ""
    guest: bool = False  # the last sender was not one of OpenClaw's owners
    writes: list[str] = []  # calls that aim at the beliefs and await their result

    def rewind(self) -> None:
        self.old_until, self.seq = max(self.old_until, self.latest), -1


class OpenClawCursor(FormatCheck):
    places: dict[str, SessionPosition] = {}  # by session id, while OpenClaw keeps it
    files: Position = Position()
    keys: bytes = b""  # of the newest messages
    forgotten: float = 0.0  # the newest time in a session that is gone
    merged: list[str] = []
    unowned: bool = False  # the owner's last turn on a channel had no owner's rights

    def place(self, session_id: str) -> SessionPosition:
        """A session that comes back, from an archive or a migration, is not counted again."""
        if session_id not in self.places:
            self.places[session_id] = SessionPosition(old_until=self.forgotten)
        return self.places[session_id]

    def keep_only(self, session_ids: Collection[str]) -> None:
        for gone in self.places.keys() - session_ids:
            self.forgotten = max(self.forgotten, min(self.places.pop(gone).latest, time.time()))

    def is_new(self, identity: str) -> bool:
        key = short_key(identity)
        if key in self.keys:
            return False
        self.keys = _RING.add(self.keys, key)
        return True

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @staticmethod
    def decode(data: bytes | None) -> "OpenClawCursor":
        try:
            return msgspec.msgpack.decode(data, type=OpenClawCursor) if data else OpenClawCursor()
        except msgspec.DecodeError:  # another adapter's, after a change of the config
            return OpenClawCursor()

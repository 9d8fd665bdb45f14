"""Keeps the keys of the newest records in a cursor, as one string of bytes of bounded size."""

from hashlib import blake2s
from typing import NamedTuple

SHORT_KEY_BYTES = 6


class KeyRing(NamedTuple):
    key_bytes: int
    size: int  # in keys

    def add(self, keys: bytes, new: bytes) -> bytes:
        """`new` is one key or several. The oldest give way."""
        return (keys + new)[-self.size * self.key_bytes :]

    def split(self, keys: bytes) -> list[bytes]:
        return [keys[at : at + self.key_bytes] for at in range(0, len(keys), self.key_bytes)]


def short_key(identity: str) -> bytes:
    return blake2s(identity.encode(errors="replace"), digest_size=SHORT_KEY_BYTES).digest()

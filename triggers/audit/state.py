"""What the audit remembers about one subject. Every collection in it is bounded."""

import struct
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache
from typing import Literal

import msgspec

from triggers.domain.beliefs import Entry
from triggers.domain.events import Quote
from triggers.text.words import digest


class Provenance(StrEnum):
    OWNER = "owner statement"
    TOOL = "tool result"
    DOCUMENT = "document"
    AGENT = "agent inference"
    OUTSIDE = "outside edit"
    UNKNOWN = "unknown"


class LedgerLine(msgspec.Struct, frozen=True, omit_defaults=True):
    at: float
    action: Literal["added", "reworded", "removed", "confirmed"]
    key: str
    text: str  # as it stands in the beliefs, not masked
    file: str = ""
    previous_key: str = ""  # of a reworded entry
    provenance: Provenance = Provenance.UNKNOWN
    quote: Quote | None = None  # the owner's turn that supports it
    tool: str = ""


class Trace(msgspec.Struct, omit_defaults=True):
    """Word hashes of something that the agent read or wrote."""

    at: float
    provenance: Provenance
    words: bytes
    orders: list[bytes] = []  # one for each passage that reads like an instruction
    tool: str = ""
    pinned: bool = False  # it holds an instruction that stands in the beliefs


class Conflict(msgspec.Struct, omit_defaults=True):
    quote: Quote
    announced: bool = False  # the owner put it as a change, so it is the newer of the two


class Promise(msgspec.Struct, omit_defaults=True):
    """Something that should now be in the beliefs."""

    quote: Quote  # of the owner, also where it was the agent that promised
    asked: bool = False
    claimed: bool = False


class Taint(msgspec.Struct, frozen=True):
    at: float
    provenance: Provenance
    tool: str


class LatestTurn(msgspec.Struct, omit_defaults=True):
    """The owner's latest turn, which a reply's "I've saved that" refers to."""

    quote: Quote
    session: str = ""
    used_tools: bool = False


class AuditState(msgspec.Struct, omit_defaults=True):
    """Keys of type int are entry ids."""

    baseline: float | None = None  # an entry that is not in `written` stood by then
    changed_at: float | None = None
    seen: bytes | None = b""  # two bytes of each entry id; None if there are too many
    written: dict[int, float] = {}
    confirmed: dict[int, float] = {}
    supports: dict[int, Quote] = {}  # of entries that the ledger has yet to record
    conflicts: dict[int, Conflict] = {}
    untrusted: dict[str, Taint] = {}  # by entry key
    remarks: list[Quote] = []  # what the owner said lately, which new entries may rest on
    traces: list[Trace] = []
    promises: list[Promise] = []
    exchange: LatestTurn | None = None
    reading_beliefs: int = 0  # calls that read the beliefs back and have no result yet
    active_at: float | None = None
    wrote_at: float | None = None  # the last tool call that aimed at the beliefs
    plans_end: list[float] = []  # midnight UTC after each dated plan

    def has_seen(self, entry_id: int) -> bool:
        """False for an entry of a version that `take_beliefs` has yet to be shown."""
        return self.baseline is not None and (
            self.seen is None or entry_id & 0xFFFF in unpack(self.seen)
        )

    def stood_by(self, entry_id: int) -> float | None:
        return self.written.get(entry_id, self.baseline)


def pack(hashes: Iterable[int]) -> bytes:
    short = sorted({value & 0xFFFF for value in hashes})
    return struct.pack(f"<{len(short)}H", *short)


@lru_cache(maxsize=8)
def unpack(packed: bytes) -> frozenset[int]:
    return frozenset(struct.unpack(f"<{len(packed) // 2}H", packed))


def entry_id(entry: Entry) -> int:
    return digest(entry.key)


def untrusted_keys(state: AuditState) -> frozenset[str]:
    return frozenset(state.untrusted)

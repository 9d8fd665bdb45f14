"""Tells which events of a source are new after it was rewritten, in about 2.5 KiB.

Keep one `Seen` in the cursor, and pass every event through it, in the source's order:

    if batch.restarted:  # or whenever you read the source again from its start
        seen = seen.rewind()
    events, seen = seen.admit(events)

An event is known by its `id` (within its session, owner and kind), or else by its time and
content, so that time must be the same at each reading. A repeated id counts once. Equal events
with no id count as often as they stand in the source.
"""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2s
from operator import attrgetter
from zlib import crc32

import msgspec
from msgspec.structs import replace

from adapters.formats.logs.key_ring import KeyRing
from triggers.domain.events import Event

WINDOW = 256  # the newest events, which are known one by one
_LANDMARKS = 48
_RING = KeyRing(key_bytes=8, size=WINDOW)
_at = attrgetter("at")
_id = attrgetter("id")


class _Replay(msgspec.Struct, frozen=True, array_like=True):
    expected: bytes  # the keys that have not come by again yet
    floor: float | None  # before the window is reached, events up to this time are old
    matched: int = 0
    started: bool = False


class Seen(msgspec.Struct, frozen=True, omit_defaults=True):
    keys: bytes = b""
    latest: float = 0.0  # of all events
    count: int = 0
    landmarks: bytes = b""  # the keys of every `stride`th event
    stride: int = 1
    ending: bytes = b""  # the key of the last event that was read again
    replay: _Replay | None = None

    def rewind(self) -> "Seen":
        """Expects old events again, until a batch ends in a new one."""
        floor = self.latest if self.count > WINDOW else None
        return replace(self, replay=_Replay(self.keys, floor) if self.keys else None)

    def settle(self) -> "Seen":
        """Stops expecting old events."""
        return replace(self, replay=None)

    def familiar(self, events: Iterable[Event]) -> int:
        """How many different events among these are surely old. Few of the older ones are known."""
        return len(
            set(_RING.split(self.keys + self.landmarks + self.ending)).intersection(
                map(_key, events)
            )
        )

    def admit(self, events: list[Event]) -> tuple[list[Event], "Seen"]:
        """The new ones among these events, and what to keep for the next call."""
        replay, ending = self.replay, self.ending
        if replay and events:
            ending = _key(events[-1])
            events, replay = _after_replay(events, replay)
        events = self._without_repeated_ids(events)
        return events, replace(self._remember(events), replay=replay, ending=ending)

    def _without_repeated_ids(self, events: list[Event]) -> list[Event]:
        ids = list(filter(None, map(_id, events)))
        if not ids:
            return events
        known = set(_RING.split(self.keys))
        suspects = {int.from_bytes(key[:4]) for key in known}
        if len(set(ids)) == len(ids) and suspects.isdisjoint(map(crc32, map(str.encode, ids))):
            return events
        met = set()
        fresh = []
        for event in events:
            if event.id:
                identity = event.id, event.session, event.owner, event.kind
                if identity in met or (
                    crc32(event.id.encode()) in suspects and _key(event) in known
                ):
                    continue
                met.add(identity)
            fresh.append(event)
        return fresh

    def _remember(self, events: list[Event]) -> "Seen":
        if not events:
            return self
        count = self.count + len(events)
        stride, landmarks = self.stride, _RING.split(self.landmarks)
        while count > stride * _LANDMARKS:
            stride, landmarks = stride * 2, landmarks[::2]
        landmarks += map(_key, events[-self.count % stride :: stride])
        return Seen(
            keys=_RING.add(self.keys, b"".join(map(_key, events[-WINDOW:]))),
            latest=max(self.latest, max(map(_at, events))),
            count=count,
            landmarks=b"".join(landmarks),
            stride=stride,
        )


def _after_replay(events: list[Event], replay: _Replay) -> tuple[list[Event], _Replay | None]:
    expected = Counter(_RING.split(replay.expected))
    floor, matched, started = replay.floor, replay.matched, replay.started
    fresh = []
    for event in events:
        if expected.get(key := _key(event)):
            expected[key] -= 1
            matched += 1
            if not started or matched >= WINDOW // 2:
                floor = None  # we are inside the window, so what is unknown from here on is new
        elif floor is None or event.at > floor:
            fresh.append(event)
        started = True
    if fresh and fresh[-1] is events[-1]:
        return fresh, None
    return fresh, _Replay(b"".join(expected.elements()), floor, matched, started)


def _key(event: Event) -> bytes:
    what = event.id or f"{event.at:.3f}\0{event.tool}\0{event.turn}\0{event.text}"
    identity = f"{event.kind}\0{event.session}\0{event.owner}\0{what}".encode(errors="replace")
    digest = blake2s(identity, digest_size=_RING.key_bytes).digest()
    # The checksum in front lets a whole batch of ids be cleared without hashing each event.
    return crc32(event.id.encode()).to_bytes(4) + digest[4:] if event.id else digest

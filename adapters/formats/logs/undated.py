"""Follows events that have no time: tells the new ones by their order, and dates them.

Two equal turns differ only in where they stand. So when a log is rewritten, its events are lined
up with the last ones that were read, and those that follow are new.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from zlib import crc32

import msgspec

from triggers.domain.events import Event, Kind
from triggers.domain.readings import Caution

UNDATED = 0.0  # as an event's time

_KEPT = 256
_SURE = 4  # this many equal events in a row are no chance
_EDITED = 2  # how many events an edit may replace: a turn and its reply


class Order(msgspec.Struct, array_like=True):
    """What is remembered of one log. Automation is left out, since prompts are edited freely."""

    first: list[int] = []  # the keys of its first events
    last: list[int] = []
    count: int = 0
    old: int | None = 0  # events that will come again before a new one; None until lined up
    line: int = 1  # where reading goes on, unless an earlier version of the log comes back

    def line_up(self, keys: list[int], passed: int) -> None:
        """Takes the keys of the whole rewritten log, of which `passed` have already come by."""
        old, is_whole = self._overlap(keys)
        if is_whole or old < len(keys):  # or else it may be half written
            self.first, self.last = keys[: min(old, _SURE)], keys[max(0, old - _KEPT) : old]
            self.count, self.old = old, max(0, old - passed)

    def is_new(self, event: Event) -> bool:
        """Call it for each event in turn."""
        is_counted = event.kind is not Kind.AUTOMATION
        if self.old is None:
            return False
        if self.old:
            self.old -= is_counted
            return False
        if is_counted:
            self.last.append(key := _key(event))
            self.first += [key] * (self.count < _SURE)
            self.count += 1
            del self.last[:-_KEPT]
        return True

    def _overlap(self, keys: list[int]) -> tuple[int, bool]:
        """How many of the first events are old, and whether they reach the last one read."""
        last, size = self.last, len(self.last)
        if keys[self.count - size : self.count] == last:
            return self.count, True
        if self.count > size and keys[:_SURE] == self.first[: len(keys)]:
            same = keys[self.count - size :]
            if same == last[: len(same)]:
                return len(keys), False
        kept = next((n for n in range(size, 0, -1) if keys[:n] == last[-n:]), 0)
        if kept >= _SURE:  # only the oldest were dropped
            return kept, True
        old = reached = 0
        blocks = SequenceMatcher(None, last, keys, autojunk=False).get_matching_blocks()
        for was_at, is_at, length in blocks[:-1]:
            near_end = was_at + length >= size - _EDITED
            opens = is_at == 0 and (near_end or length == len(keys))
            follows = old and is_at - old <= _EDITED and was_at - reached <= _EDITED
            if length >= _SURE or opens or follows:
                old, reached = is_at + length, was_at + length
        return (old, reached == size) if old > kept else (kept, kept > 0)


def keys_of(events: Sequence[Event]) -> list[int]:
    return [_key(each) for each in events if not each.at and each.kind is not Kind.AUTOMATION]


def date(events: Sequence[Event], seen_at: float) -> None:
    """Gives each undated event the time when it was seen, or that of a dated one after it."""
    latest = seen_at
    for event in reversed(events):
        event.at = event.at or latest
        latest = min(latest, event.at)


def caution(source: str) -> Caution:
    return Caution(
        "undated_turns",
        f"{source} has turns with no time, so each is dated when it is first seen",
    )


def _key(event: Event) -> int:
    return crc32(f"{event.kind}\0{event.session}\0{event.text}".encode(errors="replace"))

"""Reads the new events of an agent's logs, and tells when a log is no longer understood."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from operator import attrgetter
from zlib import crc32

import msgspec
from msgspec.structs import replace

from adapters.files.lines import Parsed, parse_batch
from adapters.files.patterns import Pattern
from adapters.files.rotation import families
from adapters.formats.beliefs.structured import well_formed
from adapters.formats.logs import undated
from adapters.formats.logs.dedupe import WINDOW, Seen
from adapters.formats.logs.events import EventParser
from adapters.formats.logs.fields import FieldMap
from adapters.formats.logs.tail import BATCH_BYTES, Batch, Position, batches
from adapters.protocols import SourceError
from triggers.domain.events import Event
from triggers.domain.readings import Caution, Reading

UNKNOWN_RUN = 10  # records in a row that we do not understand, after some that we did
_UNKNOWN_FILE = 3  # the same, where they are all that a new file holds
_ROTATION_SECONDS = 10.0  # how long a log may be missing after it was renamed
_REWRITE_SECONDS = 60.0  # how long a rewrite in place may take
_MAX_CAUSES = 5
_MAX_ORDERS = 64
_CATCH_UP_BYTES = 3 * BATCH_BYTES  # a reading costs a step and a commit, and is held in memory
_at = attrgetter("at")


class _Health(msgspec.Struct, array_like=True):
    """How well one path of `events` is understood."""

    patience: int = 1  # the run of unknown records that makes it blind
    run: int = 0
    example: str = ""


class _Cursor(msgspec.Struct, omit_defaults=True):
    position: Position = Position()
    seen: Seen = Seen()
    grasps: dict[int, _Health] = {}  # by the checksum of the path as it is configured
    fields: int = 0  # the checksum of the field map
    rewound: int = 0  # the checksum of the path for which `seen` was rewound
    rewound_at: float = 0.0
    orders: dict[int, undated.Order] = {}  # of logs with undated events, by the path's checksum


class LogReading:
    def __init__(
        self,
        patterns: Sequence[Pattern],
        parser: EventParser,
        fields: FieldMap,
        cursor: bytes | None,
        seen_at: Callable[[str], float],
    ) -> None:
        """`seen_at` gives the time for the undated events of a file."""
        self._seen_at = seen_at
        self._patterns = patterns
        self._parser = parser
        self._cursor = _load(cursor, crc32(msgspec.json.encode(fields)))
        self._reading = Reading(b"")
        self._blind: list[str] = []
        self._sources: dict[str, Pattern] = {}  # of each live log
        self._archives: dict[str, Pattern] = {}
        self._lookalikes: list[str] = []
        self._just_rotated: set[str] = set()
        self.still_written: tuple[str, ...] = ()  # renamed files that may yet grow
        self.awaits_new_file = False

    def read(self) -> Reading:
        reading, cursor = self._reading, self._cursor
        self._find_files()
        paths = [*self._archives, *self._lookalikes, *self._sources]
        behind = not all(mark.finished for mark in cursor.position.marks)
        taken, most = 0, _CATCH_UP_BYTES if behind else BATCH_BYTES
        with closing(batches(paths, cursor.position, self._archives, self._lookalikes)) as found:
            for batch in found:
                self._take(batch)
                taken += batch.size
                if batch.more and taken >= most:
                    reading.more = True
                    break
        grasps = {_checksum(each.text): self._health(each) for each in self._patterns}
        cursor.grasps = grasps
        self._blind += [
            f"{health.example} (no record is understood: {health.run:,} skipped in a row)"
            for health in grasps.values()
            if health.run >= health.patience
        ]
        if orders := [path for path in self._sources if _checksum(path) in cursor.orders]:
            reading.cautions += (undated.caution(well_formed(orders[0])),)
        reading.blind = tuple(self._blind[:_MAX_CAUSES])
        reading.cursor = msgspec.msgpack.encode(cursor)
        return reading

    def _find_files(self) -> None:
        for pattern in self._patterns:
            try:
                matches = pattern.matches()
            except SourceError as error:
                self._blind.append(str(error))
                continue
            if not matches:
                self._blind.append(f"{pattern.text}: matches no file")
            self._sources |= {path: pattern for path, _ in matches}
        for log, family in families(self._sources).items():
            self._archives |= dict.fromkeys(family.archives, self._sources[log])
            self._lookalikes += family.lookalikes
            if not self._sources[log].is_glob:
                self.still_written += (*family.archives[-2:], *family.lookalikes[-1:])
            if (
                family.archives
                and self._cursor.position.marks
                and _is_rotating(log, family.archives)
            ):
                self._just_rotated.add(log)
        self._lookalikes = [path for path in self._lookalikes if path not in self._sources]
        self._sources = {
            path: pattern for path, pattern in self._sources.items() if path not in self._archives
        }

    def _take(self, batch: Batch) -> None:
        self._cursor.position = batch.position
        if batch.error:
            self._report(batch)
            return
        parsed = parse_batch(batch, self._parser)
        self._reading.events += self._new(batch, parsed.events)
        self._reading.skipped += parsed.skipped
        self._reading.skipped_example = parsed.example or self._reading.skipped_example
        if pattern := self._sources.get(batch.path) or self._archives.get(batch.path):
            self._judge(self._health(pattern), batch, parsed)

    def _report(self, batch: Batch) -> None:
        if batch.path in self._just_rotated:
            self.awaits_new_file = True
        elif batch.path in self._sources:
            self._blind.append(batch.error)
        elif batch.path in self._archives and os.path.lexists(batch.path):
            caution = Caution("unreadable_archive", f"{batch.error}; its turns are not counted")
            self._reading.cautions = (*self._reading.cautions, caution)[:_MAX_CAUSES]

    def _health(self, pattern: Pattern) -> _Health:
        return self._cursor.grasps.setdefault(_checksum(pattern.text), _Health())

    def _judge(self, health: _Health, batch: Batch, parsed: Parsed) -> None:
        if parsed.understood:
            health.patience, health.run, health.example = UNKNOWN_RUN, 0, ""
        elif batch.restarted:
            health.patience = min(health.patience, _UNKNOWN_FILE)
        if parsed.unknown_run and batch.path in self._sources:
            health.run += parsed.unknown_run
            health.example = parsed.example

    def _new(self, batch: Batch, events: list[Event]) -> list[Event]:
        orders, name = self._cursor.orders, _checksum(batch.path)
        if name not in orders and all(map(_at, events)):
            return self._new_dated(batch, events)
        order = orders[name] = orders.pop(name, undated.Order())
        if len(orders) > _MAX_ORDERS:
            del orders[next(iter(orders))]
        if order.count and (batch.restarted or batch.first_line != order.line or order.old is None):
            order.old = None
            order.line_up(*self._undated_keys(batch))
        order.line = batch.position.marks[-1].line
        dated = set(map(id, self._new_dated(batch, list(filter(_at, events)))))
        if batch.restarted and events and all(map(_at, events)):  # its writer now logs times
            del orders[name]
        events = [each for each in events if (id(each) in dated if each.at else order.is_new(each))]
        undated.date(events, self._seen_at(batch.path))
        return events

    def _undated_keys(self, batch: Batch) -> tuple[list[int], int]:
        """Those of the batch's whole file, and how many of them stand before the batch."""
        keys: list[int] = []
        before = 0
        for part in batches([batch.path], Position()):
            earlier = replace(part, lines=part.lines[: max(0, batch.first_line - part.first_line)])
            before += len(undated.keys_of(parse_batch(earlier, self._parser).events))
            keys += undated.keys_of(parse_batch(part, self._parser).events)
        return keys, before

    def _new_dated(self, batch: Batch, events: list[Event]) -> list[Event]:
        cursor, now = self._cursor, time.time()
        if batch.restarted and self._repeats(batch, events):
            cursor.seen = cursor.seen.rewind()
            cursor.rewound, cursor.rewound_at = _checksum(batch.path), now
        elif batch.restarted or (events and self._rewrite_is_over(batch)):
            cursor.seen = cursor.seen.settle()
        events, cursor.seen = cursor.seen.admit(events)
        if cursor.seen.replay and batch.continues:
            cursor.rewound_at = 0.0  # the rest is a part of the rewrite, whenever we get to it
        elif cursor.seen.replay:
            cursor.rewound_at = cursor.rewound_at or now
        return events

    def _rewrite_is_over(self, batch: Batch) -> bool:
        cursor = self._cursor
        if cursor.rewound not in (0, _checksum(batch.path)):
            return True
        if not cursor.seen.replay or not cursor.rewound_at:
            return False
        try:
            return os.stat(batch.path).st_mtime > cursor.rewound_at + _REWRITE_SECONDS
        except OSError:
            return False

    def _repeats(self, batch: Batch, events: list[Event]) -> bool:
        """Whether a file that we read from its start holds events that were counted before."""
        seen = self._cursor.seen
        beginning = replace(batch, lines=batch.lines[: batch.known_lines])
        if any(map(_at, parse_batch(beginning, self._parser).events)):  # more than a shared header
            return True
        # One equal event may be chance, unless the file that held it is gone.
        needed = 1 if batch.replaced else 2
        if events and events[0].at > seen.latest:
            return seen.familiar(events[:WINDOW]) >= needed
        needed -= seen.familiar(events)
        if needed > 0 and batch.continues:
            with closing(batches([batch.path], batch.position)) as rest:
                for later in rest:
                    needed -= seen.familiar(parse_batch(later, self._parser).events)
                    if needed <= 0:
                        break
        return needed <= 0


def _load(stored: bytes | None, fields: int) -> _Cursor:
    try:
        cursor = msgspec.msgpack.decode(stored, type=_Cursor) if stored else _Cursor()
    except msgspec.DecodeError:  # another adapter's
        cursor = _Cursor()
    was_blind = any(health.run >= health.patience for health in cursor.grasps.values())
    if cursor.fields != fields and was_blind:  # the new field map is for what we had to skip
        cursor = _Cursor(seen=cursor.seen.rewind())
    cursor.fields = fields
    return cursor


def _is_rotating(log: str, archives: list[str]) -> bool:
    if os.path.lexists(log):
        return False
    try:
        return 0 <= time.time() - os.stat(archives[-1]).st_ctime < _ROTATION_SECONDS
    except OSError:
        return True  # it is being compressed


def _checksum(path: str) -> int:
    return crc32(os.fsencode(path))

"""Reads the rows of the turns query that are new since the cursor."""

import sqlite3
from contextlib import suppress
from zlib import crc32

import msgspec

from adapters.formats.logs import undated
from adapters.formats.logs.events import EventParser
from adapters.formats.logs.fields import locate
from adapters.formats.logs.tail import BATCH_BYTES
from adapters.sqlite.queries import Query, Row, quoted
from triggers.domain.events import Event, Kind
from triggers.domain.readings import Reading

BATCH_ROWS = 5000
_OVERLAP = 32  # rows that are read again: a reply is often filled in later
_UNKNOWN_RUN = 10
_LOWEST = -(2**63)


class _Cursor(msgspec.Struct, omit_defaults=True):
    settings: int = 0  # the checksum of the query and the field map
    start: int = _LOWEST  # the id of the first row to read again
    last: int = _LOWEST
    known: list[int] = []  # the keys of the events from `start` on
    first: list[int] = []  # those of the first row
    latest: float = 0.0
    # SQLite gives the ids of deleted rows to new ones. Then all rows are read again, and up to
    # `old_until` they count only if they are later than `old_before`.
    old_until: int = _LOWEST
    old_before: float = 0.0
    was_emptied: bool = False
    has_undated: bool = False


class TurnsReading:
    def __init__(self, query: Query, parser: EventParser, settings: int) -> None:
        self._query = query
        self._parser = parser
        self._settings = settings
        self._columns: dict[str, tuple[str, ...]] = {}

    def read(self, connection: sqlite3.Connection, stored: bytes | None, now: float) -> Reading:
        """Raises SourceError."""
        cursor = msgspec.msgpack.decode(stored, type=_Cursor) if stored else _Cursor()
        self._find_columns(connection)
        first = self._keys(self._rows(connection, _LOWEST, 1))
        is_intact = not set(cursor.known).isdisjoint(
            self._keys(self._rows(connection, cursor.start, _OVERLAP))
        )
        if cursor.settings != self._settings or (cursor.known and not is_intact):
            cursor = self._rewound(connection, cursor, was_emptied=first != cursor.first)
        cursor.first = first
        rows = self._rows(connection, cursor.start, _OVERLAP + BATCH_ROWS)
        reading = self._take(rows, cursor)
        reading.more = bool(rows and self._rows(connection, cursor.last, 2)[1:])
        undated.date(reading.events, now)
        if cursor.has_undated:
            reading.cautions = (undated.caution(f"{self._query.database}: {self._query.name}"),)
        reading.cursor = msgspec.msgpack.encode(cursor)
        return reading

    def _find_columns(self, connection: sqlite3.Connection) -> None:
        columns = self._query.columns(connection)
        for part, path in self._parser.named:
            if path not in columns:
                raise self._query.missing(path, f"named in fields.{part}", columns)
        self._columns = found = locate(tuple(columns), self._parser.named)
        if "id" not in found:
            raise self._query.missing("id", "a number that grows, such as the rowid", columns)
        if "reply" in found and "prompt" in found:
            return
        if "text" not in found:
            raise self._query.missing("text", "what was said", columns)
        if "role" not in found and "reply" not in found:
            raise self._query.missing("role", "who said it", columns)

    def _rows(self, connection: sqlite3.Connection, start: int, most: int) -> list[Row]:
        name = self._columns["id"][0]
        clauses = f"WHERE {quoted(name)} >= ? ORDER BY {quoted(name)} LIMIT ?"
        rows: list[Row] = []
        size = 0
        for row in self._query.rows(connection, clauses, start, most):
            if type(row[name]) is not int or (rows and row[name] == rows[-1][name]):
                raise self._query.error(
                    f"column `{name}` must be a whole number that grows with each row; "
                    "select `rowid AS id`"
                )
            rows.append(row)
            size += sum(len(cell) for cell in row.values() if isinstance(cell, str))
            if size > BATCH_BYTES and len(rows) > _OVERLAP:
                break
        return rows

    def _rewound(self, connection: sqlite3.Connection, old: _Cursor, was_emptied: bool) -> _Cursor:
        cursor = _Cursor(self._settings, latest=old.latest, old_before=old.latest)
        name = self._columns["id"][0]
        for row in self._query.rows(connection, f"ORDER BY {quoted(name)} DESC LIMIT 1"):
            if old.first and type(row[name]) is int:
                is_same_query = old.settings == self._settings
                cursor.old_until = row[name] if is_same_query else old.last
                cursor.was_emptied = was_emptied and is_same_query
        return cursor

    def _take(self, rows: list[Row], cursor: _Cursor) -> Reading:
        reading, known, run = Reading(b""), set(cursor.known), 0
        name = self._columns["id"][0]
        for row in rows:
            try:
                events, run = self._parser.parse(row), 0
            except ValueError as error:
                events, run = [], run + 1
                problem = f"row {row[name]}, column `{self._column_of(str(error))}`: {error}"
                if row[name] > cursor.last:
                    reading.skipped += 1
                    reading.skipped_example = str(self._query.error(problem))
            for event in events:
                is_later = event.at > cursor.old_before if event.at else cursor.was_emptied
                if _key(event) not in known and (row[name] > cursor.old_until or is_later):
                    reading.events.append(event)
                cursor.latest = max(cursor.latest, event.at)
                cursor.has_undated |= not event.at
        if rows:
            if run >= min(_UNKNOWN_RUN, len(rows)):
                reading.blind = (f"{self._query.error(problem)} (no row is understood)",)
            cursor.start, cursor.last = rows[-_OVERLAP:][0][name], rows[-1][name]
            cursor.known = self._keys(rows[-_OVERLAP:])
        return reading

    def _keys(self, rows: list[Row]) -> list[int]:
        keys: list[int] = []
        for row in rows:
            with suppress(ValueError):
                keys += map(_key, self._parser.parse(row))
        return keys

    def _column_of(self, problem: str) -> str:
        part = next((part for part in ("role", "score", "no text") if part in problem), "ts")
        return self._columns.get(part.removeprefix("no "), (part,))[0]


def _key(event: Event) -> int:
    """Holds the row's id. A reply that is streamed into its row stays the same reply."""
    text = "" if event.kind is Kind.REPLY and event.at else event.text
    return crc32(f"{event.id}\0{event.kind}\0{event.at}\0{text}".encode())

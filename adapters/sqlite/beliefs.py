"""Turns the rows of the beliefs query into entries."""

import sqlite3
from collections.abc import Iterator
from datetime import tzinfo

from adapters.formats.beliefs.limits import MAX_EXPANDED_BYTES, within_limits
from adapters.formats.logs.fields import simplified
from adapters.formats.logs.times import parse_time
from adapters.sqlite.queries import Query, Row
from triggers.domain.beliefs import SHARED, BeliefFile, Entry

_NAME = "beliefs"
_SPELLINGS = {
    "text": "text memory fact belief content value note statement observation",
    "key": "key",
    "section": "section category topic",
    "owner": "owner ownerid userid",
    "updated_at": "updatedat modifiedat savedat ts timestamp createdat time date",
}


def belief_columns(columns: list[str]) -> dict[str, str]:
    """For each part of a belief, the column that holds it."""
    names = {simplified(column): column for column in columns}
    return {
        part: found[0]
        for part, spellings in _SPELLINGS.items()
        if (found := [names[each] for each in spellings.split() if each in names])
    }


def query_beliefs(
    connection: sqlite3.Connection, query: Query, zone: tzinfo | None, written_at: float
) -> dict[str, tuple[BeliefFile, ...]]:
    """`written_at` dates beliefs whose rows hold no time. Raises SourceError."""
    names = query.columns(connection)
    columns = {"text": names[0]} if len(names) == 1 else belief_columns(names)
    if "text" not in columns:
        raise query.missing("text", "one belief", names)
    entries: dict[str, list[Entry]] = {} if "owner" in columns else {SHARED: []}
    times: dict[str, float] = {}
    owner = SHARED

    def each_entry() -> Iterator[Entry]:
        nonlocal owner
        for number, row in enumerate(query.rows(connection), 1):
            owner = _cell(row, columns.get("owner"))
            if _cell(row, column := columns.get("updated_at")):
                try:
                    times[owner] = max(times.get(owner, 0), parse_time(row[str(column)], zone))
                except ValueError as error:
                    raise query.error(f"row {number}, column `{column}`: {error}") from None
            text, key, section = (_cell(row, columns.get(p)) for p in ("text", "key", "section"))
            if text:
                yield Entry(f"{key}: {text}" if key else text, tuple(filter(None, (section, key))))

    try:
        for entry in within_limits(each_entry(), MAX_EXPANDED_BYTES):
            entries.setdefault(owner, []).append(entry)
    except ValueError as error:
        raise query.error(str(error)) from None
    return {name: (_file(own, times.get(name), written_at),) for name, own in entries.items()}


def _file(entries: list[Entry], updated_at: float | None, written_at: float) -> BeliefFile:
    text = "".join(f"- {entry.text}\n" for entry in entries)
    dated_by = "runtime" if updated_at else "mtime"
    return BeliefFile(_NAME, tuple(entries), updated_at or written_at, text, dated_by=dated_by)


def _cell(row: Row, column: str | None) -> str:
    value = row[column] if column else None
    return "" if value is None else " ".join(str(value).split())

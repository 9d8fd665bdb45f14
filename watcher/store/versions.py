"""The rows of belief versions. The newest is whole, and older ones lean on those that follow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from triggers.beliefs.tracking import Change, ChangeKind
from triggers.domain.beliefs import Diff
from watcher.store import packing
from watcher.store.database import Database
from watcher.store.plain_sql import Connection, ThroughSqlAlchemy, insert
from watcher.store.tables import BELIEF_VERSION


class Row(NamedTuple):
    id: int
    agent: str
    owner: str
    at: float
    kind: str
    digest: str
    diff: bytes
    files: bytes
    number: int
    is_whole: bool


_OWNERS = "FROM belief_version WHERE agent = :agent AND owner = :owner"
_ROWS = f"SELECT {', '.join(Row._fields)} {_OWNERS}"
_NEWEST = f"{_ROWS} ORDER BY number DESC LIMIT 2"
_NEXT_WHOLE = f"SELECT number {_OWNERS} AND number >= :first AND is_whole ORDER BY number LIMIT 1"
_RUN = f"{_ROWS} AND number >= :first AND number <= ({_NEXT_WHOLE}) ORDER BY number"
_SENT_ON = "SELECT 1 FROM nudge WHERE agent = :agent AND snapshot = :digest LIMIT 1"
_DELETE = "DELETE FROM belief_version WHERE id = :row"
_PUT_BACK, _ADD = insert(BELIEF_VERSION), insert(BELIEF_VERSION, without="id")


@dataclass
class Appending:
    replaced: list[int] = field(default_factory=list)
    repacked: list[dict[str, Any]] = field(default_factory=list)
    added: list[dict[str, Any]] = field(default_factory=list)

    def write(self, connection: Connection) -> None:
        # SQLite gives back the room of a deleted row, but not of one that an update shrinks.
        gone = [{"row": row} for row in (*self.replaced, *(row["id"] for row in self.repacked))]
        for statement, rows in ((_DELETE, gone), (_PUT_BACK, self.repacked), (_ADD, self.added)):
            if rows:
                connection.executemany(statement, rows)


def run_from(connection: sa.Connection, agent: str, owner: str, number: int) -> Sequence[Row]:
    """That version, or the next that is kept, and those after it up to the first whole one."""
    values = {"agent": agent, "owner": owner, "first": number}
    return [Row(*row) for row in ThroughSqlAlchemy(connection).execute(_RUN, values).fetchall()]


def unpacked(run: Sequence[Row]) -> Iterator[tuple[Row, bytes]]:
    """The newest first. Raises ValueError at a damaged row."""
    flat = None
    for row in reversed(run):
        flat = packing.unpack(row.files, None if row.is_whole else flat)
        yield row, flat


def appending(database: Database, agent: str, changes: Sequence[tuple[str, Change]]) -> Appending:
    """A step has at most one change for each owner."""
    work = Appending()
    for owner, change in changes:
        _append(database, agent, owner, change, work)
    return work


def _append(database: Database, agent: str, owner: str, change: Change, work: Appending) -> None:
    flat = packing.flatten(msgspec.to_builtins(change.files))
    last = [Row(*row) for row in database.rows(_NEWEST, {"agent": agent, "owner": owner})]
    number = last[0].number + 1 if last else 1
    try:
        older = list(unpacked(last[::-1]))
    except ValueError:  # one damaged version must not keep new ones out
        older = []
    if older and _only_restamps(database, agent, last[0], change):
        work.replaced.append(older.pop(0)[0].id)
        number -= 1
    for row, its_flat in older[:1]:
        if not row.is_whole or row.number % packing.WHOLE_EVERY:
            packed = packing.pack(its_flat, flat)
            work.repacked.append(row._asdict() | {"files": packed, "is_whole": False})
    work.added.append(
        {
            "agent": agent,
            "owner": owner,
            "number": number,
            "at": change.at,
            "kind": change.kind.value,
            "digest": change.digest,
            "diff": msgspec.json.encode(Diff() if change.kind is ChangeKind.FIRST else change.diff),
            "files": packing.pack(flat, None),
            "is_whole": True,
        }
    )


def _only_restamps(database: Database, agent: str, newest: Row, change: Change) -> bool:
    """Of a run of snapshots only the last is kept, and any that a nudge was sent on."""
    if not newest.kind == change.kind == ChangeKind.SNAPSHOT:
        return False
    return not database.rows(_SENT_ON, {"agent": agent, "digest": newest.digest})

"""The rows of belief versions. The newest is whole, and older ones lean on those that follow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
import sqlalchemy as sa

from triggers.beliefs.tracking import Change, ChangeKind
from triggers.domain.beliefs import Diff
from watcher.store import packing
from watcher.store.database import Database
from watcher.store.tables import BELIEF_VERSION, NUDGE

Row = sa.Row[Any]

_C = BELIEF_VERSION.c
_ROWS = sa.select(BELIEF_VERSION)
_OWNERS = (_C.agent == sa.bindparam("the_agent")) & (_C.owner == sa.bindparam("whose"))
_NEWEST = _ROWS.where(_OWNERS).order_by(_C.number.desc()).limit(2)
_FROM = _OWNERS & (_C.number >= sa.bindparam("first"))
_NEXT_WHOLE = sa.select(_C.number).where(_FROM, _C.is_whole).order_by(_C.number).limit(1)
_RUN = _ROWS.where(_FROM, _C.number <= _NEXT_WHOLE.correlate(None).scalar_subquery())
_DELETE = BELIEF_VERSION.delete().where(_C.id == sa.bindparam("row"))


@dataclass
class Appending:
    replaced: list[int] = field(default_factory=list)
    repacked: list[dict[str, Any]] = field(default_factory=list)
    added: list[dict[str, Any]] = field(default_factory=list)

    def write(self, connection: sa.Connection) -> None:
        # SQLite gives back the room of a deleted row, but not of one that an update shrinks.
        gone = [{"row": row} for row in (*self.replaced, *(row["id"] for row in self.repacked))]
        insert = BELIEF_VERSION.insert()
        for statement, rows in ((_DELETE, gone), (insert, self.repacked), (insert, self.added)):
            if rows:
                connection.execute(statement, rows)


def run_from(connection: sa.Connection, agent: str, owner: str, number: int) -> Sequence[Row]:
    """That version, or the next that is kept, and those after it up to the first whole one."""
    values = {"the_agent": agent, "whose": owner, "first": number}
    return connection.execute(_RUN.order_by(_C.number), values).all()


def unpacked(run: Sequence[Row]) -> Iterator[tuple[Row, bytes]]:
    """The newest first. Raises ValueError at a damaged row."""
    flat = None
    for row in reversed(run):
        flat = packing.unpack(row.files, None if row.is_whole else flat)
        yield row, flat


def appending(database: Database, agent: str, changes: Sequence[tuple[str, Change]]) -> Appending:
    """A step has at most one change for each owner."""
    work = Appending()
    if changes:
        with database.read() as connection:
            for owner, change in changes:
                _append(connection, agent, owner, change, work)
    return work


def _append(
    connection: sa.Connection, agent: str, owner: str, change: Change, work: Appending
) -> None:
    flat = packing.flatten(msgspec.to_builtins(change.files))
    last = connection.execute(_NEWEST, {"the_agent": agent, "whose": owner}).all()
    number = last[0].number + 1 if last else 1
    try:
        older = list(unpacked(last[::-1]))
    except ValueError:  # one damaged version must not keep new ones out
        older = []
    if older and _only_restamps(connection, agent, last[0], change):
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


def _only_restamps(connection: sa.Connection, agent: str, newest: Row, change: Change) -> bool:
    """Of a run of snapshots only the last is kept, and any that a nudge was sent on."""
    if not newest.kind == change.kind == ChangeKind.SNAPSHOT:
        return False
    sent_on = sa.exists().where(NUDGE.c.agent == agent, NUDGE.c.snapshot == newest.digest)
    return not connection.scalar(sa.select(sent_on))

"""The store that the daemon steps agents in."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import islice
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa
from msgspec.json import encode

from triggers.effects import Effects
from triggers.state.summary import Summary
from watcher.store import outlines, versions
from watcher.store.database import Database
from watcher.store.key_value import Notes
from watcher.store.retention import mark_unread
from watcher.store.rows import UNDECODABLE, AgentRow, Commit, ConflictError
from watcher.store.tables import (
    AGENT,
    LEDGER_LINE,
    NUDGE,
    PUSHED_KEY,
    STATE_CHANGE,
    SUBJECT,
    TURN_HOUR,
)

_T = TypeVar("_T")
_VALUES_A_QUERY = 500
_THE_AGENT: sa.BindParameter[str] = sa.bindparam("the_agent")
_ITS_SUBJECTS = SUBJECT.c.agent == _THE_AGENT

_AGENT = sa.select(*AGENT.c["revision", "state", "read_cursor", "due_at"]).where(
    AGENT.c.id == _THE_AGENT
)
_SUBJECTS = sa.select(SUBJECT.c.owner, SUBJECT.c.state).where(_ITS_SUBJECTS)
_NAMED = _SUBJECTS.where(SUBJECT.c.owner.in_(sa.bindparam("owners", expanding=True)))
_DUE_SUBJECTS = _SUBJECTS.where(SUBJECT.c.due_at <= sa.bindparam("due_by"))
_WORST = (
    sa.select(SUBJECT.c.owner)
    .where(_ITS_SUBJECTS)
    .order_by(SUBJECT.c.rank.desc())
    .limit(sa.bindparam("most"))
)
_FIRST, _LAST = (
    sa.select(end(SUBJECT.c.owner)).where(_ITS_SUBJECTS).correlate(None).scalar_subquery()
    for end in (sa.func.min, sa.func.max)
)
_ONLY = _SUBJECTS.where(SUBJECT.c.owner == _FIRST, _FIRST == _LAST)
_NEXT_DUE = sa.select(sa.func.min(SUBJECT.c.due_at)).where(_ITS_SUBJECTS)
_ADVANCE = AGENT.update().where(
    AGENT.c.id == _THE_AGENT, AGENT.c.revision == sa.bindparam("loaded")
)
_SET_DUE = AGENT.update().where(AGENT.c.id == _THE_AGENT)
_DUE_AGENTS = sa.select(AGENT.c.id).where(AGENT.c.due_at <= sa.bindparam("due_by"))
_END_ENTRY = LEDGER_LINE.update().where(
    LEDGER_LINE.c.agent == _THE_AGENT,
    LEDGER_LINE.c.owner == sa.bindparam("whose"),
    LEDGER_LINE.c.entry == sa.bindparam("which"),
    LEDGER_LINE.c.ended_at.is_(None),
)
_SUMMARY = msgspec.json.Decoder(Summary)


class SqlStore:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.in_commit: Callable[[sa.Connection, str, Effects], None] | None = None
        self._writes = {
            SUBJECT: database.upsert(SUBJECT),
            TURN_HOUR: database.upsert(TURN_HOUR, add_to="turns"),
            NUDGE: database.upsert(NUDGE),
            PUSHED_KEY: database.upsert(PUSHED_KEY),
            **{table: table.insert() for table in (STATE_CHANGE, LEDGER_LINE)},
        }

    def agent(self, agent: str) -> AgentRow:
        with self.database.read() as connection:
            row = connection.execute(_AGENT, {"the_agent": agent}).first()
        return AgentRow(*row) if row else AgentRow()

    def subjects(
        self, agent: str, owners: Collection[str] | None, due_by: float
    ) -> dict[str, bytes]:
        with self.database.read() as connection:

            def fetch(query: sa.Executable, **values: object) -> dict[str, bytes]:
                rows = connection.execute(query, {"the_agent": agent, **values})
                return {row[0]: row[1] for row in rows}

            if owners is None:
                return fetch(_SUBJECTS)
            if only := fetch(_ONLY):  # as for most agents: if not wanted, it is the worst
                return only
            found = fetch(_DUE_SUBJECTS, due_by=due_by)
            wanted = {*owners, *found}
            worst = connection.scalars(_WORST, {"the_agent": agent, "most": len(wanted) + 1})
            wanted.update([owner for owner in worst if owner not in wanted][:1])
            for chunk in _chunks(wanted - found.keys()):
                found |= fetch(_NAMED, owners=chunk)
            return found

    def digests(self, agent: str) -> dict[str, str]:
        query = sa.select(*SUBJECT.c["owner", "digest"]).where(
            _ITS_SUBJECTS, SUBJECT.c.digest != ""
        )
        with self.database.read() as connection:
            return {row[0]: row[1] for row in connection.execute(query, {"the_agent": agent})}

    def commit(self, agent: str, commit: Commit) -> float | None:
        ended = [
            {"the_agent": agent, "whose": owner, "which": _entry(key), "ended_at": line.at}
            for owner, line in commit.effects.ledger
            if (key := line.key if line.action == "removed" else line.previous_key)
        ]
        # Worked out before the lock is taken. If versions change meanwhile, so does the revision.
        new_versions = versions.appending(self.database, agent, commit.effects.versions)
        with self.database.write() as connection:
            _advance(connection, agent, commit)  # first: its row lock keeps writers in one order
            new_versions.write(connection)
            if ended:
                connection.execute(_END_ENTRY, ended)
            for table, values in _rows(commit).items():
                for chunk in _chunks({"agent": agent, **row} for row in values):
                    connection.execute(self._writes[table], chunk)
            outlines.write(connection, agent, commit)
            if self.in_commit:
                self.in_commit(connection, agent, commit.effects)
            due_at: float | None = connection.scalar(_NEXT_DUE, {"the_agent": agent})
            connection.execute(_SET_DUE, {"the_agent": agent, "due_at": due_at})
        return due_at

    def start_anew(self, agent: str, now: float) -> None:
        states = [self.agent(agent).state, *self.subjects(agent, None, now).values()]
        kept = [state.decode(errors="backslashreplace") for state in states]
        Notes(self.database, "damaged", list[str]).put(kept, now, agent, repr(now))
        with self.database.write() as connection:
            mark_unread(connection, agent)
            for table in (SUBJECT, TURN_HOUR):  # the log is counted again from its start
                connection.execute(table.delete().where(table.c.agent == agent))

    def due(self, now: float) -> Sequence[str]:
        with self.database.read() as connection:
            return connection.scalars(_DUE_AGENTS, {"due_by": now}).all()

    def summaries(self) -> dict[str, Summary]:
        query = sa.select(AGENT.c.id, AGENT.c.summary).where(AGENT.c.summary.is_not(None))
        with self.database.read() as connection:
            rows = connection.execute(query).all()
        summaries = {}
        for agent, summary in rows:
            try:
                summaries[agent] = _SUMMARY.decode(summary)
            except UNDECODABLE:
                continue  # its next step writes another
        return summaries

    def already_pushed(self, agent: str, keys: Sequence[str]) -> set[str]:
        known = sa.select(PUSHED_KEY.c.key).where(PUSHED_KEY.c.agent == agent)
        with self.database.read() as connection:
            return {
                key
                for chunk in _chunks(keys)
                for key in connection.scalars(known.where(PUSHED_KEY.c.key.in_(chunk)))
            }


def _advance(connection: sa.Connection, agent: str, commit: Commit) -> None:
    """Raises ConflictError, which undoes the transaction, if the revision has changed."""
    values = {
        "revision": commit.revision + 1,
        "state": commit.state,
        "read_cursor": commit.cursor,
        "summary": commit.summary and encode(commit.summary),
    }
    if commit.revision:
        found = {"the_agent": agent, "loaded": commit.revision}
        if not connection.execute(_ADVANCE, values | found).rowcount:
            raise ConflictError
        return
    try:
        connection.execute(AGENT.insert(), {"id": agent, **values})
    except sa.exc.IntegrityError:
        raise ConflictError from None


def _rows(commit: Commit) -> dict[sa.Table, Iterable[dict[str, Any]]]:
    effects = commit.effects
    return {
        SUBJECT: [msgspec.structs.asdict(subject) for subject in commit.subjects],
        TURN_HOUR: [
            {"owner": owner, "hour": hour, "turns": turns}
            for (owner, hour), turns in effects.turns.items()
        ],
        STATE_CHANGE: [
            {"owner": t.owner, "at": t.at, "body": encode(t)} for t in effects.transitions
        ],
        NUDGE: [
            {
                "id": nudge.id,
                "owner": nudge.owner,
                "at": nudge.created_at,
                "is_open": nudge.is_open,
                "snapshot": nudge.snapshot,
                "body": encode(nudge),
            }
            for nudge in effects.messages
        ],
        LEDGER_LINE: (
            {
                "owner": owner,
                "at": line.at,
                "entry": _entry(line.key),
                "ended_at": line.at if line.action in ("removed", "confirmed") else None,
                "body": encode(line),
            }
            for owner, line in effects.ledger
        ),
        PUSHED_KEY: [{"key": key, "at": commit.at} for key in commit.pushed_keys],
    }


def _entry(key: str) -> str:
    return blake2b(key.encode(), digest_size=8).hexdigest()


def _chunks(values: Iterable[_T]) -> Iterator[list[_T]]:
    rest = iter(values)
    while chunk := list(islice(rest, _VALUES_A_QUERY)):
        yield chunk

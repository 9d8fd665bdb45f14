"""The store that the daemon steps agents in."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import islice
from typing import Any, TypeVar

import msgspec
from msgspec.json import encode

from triggers.audit import LedgerLine
from triggers.effects import Effects
from triggers.state.messages import AnyMessage
from triggers.state.summary import Summary
from watcher.store import outlines, versions
from watcher.store.database import Database
from watcher.store.key_value import Notes
from watcher.store.plain_sql import Connection, Values, insert, upsert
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
_VALUES_A_QUERY = 512

_AGENT = "SELECT revision, state, read_cursor, due_at FROM agent WHERE id = :agent"
_ITS_SUBJECTS = "FROM subject WHERE agent = :agent"
_SUBJECTS = f"SELECT owner, state {_ITS_SUBJECTS}"
_ONLY = f"""{_SUBJECTS} AND owner = (SELECT min(owner) {_ITS_SUBJECTS})
    AND owner = (SELECT max(owner) {_ITS_SUBJECTS})"""
_DUE_SUBJECTS = f"{_SUBJECTS} AND due_at <= :due_by"
_WORST = f"SELECT owner {_ITS_SUBJECTS} ORDER BY rank DESC LIMIT :most"
_DIGESTS = f"SELECT owner, digest {_ITS_SUBJECTS} AND digest <> ''"
_NEXT_DUE = f"SELECT min(due_at) {_ITS_SUBJECTS}"
_DUE_AGENTS = "SELECT id FROM agent WHERE due_at <= :due_by"
_SUMMARIES = "SELECT id, summary FROM agent WHERE summary IS NOT NULL"
_PUSHED = "SELECT key FROM pushed_key WHERE agent = :agent"

_CREATE = f"{insert(AGENT)} ON CONFLICT (id) DO NOTHING"
_ADVANCE = """UPDATE agent
    SET revision = :revision, state = :state, read_cursor = :read_cursor, summary = :summary,
        due_at = :due_at
    WHERE id = :id AND revision = :loaded"""
_SET_DUE = "UPDATE agent SET due_at = :due_at WHERE id = :agent"
_END_ENTRY = """UPDATE ledger_line SET ended_at = :at
    WHERE agent = :agent AND owner = :owner AND entry = :entry AND ended_at IS NULL"""
_ADD_TURNS = f"""{insert(TURN_HOUR)}
    ON CONFLICT (agent, owner, hour) DO UPDATE SET turns = turn_hour.turns + excluded.turns"""
_PUT_SUBJECT, _PUT_NUDGE, _PUT_PUSHED_KEY = upsert(SUBJECT), upsert(NUDGE), upsert(PUSHED_KEY)
_ADD_CHANGE, _ADD_LINE = insert(STATE_CHANGE, without="id"), insert(LEDGER_LINE, without="id")

_SUMMARY = msgspec.json.Decoder(Summary)


class SqlStore:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.in_commit: Callable[[Connection, str, Effects], None] | None = None

    def agent(self, agent: str) -> AgentRow:
        rows = self.database.rows(_AGENT, {"agent": agent})
        return AgentRow(*rows[0]) if rows else AgentRow()

    def subjects(
        self, agent: str, owners: Collection[str] | None, due_by: float
    ) -> dict[str, bytes]:
        rows, its = self.database.rows, {"agent": agent}
        if owners is None:
            return dict(rows(_SUBJECTS, its))
        if only := rows(_ONLY, its):  # as for most agents: if not wanted, it is the worst
            return dict(only)
        found = dict(rows(_DUE_SUBJECTS, its | {"due_by": due_by}))
        wanted = {*owners, *found}
        worst = rows(_WORST, its | {"most": len(wanted) + 1})
        wanted.update([owner for (owner,) in worst if owner not in wanted][:1])
        found.update(self._among(_SUBJECTS, agent, "owner", wanted - found.keys()))
        return found

    def digests(self, agent: str) -> dict[str, str]:
        return dict(self.database.rows(_DIGESTS, {"agent": agent}))

    def commit(self, agent: str, commit: Commit) -> float | None:
        # Worked out before the lock is taken. If versions change meanwhile, so does the revision.
        new_versions = versions.appending(self.database, agent, commit.effects.versions)
        soonest = min((s.due_at for s in commit.subjects if s.due_at is not None), default=None)
        with self.database.transaction(commit.sync) as connection:
            # First: its row lock keeps writers in one order.
            _advance(connection, agent, commit, soonest)
            new_versions.write(connection)
            for statement, rows in _writes(agent, commit):
                for chunk in _chunks(rows):
                    connection.executemany(statement, chunk)
            outlines.write(connection, agent, commit)
            if self.in_commit:
                self.in_commit(connection, agent, commit.effects)
            due_at: float | None = connection.execute(_NEXT_DUE, {"agent": agent}).fetchall()[0][0]
            if due_at != soonest:  # it is that of a subject that has not changed
                connection.execute(_SET_DUE, {"agent": agent, "due_at": due_at})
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
        return [agent for (agent,) in self.database.rows(_DUE_AGENTS, {"due_by": now})]

    def summaries(self) -> dict[str, Summary]:
        summaries = {}
        for agent, summary in self.database.rows(_SUMMARIES, {}):
            try:
                summaries[agent] = _SUMMARY.decode(summary)
            except UNDECODABLE:
                continue  # its next step writes another
        return summaries

    def already_pushed(self, agent: str, keys: Sequence[str]) -> set[str]:
        return {key for (key,) in self._among(_PUSHED, agent, "key", keys)}

    def _among(self, query: str, agent: str, column: str, names: Iterable[str]) -> Iterator[Any]:
        """The rows that have one of the names in that column."""
        for chunk in _chunks(names):
            size = 1 << (len(chunk) - 1).bit_length()  # each length is a statement that is cached
            values = {f"v{n}": name for n, name in enumerate((chunk * 2)[:size])}
            sql = f"{query} AND {column} IN (:{', :'.join(values)})"
            yield from self.database.rows(sql, values | {"agent": agent})


def _advance(connection: Connection, agent: str, commit: Commit, due_at: float | None) -> None:
    """Raises ConflictError, which undoes the transaction, if the revision has changed."""
    values = {
        "id": agent,
        "loaded": commit.revision,
        "revision": commit.revision + 1,
        "state": commit.state,
        "read_cursor": commit.cursor,
        "summary": commit.summary and encode(commit.summary),
        "due_at": due_at,
    }
    if not connection.execute(_ADVANCE if commit.revision else _CREATE, values).rowcount:
        raise ConflictError


def _writes(agent: str, commit: Commit) -> Iterator[tuple[str, Iterable[Values]]]:
    """Statements with their rows, in order."""
    effects = commit.effects
    if subjects := commit.subjects:
        yield _PUT_SUBJECT, [msgspec.structs.asdict(row) | {"agent": agent} for row in subjects]
    if effects.turns:
        hours = (
            {"agent": agent, "owner": owner, "hour": hour, "turns": turns}
            for (owner, hour), turns in effects.turns.items()
        )
        yield _ADD_TURNS, hours
    if effects.transitions:
        changes = (
            {"agent": agent, "owner": change.owner, "at": change.at, "body": encode(change)}
            for change in effects.transitions
        )
        yield _ADD_CHANGE, changes
    if effects.messages:
        yield _PUT_NUDGE, (_nudge_row(agent, nudge) for nudge in effects.messages)
    if effects.ledger:
        ended = (
            {"agent": agent, "owner": owner, "entry": _entry(key), "at": line.at}
            for owner, line in effects.ledger
            if (key := line.key if line.action == "removed" else line.previous_key)
        )
        yield _END_ENTRY, ended
        yield _ADD_LINE, (_ledger_row(agent, owner, line) for owner, line in effects.ledger)
    if keys := commit.pushed_keys:
        yield _PUT_PUSHED_KEY, ({"agent": agent, "key": key, "at": commit.at} for key in keys)


def _nudge_row(agent: str, nudge: AnyMessage) -> Values:
    return {
        "id": nudge.id,
        "agent": agent,
        "owner": nudge.owner,
        "at": nudge.created_at,
        "is_open": nudge.is_open,
        "snapshot": nudge.snapshot,
        "body": encode(nudge),
    }


def _ledger_row(agent: str, owner: str, line: LedgerLine) -> Values:
    return {
        "agent": agent,
        "owner": owner,
        "at": line.at,
        "entry": _entry(line.key),
        "ended_at": line.at if line.action in ("removed", "confirmed") else None,
        "body": encode(line),
    }


def _entry(key: str) -> str:
    return blake2b(key.encode(), digest_size=8).hexdigest()


def _chunks(values: Iterable[_T]) -> Iterator[list[_T]]:
    rest = iter(values)
    while chunk := list(islice(rest, _VALUES_A_QUERY)):
        yield chunk

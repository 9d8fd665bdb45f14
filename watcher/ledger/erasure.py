"""Erases from the store a text, or all that concerns an agent."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec.json import decode, encode

from triggers.audit import LedgerLine
from triggers.domain.beliefs import BeliefFile, Diff
from triggers.effects import Transition
from triggers.state.messages import AnyMessage
from triggers.state.subject import Agent, Subject
from triggers.state.summary import Summary
from triggers.text.phrases import Purged
from watcher.ledger.scrubbing import Scrubber
from watcher.store import packing, versions
from watcher.store.database import Database
from watcher.store.key_value import LASTING_TOPICS, PURGED_TOPIC, Notes
from watcher.store.retention import clear_agent, raise_revision, release_space
from watcher.store.rows import UNDECODABLE
from watcher.store.tables import (
    AGENT,
    BELIEF_VERSION,
    LEDGER_LINE,
    NOTE,
    NUDGE,
    STATE_CHANGE,
    SUBJECT,
)

Rewrite = Callable[[bytes], bytes | None]  # None deletes the row

_LONGEST_WRITE = 0.3
_PAUSE = 0.11  # SQLite has a waiting writer try every 0.1 s


def forget(database: Database, agent: str, start_again_at: float | None) -> None:
    """Only the audit record stays. An agent that is still watched is then read from the start."""
    clear_agent(database, agent, start_again_at, keep_row=start_again_at is not None)
    release_space(database)


def keep_out(database: Database, agent: str, purged: tuple[Purged, ...]) -> None:
    """From now on no step stores that text again from the transcript."""
    now = time.time()
    Notes(database, PURGED_TOPIC, tuple[Purged, ...]).put(purged, now, agent, repr(now))
    with database.write() as connection:
        raise_revision(connection, agent)
        row = AGENT.c.id == agent
        for stored in connection.scalars(sa.select(AGENT.c.state).where(row)).all():
            state = decode(stored, type=Agent)
            state.purged += purged
            connection.execute(AGENT.update().where(row).values(state=encode(state)))


class Erasure:
    """Looks for the text under no lock, and writes in short transactions, so that nobody waits."""

    def __init__(self, database: Database, agent: str, scrub: Scrubber) -> None:
        self._database, self._agent, self._scrub = database, agent, scrub
        self._wrote_for = 0.0

    def count(self) -> int:
        """The records that hold the text."""
        rows = sum(len(self._holding(*each)) for each in self._columns())
        return rows + sum(self._cleaned(run)[0] for run in self._runs())

    def carry_out(self) -> int:
        """Returns how many it has changed. The state goes first: steps copy from it to the rest."""
        done = 0
        for column, where, rewrite in self._columns():
            waiting = self._holding(column, where, rewrite)
            done += len(waiting)
            while waiting:
                with self._writing() as connection:
                    end = time.monotonic() + _LONGEST_WRITE
                    _rewrite(connection, column, waiting.pop(), rewrite)
                    while waiting and time.monotonic() < end:
                        _rewrite(connection, column, waiting.pop(), rewrite)
        return done + sum(map(self._rewrite_run, self._runs()))

    @contextmanager
    def _writing(self) -> Iterator[sa.Connection]:
        with self._database.write() as connection:
            start = time.monotonic()
            raise_revision(connection, self._agent)
            yield connection
        self._wrote_for += time.monotonic() - start
        if self._wrote_for >= _LONGEST_WRITE:
            self._wrote_for = 0
            time.sleep(_PAUSE)

    def _columns(self) -> Iterator[tuple[sa.Column[bytes], sa.ColumnElement[bool], Rewrite]]:
        agent, state, record = self._agent, self._scrub.state, self._scrub.record
        yield AGENT.c.state, AGENT.c.id == agent, _json(Agent, state)
        yield SUBJECT.c.state, SUBJECT.c.agent == agent, _json(Subject, state)
        yield AGENT.c.summary, AGENT.c.id == agent, _json(Summary, state)
        yield NUDGE.c.body, NUDGE.c.agent == agent, _json(AnyMessage, state)
        yield STATE_CHANGE.c.body, STATE_CHANGE.c.agent == agent, _json(Transition, state)
        yield LEDGER_LINE.c.body, LEDGER_LINE.c.agent == agent, _json(LedgerLine, record)
        yield BELIEF_VERSION.c.diff, BELIEF_VERSION.c.agent == agent, _json(Diff, state)
        # Notes can be made again, so one that holds the text goes whole.
        notes = (NOTE.c.agent == agent) & NOTE.c.topic.not_in(LASTING_TOPICS)
        yield NOTE.c.body, notes, _json(Any, lambda note: note if record(note) == note else None)

    def _holding(
        self, column: sa.Column[bytes], where: sa.ColumnElement[bool], rewrite: Rewrite
    ) -> list[Sequence[Any]]:
        query = sa.select(column, *column.table.primary_key).where(where, column.is_not(None))
        with self._database.read() as connection:
            rows = connection.execute(query).all()
        return [key for stored, *key in rows if rewrite(stored) != stored]

    def _runs(self) -> Iterator[Sequence[versions.Row]]:
        """The versions, in runs that end with a whole one."""
        of_agent = BELIEF_VERSION.c.agent == self._agent
        with self._database.read() as connection:
            owners = connection.scalars(
                sa.select(BELIEF_VERSION.c.owner).where(of_agent).distinct()
            ).all()
        for owner in owners:
            number = 0
            while run := self._run_from(owner, number):
                yield run
                number = run[-1].number + 1

    def _run_from(self, owner: str, number: int) -> Sequence[versions.Row]:
        with self._database.read() as connection:
            return versions.run_from(connection, self._agent, owner, number)

    def _cleaned(self, run: Sequence[versions.Row]) -> tuple[int, dict[int, bytes]]:
        """How many hold the text, and by row what takes their place."""
        changed, flats = 0, {}
        following = None
        try:
            for row, flat in versions.unpacked(run):
                files = msgspec.convert(packing.unflatten(flat), list[BeliefFile])
                if (clean := self._scrub.record(files)) != files:
                    changed, flat = changed + 1, packing.flatten(msgspec.to_builtins(clean))
                if changed:
                    flats[row.id] = packing.pack(flat, following)
                following = flat
        except ValueError:  # damaged, as are all that lean on it: nobody can read these
            pass
        return changed, flats

    def _rewrite_run(self, run: Sequence[versions.Row]) -> int:
        while run:
            changed, flats = self._cleaned(run)
            if not changed:
                break
            with self._writing() as connection:
                now = versions.run_from(connection, self._agent, run[0].owner, run[0].number)
                if now == run:
                    for row, packed in flats.items():
                        update = BELIEF_VERSION.update().where(BELIEF_VERSION.c.id == row)
                        connection.execute(update.values(files=packed))
                    return changed
            run = now  # a step has added to it
        return 0


def _rewrite(
    connection: sa.Connection, column: sa.Column[bytes], key: Sequence[Any], rewrite: Rewrite
) -> None:
    """From the row as it is now: a step may have changed it."""
    table = column.table
    row = [part == value for part, value in zip(table.primary_key, key, strict=True)]
    if (stored := connection.scalar(sa.select(column).where(*row))) is None:
        return
    if (new := rewrite(stored)) is None and not column.nullable:
        connection.execute(table.delete().where(*row))
    else:
        connection.execute(table.update().where(*row).values({column.name: new}))


def _json(kind: Any, scrub: Callable[[Any], Any]) -> Rewrite:
    def rewrite(stored: bytes) -> bytes | None:
        try:
            value = decode(stored, type=kind)
        except UNDECODABLE:  # a damaged record is of no use, so it may as well go
            text = stored.decode(errors="replace")
            return stored if scrub([text]) == [text] else None
        clean = scrub(value)
        return stored if clean == value else None if clean is None else encode(clean)

    return rewrite

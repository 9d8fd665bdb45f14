"""Bounds the store. It never removes the current beliefs, their time, a cursor or an open nudge."""

import time

import sqlalchemy as sa
from msgspec.json import decode, encode

from triggers.domain.settings import HOUR
from watcher.store.database import Database
from watcher.store.key_value import LASTING_TOPICS, PURGED_TOPIC
from watcher.store.tables import (
    AGENT,
    BELIEF_VERSION,
    LEDGER_LINE,
    NOTE,
    NUDGE,
    PUSHED_KEY,
    STATE_CHANGE,
    SUBJECT,
    TURN_HOUR,
)

_PAGES_A_VACUUM = 5000
_CHECKPOINTS = 20


def prune(database: Database, before: float) -> None:
    versions = BELIEF_VERSION.c
    others = BELIEF_VERSION.alias().c
    same_owner = (others.agent == versions.agent) & (others.owner == versions.owner)
    # The last of the old versions is the current one when the kept history begins.
    superseded = sa.exists().where(same_owner, others.number > versions.number, others.at < before)
    # A version is stored as a difference from the next, so only the oldest can go.
    snapshots = sa.select(NUDGE.c.snapshot).where(NUDGE.c.is_open)
    first_kept = (
        sa.select(others.agent, others.owner, sa.func.min(others.number).label("number"))
        .where((others.at >= before) | others.digest.in_(snapshots))
        .group_by(others.agent, others.owner)
        .cte()
        .prefix_with("MATERIALIZED")
    )
    kept = first_kept.c
    needed = sa.exists().where(
        kept.agent == versions.agent, kept.owner == versions.owner, kept.number <= versions.number
    )
    statements = [
        NUDGE.delete().where(NUDGE.c.at < before, ~NUDGE.c.is_open),
        BELIEF_VERSION.delete().where(versions.at < before, superseded, ~needed),
        TURN_HOUR.delete().where(TURN_HOUR.c.hour < before // HOUR),
        SUBJECT.delete().where(SUBJECT.c.idle_since < before),
        LEDGER_LINE.delete().where(LEDGER_LINE.c.ended_at < before),
        NOTE.delete().where(NOTE.c.at < before, NOTE.c.topic.not_in(LASTING_TOPICS)),
        *(table.delete().where(table.c.at < before) for table in (STATE_CHANGE, PUSHED_KEY)),
    ]
    for statement in statements:  # one at a time, so that steps can commit in between
        with database.write() as connection:
            connection.execute(statement)
    release_space(database)


def clear_agent(
    database: Database, agent: str, due_at: float | None = None, keep_row: bool = True
) -> None:
    """Removes all that is stored about an agent, but for the audit record."""
    with database.write() as connection:
        mark_unread(connection, agent, due_at=due_at)
        for table in AGENT.metadata.sorted_tables:
            if "agent" in table.c:
                kept = [NOTE.c.topic.not_in(LASTING_TOPICS)] if table is NOTE else []
                connection.execute(table.delete().where(table.c.agent == agent, *kept))
        if not keep_row:
            connection.execute(AGENT.delete().where(AGENT.c.id == agent))


def mark_unread(connection: sa.Connection, agent: str, **values: object) -> None:
    """The agent's log is read again from its start, so it has to know what was purged."""
    notes = sa.select(NOTE.c.body).where(NOTE.c.topic == PURGED_TOPIC, NOTE.c.agent == agent)
    purged = [record for body in connection.scalars(notes) for record in decode(body)]
    state = encode({"purged": purged} if purged else {})
    raise_revision(connection, agent, state=state, read_cursor=None, summary=None, **values)


def raise_revision(connection: sa.Connection, agent: str, **values: object) -> None:
    """Keeps a step that loaded the old state from storing it again."""
    row = AGENT.update().where(AGENT.c.id == agent)
    connection.execute(row.values(revision=AGENT.c.revision + 1, **values))


def release_space(database: Database) -> bool:
    """Gives deleted rows' pages back. False if a reader keeps a copy of them in SQLite's log."""
    if not database.path:
        return True
    with database.read() as connection:
        driver = connection.connection.driver_connection
        assert driver is not None
        [(free,)] = driver.execute("PRAGMA freelist_count").fetchall()
        for _ in range(0, free, _PAGES_A_VACUUM):
            driver.executescript(f"PRAGMA incremental_vacuum({_PAGES_A_VACUUM})")
            time.sleep(0.11 * (free > _PAGES_A_VACUUM))
        [(patience,)] = driver.execute("PRAGMA busy_timeout").fetchall()
        driver.execute("PRAGMA busy_timeout = 100")  # while it waits for readers, writers wait too
        try:
            for _ in range(_CHECKPOINTS):
                if not driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
                    return True
                time.sleep(0.11)
            return False
        finally:
            driver.execute(f"PRAGMA busy_timeout = {patience}")

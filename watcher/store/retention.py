"""Bounds the store. It never removes the current beliefs, their time, a cursor or an open nudge."""

import sqlalchemy as sa

from triggers.domain.settings import HOUR
from watcher.store.database import Database
from watcher.store.key_value import LASTING_TOPIC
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

UNREAD_AGENT = {"state": b"{}", "read_cursor": None, "summary": None}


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
        NOTE.delete().where(NOTE.c.at < before, NOTE.c.topic != LASTING_TOPIC),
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
        raise_revision(connection, agent, **UNREAD_AGENT, due_at=due_at)
        for table in AGENT.metadata.sorted_tables:
            if "agent" in table.c:
                kept = [NOTE.c.topic != LASTING_TOPIC] if table is NOTE else []
                connection.execute(table.delete().where(table.c.agent == agent, *kept))
        if not keep_row:
            connection.execute(AGENT.delete().where(AGENT.c.id == agent))


def raise_revision(connection: sa.Connection, agent: str, **values: object) -> None:
    """Keeps a step that loaded the old state from storing it again."""
    row = AGENT.update().where(AGENT.c.id == agent)
    connection.execute(row.values(revision=AGENT.c.revision + 1, **values))


def release_space(database: Database) -> None:
    """Gives deleted rows' pages back, and leaves no copy of them in SQLite's log."""
    if database.path:
        with database.read() as connection:
            driver = connection.connection.driver_connection
            assert driver is not None
            driver.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

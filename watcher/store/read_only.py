"""Reads the daemon's store for commands that must create, migrate and write nothing."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from watcher.config.model import DaemonSettings
from watcher.errors import StoreError
from watcher.store.memory import MemoryStore
from watcher.store.rows import DATABASE_NAME, SCHEMA, AgentRow, SubjectRow, connect_to_read

if TYPE_CHECKING:
    from watcher.store.history import History

Query = Callable[[str, dict[str, str]], Sequence[Any]]

_VERSION = "SELECT version_num FROM alembic_version"
_AGENT = "SELECT revision, state, read_cursor, due_at FROM agent WHERE id = :agent"
_SUBJECTS = (
    "SELECT owner, state, rank, due_at, digest, idle_since FROM subject WHERE agent = :agent"
)


def copy_state(settings: DaemonSettings, agents: Iterable[str]) -> MemoryStore:
    """Empty where the daemon has never run. Raises StoreError."""
    path = settings.state_dir / DATABASE_NAME
    try:
        if not settings.database:  # the usual case, without the time that SQLAlchemy takes to load
            if not path.exists():
                return MemoryStore()
            with closing(connect_to_read(path)) as file:
                file.execute("BEGIN")
                if not file.execute("SELECT 1 FROM sqlite_master").fetchone():
                    return MemoryStore()
                if file.execute(_VERSION).fetchall() == [(SCHEMA,)]:
                    return _copy(lambda sql, values: file.execute(sql, values).fetchall(), agents)
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"{path} cannot be read: {error}") from None
    from sqlalchemy import text

    from watcher.store.database import Database

    if (database := Database.open_read_only(settings)) is None:
        return MemoryStore()
    with closing(database), database.read() as connection:
        return _copy(lambda sql, values: connection.execute(text(sql), values).all(), agents)


@contextmanager
def stored_history(settings: DaemonSettings) -> "Iterator[History | None]":
    """None where the daemon has never run. Raises StoreError."""
    if not (settings.database or (settings.state_dir / DATABASE_NAME).exists()):
        yield None
        return
    from watcher.store.database import Database
    from watcher.store.history import History

    database = Database.open_read_only(settings)
    with closing(database) if database else nullcontext():
        yield History(database) if database else None


def _copy(query: Query, agents: Iterable[str]) -> MemoryStore:
    store = MemoryStore()
    for agent in agents:
        for row in query(_AGENT, {"agent": agent}):
            subjects = [SubjectRow(*subject) for subject in query(_SUBJECTS, {"agent": agent})]
            store.adopt(agent, AgentRow(*row), subjects)
    return store

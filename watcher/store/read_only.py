"""Copies the daemon's state into memory, so that `check` can step it and write nothing."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from watcher.config.model import DaemonSettings
from watcher.errors import StoreError
from watcher.store.memory import MemoryStore
from watcher.store.rows import DATABASE_NAME, SCHEMA, AgentRow, SubjectRow

Query = Callable[[str, dict[str, str]], Sequence[Any]]

_AGENT = "SELECT revision, state, cursor, due_at FROM agent WHERE id = :agent"
_SUBJECTS = (
    "SELECT owner, state, rank, due_at, digest, idle_since FROM subject WHERE agent = :agent"
)


def peek(settings: DaemonSettings, agents: Iterable[str]) -> MemoryStore:
    """Empty where the daemon has never run. Raises StoreError."""
    if settings.database:
        from watcher.store.database import reading

        with reading(settings) as query:
            if not query("SELECT to_regclass('alembic_version')", {})[0][0]:
                return MemoryStore()
            return _copy(query, agents, "the database")
    path = settings.state_dir / DATABASE_NAME
    try:
        if not path.exists():
            return MemoryStore()
        with closing(connect_to_read(path)) as connection:
            connection.execute("BEGIN")
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                return MemoryStore()
            return _copy(
                lambda sql, values: connection.execute(sql, values).fetchall(), agents, path
            )
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"{path} cannot be read: {error}") from None


def connect_to_read(path: Path) -> sqlite3.Connection:
    # With no log beside it nobody has it open, and a plain read would leave files behind.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    return sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)


def _copy(query: Query, agents: Iterable[str], name: object) -> MemoryStore:
    versions = [row[0] for row in query("SELECT version_num FROM alembic_version", {})]
    if versions != [SCHEMA]:
        raise StoreError(
            f"{name} has schema {', '.join(versions)}, and this version reads {SCHEMA}"
        )
    store = MemoryStore()
    for agent in agents:
        for row in query(_AGENT, {"agent": agent}):
            subjects = [SubjectRow(*subject) for subject in query(_SUBJECTS, {"agent": agent})]
            store.adopt(agent, AgentRow(*row), subjects)
    return store

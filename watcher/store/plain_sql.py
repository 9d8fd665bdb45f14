"""Statements as text with `:name` values, which SQLite and PostgreSQL read alike.

Every step runs these, and SQLAlchemy takes several times as long over a statement as SQLite does.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Protocol

import sqlalchemy as sa

Values = Mapping[str, Any]

_text = lru_cache(256)(sa.text)


class Result(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchall(self) -> Sequence[Any]: ...


class Connection(Protocol):
    """An `sqlite3.Connection` is one as it stands."""

    def execute(self, sql: str, values: Values, /) -> Result: ...

    def executemany(self, sql: str, rows: Sequence[Values], /) -> object: ...


class ThroughSqlAlchemy:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def execute(self, sql: str, values: Values, /) -> Result:
        return self._connection.execute(_text(sql), values)

    def executemany(self, sql: str, rows: Sequence[Values], /) -> object:
        return self._connection.execute(_text(sql), rows)


def insert(table: sa.Table, without: str = "") -> str:
    names = [column.name for column in table.columns if column.name != without]
    return f"INSERT INTO {table.name} ({', '.join(names)}) VALUES (:{', :'.join(names)})"


def upsert(table: sa.Table) -> str:
    """An insert that replaces the row with the same key."""
    key = ", ".join(column.name for column in table.primary_key)
    rest = ", ".join(f"{c.name} = excluded.{c.name}" for c in table.columns if not c.primary_key)
    return f"{insert(table)} ON CONFLICT ({key}) DO UPDATE SET {rest}"

"""Runs a query from the config, with errors that name it."""

import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from adapters.formats.logs.records import MAX_LINE_BYTES
from adapters.formats.text import decode, encoding_of
from adapters.protocols import SourceError

MAX_SECONDS = 20.0

Row = dict[str, Any]


class Query(NamedTuple):
    database: Path
    name: str  # its key in the config
    sql: str

    def error(self, cause: str) -> SourceError:
        return SourceError(f"{self.database}: {self.name}: {cause}")

    def missing(self, column: str, meaning: str, columns: list[str]) -> SourceError:
        return self.error(
            f"gives no column `{column}` ({meaning}), only {', '.join(columns)}; name one with AS"
        )

    def columns(self, connection: sqlite3.Connection) -> list[str]:
        try:
            return [each[0] for each in self._run(connection, "LIMIT 0").description]
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def rows(
        self, connection: sqlite3.Connection, clauses: str = "", *values: object
    ) -> Iterator[Row]:
        try:
            found = self._run(connection, clauses, *values)
            names = [each[0] for each in found.description]
            for row in found:
                cells = (_text(cell) if isinstance(cell, bytes) else cell for cell in row)
                yield dict(zip(names, cells, strict=True))
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def _run(self, connection: sqlite3.Connection, clauses: str, *values: object) -> sqlite3.Cursor:
        """As a subquery it can only select, and SQLite still uses the table's indexes."""
        deadline = time.monotonic() + MAX_SECONDS
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_LINE_BYTES)
        sql = self.sql.strip().rstrip(";")
        return connection.execute(f"SELECT * FROM (\n{sql}\n) {clauses}", values)

    def _failure(self, error: sqlite3.Error) -> SourceError:
        if str(error) == "interrupted":
            return self.error(f"took longer than the limit of {MAX_SECONDS:g} s")
        advice = "; it must be one SELECT" if "syntax error" in str(error) else ""
        return self.error(f"{error}{advice}")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(blob: bytes) -> str | None:
    """A blob that is no text, such as an embedding, counts as NULL."""
    return decode(blob, "a blob") if encoding_of(blob) else None

"""Reads a SQLite database that an agent may be writing, and checks its tables and columns."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Hashable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from adapters.protocols import SourceError

_BUSY_TIMEOUT = 5.0


def database_stamp(path: Path) -> Hashable:
    """Changes with every commit, and not with a read. Only stats files."""
    return _stamp(path), _stamp(_sibling(path, "-wal"))


def written_at(path: Path) -> float:
    """The time of the last commit, or 0."""
    stamps = filter(None, (_stamp(path), _stamp(_sibling(path, "-wal"))))
    return max((nanoseconds for *_, nanoseconds in stamps), default=0) / 1e9


def tables_of(connection: sqlite3.Connection) -> set[str]:
    query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
    return {name for (name,) in connection.execute(query)}


def require_columns(connection: sqlite3.Connection, path: Path, wanted: Mapping[str, str]) -> None:
    """Raises SourceError with all that is missing. `wanted` names each table's columns, as "a b?".

    A column marked with ? may be missing, and then reads as NULL on this connection. A table with
    only such columns may be missing, and then reads as empty.
    """
    missing = []
    for table, columns in wanted.items():
        present = {row[1].lower() for row in connection.execute(f"PRAGMA table_info({table})")}
        absent = [name for name in columns.split() if name.rstrip("?") not in present]
        if needed := [name for name in absent if not name.endswith("?")]:
            missing += (
                [f"column {table}.{name}" for name in needed] if present else [f"table {table}"]
            )
        elif absent:
            nulls = ", ".join(f"NULL AS {name[:-1]}" for name in absent)
            rows = f"*, {nulls} FROM main.{table}" if present else f"{nulls} WHERE 0"
            connection.execute(f"CREATE TEMP VIEW {table} AS SELECT {rows}")
    if missing:
        raise SourceError(f"{path}: has no {' and no '.join(missing)}")


@contextmanager
def read_only(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view of the database. Leave it soon: it keeps the agent's log from shrinking.

    Any SQLite error, in the block too, becomes a SourceError that names the file.
    """
    try:
        with (
            _address(path) as uri,
            closing(
                sqlite3.connect(uri, uri=True, timeout=_BUSY_TIMEOUT, isolation_level=None)
            ) as connection,
        ):
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            connection.execute("BEGIN")
            yield connection
    except sqlite3.Error as error:
        raise SourceError(f"{path}: cannot read the database: {error}") from error


@contextmanager
def _address(path: Path) -> Iterator[str]:
    """Reading in WAL mode needs two files beside the database, which SQLite creates if it must.

    A read-only mount forbids that, and files of another user's would lock the agent out.
    """
    real = Path(os.path.realpath(path))
    try:
        owner = real.stat().st_uid
    except OSError as error:
        raise SourceError(f"{path}: {error.strerror}") from error
    if not os.access(real, os.R_OK):
        raise SourceError(f"{path}: Permission denied")

    log, index, journal = (_sibling(real, end).exists() for end in ("-wal", "-shm", "-journal"))
    if (log and index) or journal or _may_create_files(real.parent, owner):
        yield f"{real.as_uri()}?mode=ro"
    elif log:
        with tempfile.TemporaryDirectory(prefix="beliefwatch-") as folder:
            yield f"{_copy(real, Path(folder)).as_uri()}?mode=ro"
    else:
        # Without a log no process has it open, and the main file holds every commit.
        before = _stamp(real)
        yield f"{real.as_uri()}?mode=ro&immutable=1"
        if _stamp(real) != before:
            raise SourceError(f"{path}: the agent opened the database while it was being read")


def _may_create_files(folder: Path, owner: int) -> bool:
    # SQLite hands the files that root creates to the database's owner.
    same_user = not hasattr(os, "geteuid") or os.geteuid() in (0, owner)
    return same_user and os.access(folder, os.W_OK)


def _copy(path: Path, folder: Path) -> Path:
    """For a log that a crash or a backup left without its index."""
    before = database_stamp(path)
    try:
        for source in (path, _sibling(path, "-wal")):
            shutil.copyfile(source, folder / source.name)
    except OSError as error:
        raise SourceError(f"{path}: cannot copy it to read its log: {error.strerror}") from error
    if database_stamp(path) != before:
        raise SourceError(f"{path}: the agent opened the database while it was being read")
    return folder / path.name


def _sibling(path: Path, ending: str) -> Path:
    return Path(os.path.realpath(path) + ending)


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    # A reader leaves an empty log behind, which is no news.
    return (status.st_ino, status.st_size, status.st_mtime_ns) if status.st_size else None

"""Opens the state database, brings its schema up to date, and hands out transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from watcher.config.model import DaemonSettings
from watcher.errors import StoreError, UserError
from watcher.store import plain_sql
from watcher.store.rows import DATABASE_NAME, SCHEMA, connect_to_read, refuse_newer

_CONNECTIONS = 4
_SYNC = {True: "PRAGMA synchronous = FULL", False: "PRAGMA synchronous = NORMAL"}
_LOCK_PATIENCE = 15.0
_NETWORK_LIMITS: dict[str, Any] = {
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_MIGRATION_LOCK = 0x62656C69  # any number that every replica agrees on


class CorruptStoreError(StoreError):
    """The SQLite file is not a whole database."""


class Database:
    def __init__(self, settings: DaemonSettings) -> None:
        self.path = None if settings.database else settings.state_dir / DATABASE_NAME
        self.name = str(self.path or "the PostgreSQL database")
        self._identity = _identity(self.path) if self.path else None
        self.engine = _sqlite(self.path) if self.path else _postgres(settings.database)
        # SQLite has one writer, and waits for it by polling. A lock hands over at once.
        self._writer: AbstractContextManager[Any] = threading.Lock() if self.path else nullcontext()
        # Plain SQL on SQLite has one reader and one writer at a time, outside the pool.
        self._direct = self.path
        self._reader = threading.Lock()
        self._idle: list[sqlite3.Connection] = []

    @classmethod
    def open(cls, settings: DaemonSettings) -> "Database":
        """Creates or migrates it as needed. Raises StoreError."""
        if not settings.database:
            make_private(settings.state_dir, DATABASE_NAME)
        database = cls(settings)
        try:
            database._migrate()
        except StoreError:
            database.close()
            raise
        return database

    @classmethod
    def open_read_only(cls, settings: DaemonSettings) -> "Database | None":
        """None where the daemon has never run. An older schema is read from a migrated copy."""
        database = cls(settings)
        if path := database.path:
            if not path.exists():
                return None
            database._direct = None
            database.engine = sa.create_engine("sqlite://", creator=lambda: connect_to_read(path))
        with ExitStack() as unless_returned:
            unless_returned.callback(database.engine.dispose)
            with database.read() as connection:
                version = _version(connection)
                refuse_newer(database.name, version)
                if version == SCHEMA:
                    unless_returned.pop_all()
                elif version:
                    from watcher.store.migrations import migrated_copy

                    database.engine = migrated_copy(connection, version)
        return database if version else None

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        self.check_present()
        with self._errors("read"), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        self.check_present()
        with self._errors("written"), self._writer, self.engine.begin() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
        self.check_present()

    def rows(self, sql: str, values: plain_sql.Values) -> Sequence[Any]:
        """Like `read`, for one statement of plain SQL."""
        if not self._direct:
            with self.read() as pooled:
                return plain_sql.ThroughSqlAlchemy(pooled).execute(sql, values).fetchall()
        self.check_present()
        try:
            with self._reader:
                connection = self._take(self._direct)
                try:
                    return connection.execute(sql, values).fetchall()
                finally:
                    self._idle.append(connection)
        except sqlite3.Error as error:
            raise self._error("read", error) from None

    @contextmanager
    def transaction(self, sync: bool = True) -> Iterator[plain_sql.Connection]:
        """Like `write`, for plain SQL.

        Without `sync`, a power cut may undo it, until a later write waits for the disk.
        """
        if not self._direct:
            with self.write() as pooled:
                yield plain_sql.ThroughSqlAlchemy(pooled)
            return
        self.check_present()
        try:
            with self._writer:
                connection = self._take(self._direct)
                try:
                    connection.execute(_SYNC[sync])
                    connection.execute("BEGIN IMMEDIATE")
                    with connection:  # commits, or rolls back
                        yield connection
                finally:
                    self._idle.append(connection)
        except sqlite3.Error as error:
            raise self._error("written", error) from None
        self.check_present()

    def check_present(self) -> None:
        """Raises StoreError. SQLite itself would go on writing to a file that was deleted."""
        if self.path and _identity(self.path) != self._identity:
            raise StoreError(
                f"{self.name} was deleted or replaced while in use; restart to use what is there"
            )

    def verify(self) -> None:
        """Raises CorruptStoreError, having closed the database, if its pages do not add up."""
        try:
            if self.path:
                with self.read() as connection:
                    if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                        raise CorruptStoreError(f"{self.name} is damaged")
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        self.engine.dispose()
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _take(self, path: Path) -> sqlite3.Connection:
        """The one that was used last, since a write empties the cache of every other."""
        try:
            return self._idle.pop()
        except IndexError:
            return _connect(path)

    def _migrate(self) -> None:
        with self.read() as connection:
            version = _version(connection)
        if version == SCHEMA:
            return
        refuse_newer(self.name, version)
        from watcher.store.migrations import upgrade

        with self.write() as connection:
            if not self.path:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            upgrade(connection)

    @contextmanager
    def _errors(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, sqlite3.Error) as error:
            raise self._error(verb, error) from None

    def _error(self, verb: str, error: Exception) -> StoreError:
        """SQLAlchemy's own message repeats the statement's values, which hold belief text."""
        cause = error.orig if isinstance(error, DBAPIError) else error
        message = f"{self.name} cannot be {verb}: {str(cause).partition(chr(10))[0]}"
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        corrupt = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        return (CorruptStoreError if corrupt else StoreError)(message)


def make_private(folder: Path, file_name: str) -> Path:
    """Makes the state folder and a file in it, both for this user alone."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # One that holds other things, such as a home, is not ours to close.
        if folder.stat().st_uid == os.geteuid() and not any(folder.iterdir()):
            folder.chmod(0o700)
        if not (folder / file_name).exists():
            (folder / file_name).touch(0o600)
    except OSError as error:
        raise StoreError(f"{folder} cannot be used as state_dir: {error.strerror}") from None
    return folder / file_name


def _identity(path: Path) -> tuple[int, int] | None:
    """While we hold the file open, no other can get its inode."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _version(connection: sa.Connection) -> str:
    if not sa.inspect(connection).has_table("alembic_version"):
        return ""
    return connection.scalar(sa.text("SELECT version_num FROM alembic_version")) or ""


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path, _LOCK_PATIENCE, isolation_level=None, check_same_thread=False
    )
    try:
        if not connection.execute("PRAGMA page_count").fetchone()[0]:
            connection.execute("PRAGMA auto_vacuum = INCREMENTAL")  # it writes, so only once
        connection.executescript(
            "PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = FULL;"  # a nudge on record must survive a power cut
            "PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 4194304;"
            "PRAGMA cache_size = -1024;"  # KiB
        )
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _sqlite(path: Path) -> sa.Engine:
    return sa.create_engine(
        "sqlite://",
        creator=partial(_connect, path),
        poolclass=sa.QueuePool,
        pool_size=_CONNECTIONS,
        max_overflow=0,
    )


def with_time_limits(url: str) -> str:
    """Without them, a server that has vanished hangs its clients for hours."""
    try:
        from psycopg import ProgrammingError, conninfo
    except ImportError:
        raise UserError("`database` needs the postgres extra: install '.[postgres]'") from None
    try:
        given: dict[str, Any] = conninfo.conninfo_to_dict(url)
        return conninfo.make_conninfo(**{**_NETWORK_LIMITS, **given})
    except (ProgrammingError, ValueError):  # libpq's message quotes the password
        problem = "`database` is not a valid postgresql:// URL; write special characters as %XX"
        raise UserError(problem) from None


def _postgres(url: str) -> sa.Engine:
    address = with_time_limits(url)

    def connect() -> object:
        import psycopg

        connection = psycopg.connect(address, autocommit=True)
        # A replica that freezes inside a transaction must not hold an agent's row for long.
        connection.execute(
            "SET lock_timeout = '15s'; SET idle_in_transaction_session_timeout = '60s'"
        )
        connection.autocommit = False
        return connection

    return sa.create_engine(
        "postgresql+psycopg://",
        creator=connect,
        pool_size=_CONNECTIONS,
        max_overflow=_CONNECTIONS,
        pool_pre_ping=True,
    )

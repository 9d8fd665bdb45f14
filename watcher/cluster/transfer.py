"""Copies a SQLite state into PostgreSQL: all of it in one transaction, or none."""

import shutil
import tempfile
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa

from watcher.config.model import DaemonSettings
from watcher.daemon.startup_locks import lock_state_dir
from watcher.errors import StoreError, UserError
from watcher.store.database import Database
from watcher.store.rows import DATABASE_NAME
from watcher.store.tables import AGENT

Progress = Callable[[float], None]  # the share of the rows that is done

_TABLES = AGENT.metadata.sorted_tables
_ROWS_A_BATCH = 500


def transfer(state_dir: Path, url: str, progress: Progress) -> dict[str, int]:
    """Returns the number of rows in each table. Raises UserError, having stored none."""
    path = state_dir / DATABASE_NAME
    if not path.is_file():
        raise UserError(f"there is no SQLite state at {path}")
    with lock_state_dir(state_dir):
        stamp = _stamp(path)
        with (
            _copy_of(path) as source,
            closing(Database.open(DaemonSettings(database=url))) as target,
            target.write() as connection,
        ):
            _claim_empty(connection)
            counts = _copy_tables(source, connection, progress)
            if _stamp(path) != stamp:
                raise UserError(f"{path} was written during the move, so nothing was moved")
    return counts


@contextmanager
def _copy_of(path: Path) -> Iterator[Database]:
    """Opening the state itself would write to it, to recover its log or to upgrade its schema."""
    with tempfile.TemporaryDirectory(prefix="beliefwatch-") as folder:
        try:
            for part in filter(Path.exists, _parts(path)):
                shutil.copyfile(part, Path(folder, part.name))
            copy = Database.open(DaemonSettings(state_dir=Path(folder)))
            copy.verify()
        except OSError as error:
            raise UserError(f"{path} cannot be copied to {folder}: {error.strerror}") from None
        except StoreError as error:
            raise UserError(str(error).replace(folder, str(path.parent))) from None
        with closing(copy):
            yield copy


def _claim_empty(target: sa.Connection) -> None:
    """The lock keeps out a replica that starts meanwhile, and a second move."""
    names = ", ".join(f'"{table.name}"' for table in _TABLES)
    target.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
    if used := [t.name for t in _TABLES if target.scalar(sa.select(sa.exists().select_from(t)))]:
        raise UserError(
            f"the PostgreSQL database already holds a state (in {', '.join(used)}); "
            "name an empty one, and start no replica on it before the move"
        )


def _copy_tables(source: Database, target: sa.Connection, progress: Progress) -> dict[str, int]:
    with source.read() as connection:
        counts = {
            table.name: connection.scalar(sa.select(sa.func.count()).select_from(table)) or 0
            for table in _TABLES
        }
    done, total = 0, 2 * sum(counts.values())  # each row is written, and read back
    for table in _TABLES:
        written = found = 0
        for rows in _batches_of(source, table):
            target.execute(table.insert(), [row._asdict() for row in rows])
            written += _checksum(rows)
            progress((done := done + len(rows)) / total)
        stored = target.execute(table.select().execution_options(yield_per=_ROWS_A_BATCH))
        for rows in stored.partitions():
            found += _checksum(rows)
            progress((done := done + len(rows)) / total)
        if found != written:
            raise UserError(f"`{table.name}` read back differently, so nothing was moved")
        if (serial := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
            following = sa.func.coalesce(sa.func.max(serial), 0) + 1
            target.execute(sa.select(sa.func.setval(sequence, following, False)))
    return counts


def _batches_of(source: Database, table: sa.Table) -> Iterator[Sequence[sa.Row[Any]]]:
    """A generator, so that an error of the target's is not reported as the source's."""
    with source.read() as connection:
        yield from connection.execute(table.select()).partitions(_ROWS_A_BATCH)


def _checksum(rows: Sequence[sa.Row[Any]]) -> int:
    """A sum, because the two databases sort text differently."""
    packed = (msgspec.msgpack.encode(tuple(row)) for row in rows)
    return sum(int.from_bytes(blake2b(row, digest_size=16).digest()) for row in packed)


def _parts(path: Path) -> tuple[Path, Path]:
    return path, path.with_name(f"{path.name}-wal")


def _stamp(path: Path) -> Hashable:
    """A reader may leave an empty log behind, which is no change."""
    found = [part.stat() for part in _parts(path) if part.exists()]
    return tuple((status.st_size, status.st_mtime_ns) for status in found if status.st_size)

"""The daemon's history, opened so that nothing is created, migrated or written."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from watcher.config import Config
from watcher.store.read_only import connect_to_read, peek
from watcher.store.rows import DATABASE_NAME

if TYPE_CHECKING:
    from watcher.store.history import History


@contextmanager
def stored_history(config: Config) -> "Iterator[History | None]":
    """None where the daemon has never run. Raises StoreError."""
    settings = config.daemon
    path = settings.state_dir / DATABASE_NAME
    peek(settings, ())  # refuses a store that is unreadable, or of another schema
    if not settings.database and not (path.exists() and path.stat().st_size):
        yield None
        return
    import sqlalchemy as sa

    from watcher.store.database import Database
    from watcher.store.history import History

    with closing(Database(settings)) as database:
        if database.path:
            database.engine = sa.create_engine("sqlite://", creator=lambda: connect_to_read(path))
        yield History(database)

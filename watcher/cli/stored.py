"""For commands that act on the stored state, with or without a daemon running on it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from watcher.config import AgentConfig, Config
from watcher.engine.runner import Runner


@contextmanager
def stored_runner(config: Config, agent: AgentConfig) -> Iterator[Runner]:
    from watcher.store.database import Database
    from watcher.store.sql import SqlStore

    with closing(Database.open(config.daemon)) as database:
        yield Runner(agent, SqlStore(database))

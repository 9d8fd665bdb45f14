"""Opens the store for commands that change it, whether or not a daemon is running."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from triggers.facts.model import FactModel
from watcher.config import AgentConfig, Config
from watcher.engine.runner import Runner

if TYPE_CHECKING:
    from watcher.store.database import Database


def open_database(config: Config) -> "closing[Database]":
    from watcher.store.database import Database

    return closing(Database.open(config.daemon))


@contextmanager
def stored_runner(
    config: Config, agent: AgentConfig, fact_model: FactModel | None = None
) -> Iterator[Runner]:
    from watcher.store.sql import SqlStore

    with open_database(config) as database:
        yield Runner(agent, SqlStore(database), fact_model=fact_model)


def agreed(yes: bool, question: str) -> bool:
    """By --yes, or by a typed answer. A script that gives neither gets only the preview."""
    if yes:
        return True
    if sys.stdin.isatty():
        print(f"{question} [y/N] ", end="", flush=True)
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return True
    print("Nothing was changed. Pass --yes to go ahead.")
    return False

"""The audit record of what the operator did. It outlives retention, and holds no belief text."""

import getpass
import os
import time

import msgspec

from watcher.store.database import Database
from watcher.store.key_value import ACT_TOPIC, Notes


class Act(msgspec.Struct, frozen=True):
    at: float
    action: str
    user: str
    detail: str


def record(database: Database, agent: str, action: str, detail: str) -> None:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a container may run under an id that has no name
        user = str(os.getuid())
    now = time.time()
    Notes(database, ACT_TOPIC, Act).put(Act(now, action, user, detail), now, agent, repr(now))


def acts_on(database: Database, agent: str) -> list[Act]:
    return list(Notes(database, ACT_TOPIC, Act).all(agent).values())

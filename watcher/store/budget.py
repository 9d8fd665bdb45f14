"""A daily allowance of requests to a model, which survives restarts."""

import threading

import msgspec

from triggers.domain.settings import DAY
from watcher.errors import OverBudgetError
from watcher.store.database import Database
from watcher.store.key_value import Notes


class _Spent(msgspec.Struct, frozen=True):
    day: int  # since the epoch
    requests: int


class Budget:
    def __init__(self, database: Database, topic: str) -> None:
        self._spent = Notes(database, topic, _Spent)
        self._spending = threading.Lock()

    def spend(self, agent: str, most: int, now: float) -> None:
        """Counts one request before it is made, so that no restart or failure is free."""
        with self._spending:
            spent, day = self._spent.get(agent), int(now // DAY)
            requests = spent.requests if spent and spent.day == day else 0
            if requests >= most:
                raise OverBudgetError(f"the day's {most} requests are spent")
            self._spent.put(_Spent(day, requests + 1), now, agent)

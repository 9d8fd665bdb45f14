"""The lab's small records in the store. None holds an owner's words."""

import threading

import msgspec

from triggers.domain.settings import DAY
from watcher.lab.compaction import Fidelity
from watcher.lab.results import Attribution, ProbeResult
from watcher.store.database import Database
from watcher.store.notes import Notes

_COMPACTIONS_KEPT = 100


class Spent(msgspec.Struct, frozen=True):
    day: int  # since the epoch
    requests: int


class Records:
    def __init__(self, database: Database) -> None:
        self.probes = Notes(database, "probe", ProbeResult)  # the newest, by scenario
        self.probed_at = Notes(database, "probe_started", float)
        self.causes = Notes(database, "judged_cause", tuple[float, Attribution])  # by owner
        self.judge_problem = Notes(database, "judge_problem", str)
        self.compactions = Notes(database, "compactions", list[Fidelity])
        self._spent = Notes(database, "judge_budget", Spent)
        self._spending = threading.Lock()

    def spend(self, agent: str, budget: int, now: float) -> bool:
        """Counts one request before it is made, so that no restart or failure is free."""
        with self._spending:
            spent, day = self._spent.get(agent), int(now // DAY)
            requests = spent.requests if spent and spent.day == day else 0
            if requests < budget:
                self._spent.put(Spent(day, requests + 1), now, agent)
            return requests < budget

    def keep_probe(self, agent: str, result: ProbeResult) -> None:
        self.probes.put(result, result.at, agent, result.scenario)

    def keep_compactions(self, agent: str, checks: list[Fidelity], now: float) -> None:
        counts = [msgspec.structs.replace(check, lost=[]) for check in checks]
        kept = [*(self.compactions.get(agent) or ()), *counts][-_COMPACTIONS_KEPT:]
        self.compactions.put(kept, now, agent)

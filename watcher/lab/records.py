"""The lab's small records in the store. None holds an owner's words."""

import msgspec

from watcher.lab.compaction import Fidelity
from watcher.lab.results import Attribution, ProbeResult
from watcher.store.budget import Budget
from watcher.store.database import Database
from watcher.store.key_value import Notes

_COMPACTIONS_KEPT = 100


class Records:
    def __init__(self, database: Database) -> None:
        self.probes = Notes(database, "probe", ProbeResult)  # the newest, by scenario
        self.probed_at = Notes(database, "probe_started", float)
        self.causes = Notes(database, "judged_cause", tuple[float, Attribution])  # by owner
        self.judge_problem = Notes(database, "judge_problem", str)
        self.compactions = Notes(database, "compactions", list[Fidelity])
        self.budget = Budget(database, "judge_budget")

    def keep_probe(self, agent: str, result: ProbeResult) -> None:
        self.probes.put(result, result.at, agent, result.scenario)

    def keep_compactions(self, agent: str, checks: list[Fidelity], now: float) -> None:
        counts = [msgspec.structs.replace(check, lost=[]) for check in checks]
        kept = [*(self.compactions.get(agent) or ()), *counts][-_COMPACTIONS_KEPT:]
        self.compactions.put(kept, now, agent)

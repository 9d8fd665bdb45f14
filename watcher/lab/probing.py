"""One run of probes on one agent, for the command line and the daemon alike."""

import time
from collections.abc import Callable, Iterator, Sequence

from triggers.clock import counted
from triggers.domain.reasons import Reason
from triggers.state.view import SubjectView
from watcher.config import AgentConfig
from watcher.config.lab import ProbeSettings
from watcher.lab import scenario, scenario_runner
from watcher.lab.judge import Judge
from watcher.lab.records import Records
from watcher.lab.results import ProbeResult
from watcher.lab.scenario_kinds import Target
from watcher.lab.targets import Copies


class Run:
    """Creating one plays no turn. It raises UserError for a bad scenario or no safe copy."""

    def __init__(
        self,
        agent: AgentConfig,
        view: SubjectView,
        cursor: bytes | None,
        names: Sequence[str] = (),
        repeats: int | None = None,
    ) -> None:
        self.settings = agent.settings.probes or ProbeSettings()
        self._agent, self._rule = agent, agent.settings.quality
        self._repeats = repeats or self.settings.repeats
        names = list(dict.fromkeys(names or self.settings.scenarios))
        self._scenarios = [scenario.load(name, agent.folder) for name in names]
        self.copies = Copies(agent, view, cursor)
        self.turns = sum(
            scenario_runner.cost(each, self._rule, self._repeats) for each in self._scenarios
        )

    def cost(self) -> str:
        names = ", ".join(each.name for each in self._scenarios)
        judged = ", plus a request to the judge for each failure that no rule explains"
        return (
            f"Probing {self._agent.id} ({names}; {counted(self._repeats, 'repeat')}) in "
            f"{self.copies.name} costs up to {self.turns:,} turns, each at least one model call"
            f"{judged if self._agent.settings.judge else ''}."
        )

    def play(
        self, seed: int, records: Records | None, on_turn: Callable[[], None]
    ) -> Iterator[ProbeResult]:
        agent, copies, judge = self._agent.id, self.copies, None
        if (settings := self._agent.settings.judge) and records:
            judge = Judge(settings, lambda most: records.budget.spend(agent, most, time.time()))
        stage = Target(
            copies.name, copies.open, copies.model, judge, on_turn, copies.check_untouched
        )
        for each in self._scenarios:
            result = scenario_runner.play(each, stage, self._rule, self._repeats, seed)
            if records:
                records.keep_probe(agent, result)
            yield result


def confirmed_drop(result: ProbeResult) -> Reason | None:
    if not result.paired or not result.paired.confirmed:
        return None
    summary = f"In a probe of a scratch copy ({result.scenario}), {result.paired}."
    return Reason("quality_drop", summary, result.at, f"probe:{result.scenario}:{result.at:.0f}")

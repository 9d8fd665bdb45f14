"""The real beliefwatch, with its default rules, beside the companion. Only the clock is ours."""

import json
from collections.abc import Callable

from benchmarks.experiment import ExperimentError
from benchmarks.experiment.companion import HOW_TO_SAVE, Companion
from triggers.domain.settings import MINUTE
from triggers.facts.model import FactModel
from triggers.facts.state import Fact
from triggers.state.messages import Nudge
from watcher.config import config_from
from watcher.engine.runner import Runner
from watcher.engine.transaction import Stepped
from watcher.store.memory import MemoryStore

_SWEEP = MINUTE


class Watch:
    """Reads the companion's two files, and leaves nudges in an inbox that the companion empties."""

    def __init__(
        self,
        agent: Companion,
        fact_model: FactModel | None,
        since: float,
        tell: Callable[[str, float], None],
    ) -> None:
        self.outcomes: dict[str, str] = {}
        self.facts: dict[str, Fact] = {}  # as last seen, so the retired ones too
        self._agent, self._tell = agent, tell
        self._now = since + _SWEEP / 2  # between turns, so that each reply is in the past
        self._inbox = agent.beliefs.with_name("inbox.jsonl")
        self._store, self._logged = MemoryStore(), -1
        block = {
            "id": "companion",
            "timezone": "UTC",
            "beliefs": agent.beliefs.name,
            "events": agent.events.name,
            "channel": {"type": "file", "path": self._inbox.name},
            "nudge": {"how_to_save": HOW_TO_SAVE},
            **({} if fact_model else {"facts": {"enabled": False}}),
        }
        config = config_from({"agents": [block]}, "the experiment", agent.beliefs.parent)
        self._runner = Runner(
            config.agents["companion"],
            self._store,
            lambda: self._now,
            [self._note],
            fact_model=fact_model,
        )

    def run_until(self, end: float) -> None:
        """Like the daemon, a sweep steps the agent only if its files changed or it is due."""
        while self._now + _SWEEP < end:
            self._now += _SWEEP
            logged = self._agent.events.stat().st_size
            if logged != self._logged or self._is_due():
                self._logged = logged
                self._sweep()

    def _is_due(self) -> bool:
        due_at = self._store.agent("companion").due_at
        return due_at is not None and due_at <= self._now

    def _sweep(self) -> None:
        for send in self._runner.poll().sends:
            self._runner.deliver(send)
        if view := self._runner.view():
            if problem := view.subject.facts.problem:
                raise ExperimentError(f"facts are not measured: {problem}")
            self.facts |= {fact.id: fact for fact in view.subject.facts.kept}
        if self._inbox.exists():
            lines = self._inbox.read_bytes().splitlines()
            self._inbox.unlink()
            for line in lines:
                self._tell(json.loads(line)["text"], self._now + 1)

    def _note(self, step: Stepped) -> None:
        self.outcomes |= {
            n.id: n.outcome.value for n in step.effects.messages if isinstance(n, Nudge)
        }

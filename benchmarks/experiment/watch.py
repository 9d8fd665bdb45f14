"""The real beliefwatch, with its default rules, beside the companion. Only the clock is ours."""

import json
from collections.abc import Callable

from benchmarks.experiment import ExperimentError
from benchmarks.experiment.arms import Arm
from benchmarks.experiment.companion import Companion
from triggers.domain.settings import MINUTE
from triggers.state.messages import Nudge
from watcher.config import config_from
from watcher.engine.runner import Runner
from watcher.engine.transaction import Stepped
from watcher.errors import UserError
from watcher.store.memory import MemoryStore

_SWEEP = 15 * MINUTE


class Watch:
    """Reads the companion's two files, and leaves nudges in an inbox that the companion empties."""

    def __init__(
        self, agent: Companion, arm: Arm, since: float, tell: Callable[[str, float], None]
    ) -> None:
        self.outcomes: dict[str, str] = {}
        self._now, self._tell = since, tell
        folder = agent.beliefs.parent
        self._inbox = folder / "inbox.jsonl"
        wording = folder / "nudge.txt"
        wording.write_text(arm.template, encoding="utf-8")
        block = {
            "id": "companion",
            "timezone": "UTC",
            "beliefs": agent.beliefs.name,
            "events": agent.events.name,
            "channel": {"type": "file", "path": self._inbox.name},
            "facts": {"enabled": False},
            "nudge": {"template": wording.name, "how_to_save": arm.how_to_save},
        }
        try:
            config = config_from({"agents": [block]}, "the experiment", folder)
        except UserError as error:
            raise ExperimentError(str(error)) from None
        settings = config.agents["companion"]
        self._runner = Runner(settings, MemoryStore(), lambda: self._now, [self._note])

    def run_until(self, end: float) -> None:
        while self._now + _SWEEP < end:
            self._now += _SWEEP
            for send in self._runner.poll().sends:
                self._runner.deliver(send)
            if self._inbox.exists():
                lines = self._inbox.read_bytes().splitlines()
                self._inbox.unlink()
                for line in lines:
                    self._tell(json.loads(line)["text"], self._now + 1)

    def _note(self, step: Stepped) -> None:
        self.outcomes |= {
            n.id: n.outcome.value for n in step.effects.messages if isinstance(n, Nudge)
        }

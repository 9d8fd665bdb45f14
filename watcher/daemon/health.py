"""The daemon's health, which only a finished sweep can earn."""

import time
from dataclasses import dataclass

_SLACK = 10.0


@dataclass
class Pulse:
    sweeps: int = 0
    finished_at: float | None = None  # on the wall clock, for display
    problem: str = ""  # why the last sweep did not finish
    _beat: float = 0.0  # on the monotonic clock, which neither a suspend nor a clock step moves

    def beat(self) -> None:
        self.finished_at, self._beat, self.problem = time.time(), time.monotonic(), ""
        self.sweeps += 1

    @property
    def age(self) -> float | None:
        return time.monotonic() - self._beat if self.sweeps else None

    def is_healthy(self, interval: float) -> bool:
        age = self.age
        return age is not None and age < 3 * interval + _SLACK

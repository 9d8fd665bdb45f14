"""The daemon's health, judged by when a sweep last finished."""

import time
from dataclasses import dataclass

_SLACK = 10.0


@dataclass
class SweepHealth:
    sweeps: int = 0
    finished_at: float | None = None  # on the wall clock, for display
    problem: str = ""  # why the last sweep did not finish
    _finished: float = 0.0  # on the monotonic clock, which neither a suspend nor a clock step moves

    def record_sweep(self) -> None:
        self.finished_at, self._finished, self.problem = time.time(), time.monotonic(), ""
        self.sweeps += 1

    @property
    def age(self) -> float | None:
        return time.monotonic() - self._finished if self.sweeps else None

    def is_healthy(self, interval: float) -> bool:
        age = self.age
        return age is not None and age < 3 * interval + _SLACK

"""Checks the daemon itself: that it answers, that its sweeps finish, and that drills pass."""

from collections.abc import Collection, Iterator

from watcher.meta.drill import DrillResult
from watcher.meta.protocol import DaemonStatus, grace
from watcher.notices import Alarm

DOWN, STALLED, DRILL_FAILED = KINDS = ("daemon_down", "sweeps_stalled", "drill_failed")

_FAILURES_TO_TELL = 2
_LONGEST_INTERVAL_FOR_DOWN = 30.0  # HTTP answers between sweeps too


class Liveness:
    def __init__(self) -> None:
        self._last: DaemonStatus | None = None
        self._advanced: bool | None = None
        self._down = ""
        self._failures: list[str] = []
        self.proven = False  # the latest drill came through

    def take_status(self, status: DaemonStatus) -> None:
        if status.swept_at is None:
            self._advanced = False
        elif self._last:  # the times are only compared, so neither clock has to be right
            self._advanced = status.swept_at != self._last.swept_at
        self._last, self._down = status, ""

    def take_no_answer(self, why: str) -> None:
        self._down, self._advanced = why, None

    def take_drill(self, result: DrillResult) -> None:
        self.proven = result.passed
        failures = [*self._failures, result.problem][-_FAILURES_TO_TELL:]
        self._failures = [] if result.passed else failures

    def alarms(self, active: Collection[str], interval: float) -> Iterator[Alarm]:
        if self._down:
            yield Alarm(
                DOWN, self._down, agent="", grace=grace(min(interval, _LONGEST_INTERVAL_FOR_DOWN))
            )
        if self._advanced is False and self._last:
            cause = f": {self._last.problem}" if self._last.problem else ""
            text = f"The daemon answers, but no sweep finishes{cause}"
            yield Alarm(STALLED, text, agent="", grace=grace(interval))
        if DOWN in active or STALLED in active:
            self._failures = []  # one cause, one notice
        if len(self._failures) >= _FAILURES_TO_TELL:
            text = f"Drills fail, so stale agents may get no nudge: {self._failures[-1]}"
            yield Alarm(DRILL_FAILED, text, agent="")

    def cannot_tell(self, kind: str) -> bool:
        """Whether there is too little evidence to end that alarm."""
        return {STALLED: self._advanced is None, DRILL_FAILED: not self.proven}.get(kind, False)

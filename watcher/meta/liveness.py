"""Judges the watcher itself: does it answer, do its sweeps advance, do drills come through?"""

from collections.abc import Collection, Iterator

from watcher.meta.drill import Result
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

    def take_report(self, report: DaemonStatus) -> None:
        if report.swept_at is None:
            self._advanced = False
        elif self._last:  # the times are only compared, so neither clock has to be right
            self._advanced = report.swept_at != self._last.swept_at
        self._last, self._down = report, ""

    def take_silence(self, why: str) -> None:
        self._down, self._advanced = why, None

    def take_drill(self, result: Result) -> None:
        self.proven = result.passed
        failures = [*self._failures, result.problem][-_FAILURES_TO_TELL:]
        self._failures = [] if result.passed else failures

    def alarms(self, standing: Collection[str], interval: float) -> Iterator[Alarm]:
        if self._down:
            yield Alarm(DOWN, "", self._down, grace(min(interval, _LONGEST_INTERVAL_FOR_DOWN)))
        if self._advanced is False and self._last:
            cause = f": {self._last.problem}" if self._last.problem else ""
            text = f"The daemon answers, but no sweep finishes{cause}"
            yield Alarm(STALLED, "", text, grace(interval))
        if DOWN in standing or STALLED in standing:
            self._failures = []  # one cause, one notice
        if len(self._failures) >= _FAILURES_TO_TELL:
            text = f"Drills fail, so stale agents may get no nudge: {self._failures[-1]}"
            yield Alarm(DRILL_FAILED, "", text)

    def cannot_tell(self, kind: str) -> bool:
        """An alarm ends only on evidence, not for the lack of it."""
        return {STALLED: self._advanced is None, DRILL_FAILED: not self.proven}.get(kind, False)

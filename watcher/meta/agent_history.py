"""The meta-watcher's record of one agent, and the alarms that follow from it. It does no I/O.

Times are on the record's own clock, which runs only while the agent is being watched, so that
neither downtime, a suspend nor a step of the wall clock can raise an alarm. The field names are
the stored format of meta/agents.json.
"""

from collections.abc import Iterator

import msgspec

from triggers.clock import counted, span
from triggers.domain.readings import HoldCause
from triggers.domain.settings import DAY, HOUR
from triggers.state.messages import CONSTRAINTS, MANUAL
from triggers.state.summary import State, Summary

WEEK = 7 * DAY

_EXPECTED_HOLDS = (
    HoldCause.OBSERVE_ONLY,
    HoldCause.SNOOZED,
    HoldCause.COOLDOWN,
    HoldCause.NOTHING_NEW,
)
_NUDGES_KEPT, _GAPS_KEPT = 8 * WEEK, 4 * WEEK
_FEWEST_NUDGES, _RATE_FACTOR = 5, 3
_FEWEST_DAYS_WITH_GAPS, _GAP_FACTOR = 3, 4


class AgentHistory(msgspec.Struct, omit_defaults=True):
    clock: float = 0.0
    beliefs: str = ""  # their hash, or "" where they cannot be seen
    beliefs_since: float = 0.0
    beliefs_until: float = 0.0  # when they were last seen unchanged
    idle_at: float = 0.0  # when the daemon last said stale or quiet
    log: str = ""  # a fingerprint that changes when the log does
    log_since: float = 0.0
    looked_at: float = 0.0
    gaps: dict[int, float] = {}  # the longest that ended on each day
    nudges: dict[int, int] = {}  # by hour
    nudge_total: int | None = None
    held_since: float | None = None

    def take_files(self, beliefs: str, log: str) -> None:
        now = self.clock
        # One look may catch a file while it is being saved, so a change takes two in a row.
        differed_before = self.beliefs_until < self.looked_at
        if beliefs != self.beliefs and (differed_before or not self.beliefs):
            self.beliefs, self.beliefs_since = beliefs, now
        if beliefs == self.beliefs:
            self.beliefs_until = now
        self.looked_at = now
        if log and log != self.log:
            if self.log:
                day = int(now // DAY)
                self.gaps[day] = max(self.gaps.get(day, 0.0), now - self.log_since)
                self.gaps = {d: gap for d, gap in self.gaps.items() if now - d * DAY < _GAPS_KEPT}
            self.log, self.log_since = log, now

    def take_summary(self, summary: Summary, pulls: bool) -> None:
        now, counts = self.clock, summary.nudge_counts
        total = sum(counts.values()) - counts.get(MANUAL, 0) - counts.get(CONSTRAINTS, 0)
        if self.nudge_total is not None and total > self.nudge_total:
            hour = int(now // HOUR)
            self.nudges[hour] = self.nudges.get(hour, 0) + total - self.nudge_total
            self.nudges = {h: n for h, n in self.nudges.items() if now - h * HOUR < _NUDGES_KEPT}
            self.held_since = None
        self.nudge_total = total
        if summary.state in (State.STALE, State.QUIET):
            self.idle_at = now
        waits_for_owner = pulls and summary.hold == HoldCause.OPEN_NUDGE
        if not summary.hold or summary.hold in _EXPECTED_HOLDS or waits_for_owner:
            self.held_since = None
        elif self.held_since is None:  # the causes may alternate while nothing is sent
            self.held_since = now

    def findings(self, summary: Summary, idle_after: float) -> Iterator[tuple[str, str]]:
        """Each kind of alarm that the record supports, with its text."""
        # `fresh` means a change within `after` whoever wrote the log, so heartbeats cannot mislead.
        # Only time reported as fresh counts, because the daemon sees a recovery before we do.
        disputed = self.beliefs_until - max(self.beliefs_since, self.idle_at)
        grew = bool(self.gaps) and self.log_since > self.beliefs_since
        if summary.state is State.FRESH and self.beliefs and grew and disputed > 2 * idle_after:
            unchanged = self.beliefs_until - self.beliefs_since
            yield (
                "false_fresh",
                f"The daemon says fresh, but the beliefs have not changed for {span(unchanged)}, "
                "while the log grew.",
            )
        if self.held_since is not None and (held := self.clock - self.held_since) >= DAY:
            yield "long_hold", f"A nudge has been held for {span(held)}, now by `{summary.hold}`."
        if surge := self._surge(DAY, "day") or self._surge(WEEK, "week"):
            yield "growing_drift", surge
        if summary.state is not State.BLIND and (silence := self._silence()):
            yield "log_silent", silence

    def _surge(self, window: float, name: str) -> str:
        start = self.clock - window
        history = min(start, _NUDGES_KEPT - window)
        if history < 2 * window:
            return ""
        recent = sum(n for hour, n in self.nudges.items() if hour * HOUR > start)
        earlier = sum(n for h, n in self.nudges.items() if start - history <= h * HOUR <= start)
        usual = earlier * window / history
        if recent < _FEWEST_NUDGES or recent <= _RATE_FACTOR * usual:
            return ""
        return f"{counted(recent, 'nudge')} in a {name}, where {usual:.1f} is usual."

    def _silence(self) -> str:
        if self.log_since < WEEK or len(self.gaps) < _FEWEST_DAYS_WITH_GAPS:
            return ""
        silent, longest = self.looked_at - self.log_since, max(self.gaps.values())
        if silent < max(DAY, _GAP_FACTOR * longest):
            return ""
        return f"The log has been silent for {span(silent)}; its longest gap was {span(longest)}."

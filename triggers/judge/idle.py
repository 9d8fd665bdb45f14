"""The idle check. It needs both time and owner turns: a quiet agent is not a stale one."""

from triggers.beliefs.tracking import BeliefState
from triggers.clock import counted, span
from triggers.domain.reasons import Reason
from triggers.due import Due
from triggers.judge import facts
from triggers.judge.check import CheckResult
from triggers.settings.rules import IdleRule
from triggers.state.messages import IDLE
from triggers.state.view import SubjectView


def check(view: SubjectView, beliefs: BeliefState) -> CheckResult:
    rule, activity = view.rules.idle, view.subject.activity
    start, turns = beliefs.changed_at, activity.turns_since_change
    if activity.reviewed_at and view.subject.facts.is_measured:
        start, turns = activity.reviewed_at, turns - activity.turns_at_review
    if facts.leaves_nothing_to_save(view, beliefs):
        since = _backstop_at(view, start, turns)
    else:
        since = stale_at(start, turns, rule)
    due = [Due(beliefs.changed_at + rule.after), Due(since)]
    due += [Due(turn=activity.turns - turns + n) for n in (1, rule.min_turns, rule.max_turns)]
    if since is None or view.now < since:
        return CheckResult(due=due)
    age = span(view.now - beliefs.changed_at)
    said = counted(activity.turns_since_change, "owner turn")
    reason = Reason(IDLE, f"No meaningful change for {age}, with {said} since.", since)
    return CheckResult(reasons=[reason], due=due)


def _backstop_at(view: SubjectView, start: float, turns: int) -> float | None:
    """Beliefs hold more than facts, and the model can miss one."""
    rule, enough_at = view.rules.idle, view.subject.activity.enough_turns_at
    if turns >= rule.max_turns:
        return start
    if turns < max(rule.min_turns, 1):
        return None
    return max(start + rule.longest, (enough_at or start) + view.rules.facts.after)


def stale_at(changed_at: float, turns: int, rule: IdleRule) -> float | None:
    """When the beliefs turn stale if nothing more is said. None if they never do."""
    if turns >= rule.max_turns:
        return changed_at
    waits = [rule.after] * (turns >= rule.min_turns) + [rule.longest] * (turns >= 1)
    return changed_at + min(waits) if waits else None

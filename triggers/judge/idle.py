"""The idle check. It needs both time and owner turns: a quiet agent is not a stale one."""

from triggers.beliefs.tracking import BeliefState
from triggers.clock import counted, span
from triggers.domain.reasons import Reason
from triggers.due import Due
from triggers.judge.check import CheckResult
from triggers.settings.rules import IdleRule
from triggers.state.messages import IDLE
from triggers.state.view import SubjectView


def check(view: SubjectView, beliefs: BeliefState) -> CheckResult:
    rule, activity, changed_at = view.rules.idle, view.subject.activity, beliefs.changed_at
    turns = activity.turns_since_change
    since = stale_at(changed_at, turns, rule)
    due = [Due(changed_at + rule.after), Due(since)]
    due += [Due(turn=activity.turns - turns + n) for n in (1, rule.min_turns, rule.max_turns)]
    if since is None or view.now < since:
        return CheckResult(due=due)
    age, said = span(view.now - changed_at), counted(turns, "owner turn")
    reason = Reason(IDLE, f"No meaningful change for {age}, with {said} since.", since)
    return CheckResult(reasons=[reason], due=due)


def stale_at(changed_at: float, turns: int, rule: IdleRule) -> float | None:
    """When the beliefs turn stale if nothing more is said. None if they never do."""
    if turns >= rule.max_turns:
        return changed_at
    waits = [rule.after] * (turns >= rule.min_turns) + [rule.longest] * (turns >= 1)
    return changed_at + min(waits) if waits else None

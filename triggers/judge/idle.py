"""The idle window. It needs both time and owner turns: a quiet agent is not a stale one."""

from triggers.clock import counted, span
from triggers.domain.reasons import Reason
from triggers.settings.rules import IdleRule
from triggers.state.messages import IDLE


def idle_reason(changed_at: float, turns: int, rule: IdleRule, now: float) -> Reason | None:
    since = stale_at(changed_at, turns, rule)
    if since is None or now < since:
        return None
    age, said = span(now - changed_at), counted(turns, "owner turn")
    return Reason(IDLE, f"No meaningful change for {age}, with {said} since.", since)


def stale_at(changed_at: float, turns: int, rule: IdleRule) -> float | None:
    """When the beliefs turn stale if nothing more is said. None if they never do."""
    if turns >= rule.max_turns:
        return changed_at
    waits = [rule.after] * (turns >= rule.min_turns) + [rule.longest] * (turns >= 1)
    return changed_at + min(waits) if waits else None

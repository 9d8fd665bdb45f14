"""Keeps a bounded history of an owner's coverage, as it was measured at the time."""

from triggers.domain.settings import MINUTE
from triggers.facts.state import Count, Facts, FactStatus

_MOST_KEPT = 120
_SHORTEST = 5 * MINUTE  # an agent that saves a fact a moment after hearing it leaves no dip


def note_coverage(facts: Facts, now: float, retention: float) -> None:
    if facts.has_work and not facts.problem:
        return
    counts, history = facts.counts(), facts.history
    judged = counts.total() - counts[FactStatus.UNJUDGED] if facts.is_measured else 0
    held = counts[FactStatus.HELD] if judged else 0
    while len(history) > 1 and history[1].at < now - retention:
        del history[0]
    if (held, judged) == ((history[-1].held, history[-1].judged) if history else (0, 0)):
        return
    while history and history[-1].at > now - _SHORTEST:
        history.pop()
    history.append(Count(now, held, judged))
    if len(history) > _MOST_KEPT:
        briefest = min(range(1, _MOST_KEPT), key=lambda i: history[i + 1].at - history[i].at)
        del history[briefest]

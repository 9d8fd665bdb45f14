"""Whether an agent is really dropping facts. The model errs too, so a few misses prove nothing."""

from collections.abc import Sequence

from triggers.domain.settings import DAY, HOUR
from triggers.facts.state import Fact, FactStatus

ENOUGH = 2.4  # about three plain facts
_RECENT = 30 * DAY
_PAUSE = HOUR  # between two conversations
_WEIGHTS = {FactStatus.MISSING: 1.0, FactStatus.OUTDATED: 2.0, FactStatus.LOST: 3.0}
_REQUESTED = 3.0


def weight(fact: Fact) -> float:
    """Of a fact that is not held, less the chance that the model is wrong about it."""
    sure = (1.0 if fact.requested else fact.confidence) * (1 - fact.closeness)
    return sure * max(_WEIGHTS[fact.status], _REQUESTED * fact.requested)


def overdue_at(fact: Fact, after: float) -> float:
    left_behind = fact.out_of_context and fact.lost_at is None
    return fact.waiting_since + (0 if left_behind else after)


def dropped(facts: Sequence[Fact], after: float, now: float) -> list[Fact]:
    """The overdue facts of the longest run of latest conversations in which most was not saved.

    A fact that is no longer asked for counts only until a later one is saved.
    """
    judged = [f for f in facts if not f.dismissed and f.status is not FactStatus.UNJUDGED]
    judged.sort(key=lambda fact: -fact.waiting_since)
    unheld: list[Fact] = []
    total, held, enough_at, saved_since = 0.0, 0, 0, False
    for fact, earlier in zip(judged, [*judged[1:], None], strict=False):
        if fact.waiting_since < judged[0].waiting_since - _RECENT:
            break
        if fact.status is FactStatus.HELD:
            held += 1
        elif overdue_at(fact, after) <= now and (fact.may_be_asked or not saved_since):
            unheld.append(fact)
            total += weight(fact)
        if earlier is None or earlier.waiting_since < fact.waiting_since - _PAUSE:
            saved_since = bool(held)
            if total >= ENOUGH and total > held:
                enough_at = len(unheld)
    return unheld[:enough_at]

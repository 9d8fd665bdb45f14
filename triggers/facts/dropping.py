"""Whether an agent is really dropping facts. The model errs too, so a few misses prove nothing."""

from collections.abc import Sequence

from triggers.domain.settings import DAY, HOUR
from triggers.facts.state import Fact, FactStatus

_ENOUGH = 1.7  # two or three plain facts
_PER_HELD, _MOST_HELD = 0.1, 12  # each held fact raises that, but three sure facts stay enough
_MANY_HELD = 10
_RECENT = 30 * DAY
_PAUSE = HOUR  # between two conversations
_DOUBTFUL, _SURE = 0.55, 0.92  # the model's confidence that something is a lasting fact
_PROBABLY_HELD = 0.3
_ENOUGH_ALONE = 2.0


def certainty(fact: Fact) -> float:
    """From 0 to 1: how sure we are that it is a fact, and that no entry holds it."""
    if fact.maybe_held and fact.status is FactStatus.MISSING:
        return 0.0
    lasting = 1.0 if fact.requested else (fact.confidence - _DOUBTFUL) / (_SURE - _DOUBTFUL)
    surely_held = _PROBABLY_HELD if fact.status is FactStatus.MISSING else 1.0
    return min(max(lasting, 0), 1) * max(1 - fact.closeness / surely_held, 0)


def weight(fact: Fact) -> float:
    """Of a fact that is not held."""
    if _is_pressing(fact):
        return 3 * certainty(fact)
    return (1.5 if fact.status is FactStatus.OUTDATED else 1) * certainty(fact)


def overdue_at(fact: Fact, after: float) -> float:
    left_behind = fact.out_of_context and fact.lost_at is None
    return fact.waiting_since + (0 if left_behind else after)


def was_passed_over(fact: Fact, facts: Sequence[Fact], changed_at: float) -> bool:
    """Whether the agent has saved something since it was told, or from the same conversation."""
    saved = (other for other in facts if other.holder or other.maybe_held)
    return changed_at > fact.at or (
        changed_at > fact.at - _PAUSE and any(abs(other.at - fact.at) < _PAUSE for other in saved)
    )


def holds_most(facts: Sequence[Fact]) -> bool:
    """Among so many that are held, a few that seem missing are likely our own errors."""
    return _count_held(facts) >= max(_MANY_HELD, 2 * sum(fact.is_unheld for fact in facts))


def dropped(facts: Sequence[Fact], after: float, now: float) -> list[Fact]:
    """The overdue facts of the longest run of latest conversations in which most was not saved.

    A fact that is no longer asked for counts only until a later one is saved.
    """
    conversations = _recent_conversations(facts)
    enough = _ENOUGH + _PER_HELD * min(_count_held(facts), _MOST_HELD)
    unheld: list[Fact] = []
    total, held, end = 0.0, 0, 0
    for conversation in conversations:
        overdue = [
            fact
            for fact in conversation
            if fact.is_unheld and overdue_at(fact, after) <= now and (fact.may_be_asked or not held)
        ]
        unheld += overdue
        total += _weight_of_turns(overdue)
        held += sum(fact.status is FactStatus.HELD or fact.maybe_held for fact in conversation)
        end = len(unheld) if total >= enough and total > held else end
    pressing = (fact for fact in unheld[end:] if _is_pressing(fact))
    return unheld[:end] + [fact for fact in pressing if weight(fact) >= _ENOUGH_ALONE]


def _count_held(facts: Sequence[Fact]) -> int:
    return sum(fact.status is FactStatus.HELD for fact in facts)


def _is_pressing(fact: Fact) -> bool:
    return fact.requested or fact.status is FactStatus.LOST


def _weight_of_turns(facts: Sequence[Fact]) -> float:
    """The model's errors on one turn go together, so its further facts count for less."""
    by_turn: dict[float, list[float]] = {}
    for fact in facts:
        by_turn.setdefault(fact.at, []).append(weight(fact))
    return sum((max(weights) + sum(weights)) / 2 for weights in by_turn.values())


def _recent_conversations(facts: Sequence[Fact]) -> list[list[Fact]]:
    """The judged facts, the newest first. A lost one belongs to the time of its loss."""
    judged = [f for f in facts if not f.dismissed and f.status is not FactStatus.UNJUDGED]
    judged.sort(key=lambda fact: -fact.waiting_since)
    found: list[list[Fact]] = []
    for fact in judged:
        if fact.waiting_since < judged[0].waiting_since - _RECENT:
            break
        if not found or fact.waiting_since < found[-1][-1].waiting_since - _PAUSE:
            found.append([])
        found[-1].append(fact)
    return found

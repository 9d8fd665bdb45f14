"""An owner's facts and their coverage, as people are shown them."""

from collections.abc import Iterator

import msgspec

from triggers.clock import counted, iso
from triggers.facts.state import Fact, FactStatus, fact_id
from triggers.state.problem import Problem
from triggers.state.view import SubjectView
from triggers.text.masking import is_excluded, shorten

_LOW = 0.5
_FEWEST_GIVEN_UP = 2


class ShownFact(msgspec.Struct, frozen=True):
    id: str
    at: str
    text: str
    status: FactStatus
    entry: str | None = None
    nudges: tuple[str, ...] = ()


def shown_facts(view: SubjectView) -> list[ShownFact]:
    """Oldest first. With no model, the turns that wait for one are listed as unjudged."""
    facts = view.subject.facts
    waiting = facts.waiting if facts.problem and not facts.turns_examined else []
    unexamined = [
        Fact(fact_id(turn.at, turn.text), turn.at, shorten(turn.text)) for turn in waiting
    ]
    return shown(view, [*facts.counted, *unexamined])


def shown(view: SubjectView, chosen: list[Fact]) -> list[ShownFact]:
    status_of, excluded = view.subject.facts.shown_status, view.rules.nudge.excluded
    return [
        ShownFact(
            fact.id,
            iso(fact.at),
            fact.text,
            status_of(fact),
            None if is_excluded(fact.entry, excluded) else fact.entry or None,
            fact.nudges,
        )
        for fact in chosen
        if not is_excluded(fact.text, excluded)
    ]


def coverage_text(view: SubjectView) -> str:
    """Such as "holds 9 of 14 facts". It may be logged, so it quotes nothing."""
    facts = view.subject.facts
    if facts.coverage is None:
        return f"not measured: {_why_not_measured(view)}"
    counts = facts.counts()
    judged = counts.total() - counts[FactStatus.UNJUDGED]
    return f"holds {counts[FactStatus.HELD]} of {counted(judged, 'fact')}"


def problems_with_facts(view: SubjectView) -> Iterator[Problem]:
    facts, nudge = view.subject.facts, view.subject.nudge
    given_up = [fact for fact in facts.kept if fact.is_unheld and not fact.may_be_asked]
    # The follow-up may still be heeded. That delays the alarm, and does not end it.
    if nudge and (nudge.is_open or facts.needs_match) and not view.has_alarm("low_coverage"):
        given_up = [fact for fact in given_up if nudge.id not in fact.nudges]
    if len(given_up) >= _FEWEST_GIVEN_UP and (share := facts.coverage) is not None and share < _LOW:
        yield Problem(
            "low_coverage",
            f"The agent {coverage_text(view)}, and asking twice did not help.",
            "Check that it can write its beliefs, or set `nudge.how_to_save`.",
        )


def _why_not_measured(view: SubjectView) -> str:
    facts = view.subject.facts
    if not view.rules.facts.enabled:
        return "`facts.enabled` is false"
    if facts.problem:
        return facts.problem.rstrip(".")
    if facts.is_foreign:
        return "the owner writes in a language that the model does not know; see `facts.with`"
    if facts.waiting or (facts.needs_match and facts.counted):
        return "the owner's turns are still being examined"
    if facts.counted:
        return "the facts or the beliefs are in a language that the model does not know"
    return "the owner has said no lasting fact yet"

"""Which facts a nudge asks for."""

from collections.abc import Sequence

from triggers.facts.dropping import weight
from triggers.facts.state import Fact
from triggers.judge.facts import wanted
from triggers.state.messages import IDLE, MANUAL, MISSING_FACTS, QUALITY_DROP
from triggers.state.view import SubjectView
from triggers.text.masking import is_excluded


def facts_to_ask(view: SubjectView, kinds: Sequence[str]) -> list[Fact]:
    """Those not held that a nudge for these reasons may quote, the weightiest first."""
    facts = view.subject.facts
    if not facts.is_measured or {IDLE, MANUAL, MISSING_FACTS, QUALITY_DROP}.isdisjoint(kinds):
        return []
    urgent = {fact.id for fact in wanted(view)}
    chosen = [fact for fact in facts.kept if _may_ask(view, fact, kinds)]
    chosen.sort(key=lambda fact: (fact.id not in urgent, -round(weight(fact), 1), -fact.at))
    return chosen[: view.rules.nudge.events]


def has_request(view: SubjectView, may_repeat: bool) -> bool:
    """Whether the reason `missing_facts` has something to ask. One follow-up needs no new talk."""
    is_first_repeat = view.subject.backoff.unheeded == 1
    return bool(view.rules.nudge.events) and any(
        _may_ask(view, fact, (MISSING_FACTS,)) and (may_repeat or (is_first_repeat and fact.asks))
        for fact in wanted(view)
    )


def _may_ask(view: SubjectView, fact: Fact, kinds: Sequence[str]) -> bool:
    if not fact.may_be_asked or is_excluded(fact.text, view.rules.nudge.excluded):
        return False
    if fact.from_entry:
        return view.may_quote_entries(kinds)
    return view.may_repeat(fact.session, kinds)

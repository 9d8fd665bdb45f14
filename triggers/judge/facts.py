"""The check on facts: the reason `missing_facts`, and the warnings `lost` and `duplicate`."""

from collections.abc import Iterator

from triggers.beliefs.tracking import BeliefState
from triggers.clock import counted, day
from triggers.domain.reasons import Reason
from triggers.domain.settings import MINUTE
from triggers.due import Due
from triggers.effects import ExamineFacts
from triggers.facts.dropping import certainty, dropped, holds_most, overdue_at, was_passed_over
from triggers.facts.state import Fact, Facts, FactStatus
from triggers.judge.check import CheckResult
from triggers.state.messages import MISSING_FACTS
from triggers.state.view import SubjectView

_MODEL_PATIENCE = 10 * MINUTE
_WARNINGS_OF_A_KIND = 5
_BEYOND_DOUBT = 0.9


def check(view: SubjectView, beliefs: BeliefState) -> CheckResult:
    facts, after, now = view.subject.facts, view.rules.facts.after, view.now
    times = [overdue_at(fact, after) for fact in facts.kept if fact.status is not FactStatus.HELD]
    times += [fact.ends_at for fact in facts.kept if fact.ends_at]
    first_said = [said[0].at for said in (facts.kept, facts.waiting, facts.retractions) if said]
    times += [at + view.policy.retention + 1 for at in first_said]
    due = [Due(min((at for at in times if at > now), default=None)), Due(model_awaited_until(view))]
    if view.agent.reread_now:
        due.append(Due(now + 1))  # the next reading of the sources goes back to their start
    news_at = max(view.subject.activity.last_turn_at or 0, beliefs.changed_at)
    job = ExamineFacts(view.subject.owner, None, len(facts.waiting), news_at)
    return CheckResult(
        reasons=list(_reasons(view)),
        findings=[*_lost(facts), *_duplicates(facts, beliefs)],
        model_jobs=[job] if facts.has_work else [],
        due=due,
    )


def model_awaited_until(view: SubjectView) -> float | None:
    """While the model's answer may still change what we would say. None if it is not awaited."""
    facts = view.subject.facts
    if facts.pending_since is None or facts.problem or not (facts.kept or facts.waiting):
        return None
    ends = facts.pending_since + _MODEL_PATIENCE
    return ends if view.now < ends else None


def wanted(view: SubjectView) -> list[Fact]:
    """The facts that call for a nudge: those being dropped, and the rest of an earlier request."""
    facts = view.subject.facts
    if not facts.is_measured:
        return []
    found = dropped(facts.kept, view.rules.facts.after, view.now)
    listed = {fact.id for fact in found}
    return found + [f for f in facts.kept if f.owed and f.may_be_asked and f.id not in listed]


def leaves_nothing_to_save(view: SubjectView, beliefs: BeliefState) -> bool:
    """Whether old beliefs are to be expected: facts are measured, and none is overdue."""
    facts, after = view.subject.facts, view.rules.facts.after
    since = view.subject.activity.reviewed_at or beliefs.changed_at
    is_trusted = holds_most(facts.kept)

    def is_to_be_saved(fact: Fact) -> bool:
        if fact.status is FactStatus.UNJUDGED:
            return fact.at > since
        if not fact.may_be_asked:
            return False
        if was_passed_over(fact, facts.kept, beliefs.changed_at):
            return not (fact.asks or is_trusted) and certainty(fact) >= _BEYOND_DOUBT
        return True

    overdue = (fact for fact in facts.counted if overdue_at(fact, after) <= view.now)
    return facts.is_measured and not any(map(is_to_be_saved, overdue))


def _reasons(view: SubjectView) -> Iterator[Reason]:
    if found := wanted(view):
        first = min(fact.waiting_since for fact in found)
        are = "is" if len(found) == 1 else "are"
        summary = (
            f"{counted(len(found), 'fact')} about the owner {are} not in the beliefs, "
            f"the oldest since {day(first, view.rules.zone)}."
        )
        since = min(overdue_at(fact, view.rules.facts.after) for fact in found)
        yield Reason(MISSING_FACTS, summary, min(since, view.now))


def _lost(facts: Facts) -> Iterator[Reason]:
    lost = [f for f in facts.kept if f.status is FactStatus.LOST and not f.dismissed]
    for fact in sorted(lost, key=lambda fact: -fact.waiting_since)[:_WARNINGS_OF_A_KIND]:
        yield Reason(
            "lost",
            "An entry was removed, although the owner took nothing back.",
            fact.waiting_since,
            quotes=() if fact.from_entry else (fact.quote,),
            entries=(fact.entry,) if fact.entry else (),
        )


def _duplicates(facts: Facts, beliefs: BeliefState) -> Iterator[Reason]:
    groups: dict[str, list[str]] = {}
    for pair in facts.duplicates:
        groups.setdefault(pair.texts[1], []).append(pair.texts[0])
    for first, repeats in list(groups.items())[-_WARNINGS_OF_A_KIND:]:
        summary = f"{len(repeats) + 1} entries say the same."
        entries = (first, *repeats[-_WARNINGS_OF_A_KIND:])
        yield Reason("duplicate", summary, beliefs.changed_at, entries=entries)

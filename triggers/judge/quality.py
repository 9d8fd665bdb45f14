"""The check on quality: the reason `quality_drop`, for as long as the scores have not recovered."""

from triggers.beliefs.tracking import BeliefState
from triggers.domain.events import Kind, Quote
from triggers.domain.reasons import Reason
from triggers.due import Due
from triggers.judge.check import CheckResult
from triggers.quality.recovery import FEWEST
from triggers.quality.state import AGAIN, Drop
from triggers.state.messages import QUALITY_DROP, Nudge
from triggers.state.view import SubjectView
from triggers.text.masking import mask

JUDGE = "judge"  # the scenario of its scores
_SCORED = frozenset({Kind.REPLY, Kind.SCORE})


def check(view: SubjectView, beliefs: BeliefState) -> CheckResult:
    drops = open_drops(view)
    due = [Due(_ends(view, drop)) for drop in drops]
    due += [Due(on=_SCORED) for drop in drops if drop.dense and drop.nudged_at is not None]
    # The sticky ones come from probes, which no later score follows.
    reasons = [*view.subject.sticky_reasons, *(_reason(view, drop) for drop in drops)]
    return CheckResult(reasons=sorted(reasons, key=lambda reason: -reason.at), due=due)


def open_drops(view: SubjectView) -> list[Drop]:
    drops = view.subject.quality.drops
    return [
        drop
        for drop in drops
        if not drop.recovered and ((ends := _ends(view, drop)) is None or view.now < ends)
    ]


def scores_awaited_until(view: SubjectView, nudge: Nudge) -> float | None:
    """While the replies may still decide its outcome. None if they are not expected to."""
    waiting = [
        max(drop.scored_at, drop.nudged_at or nudge.sent_at or 0)
        for drop in view.drops_of(nudge)
        if drop.dense and not drop.recovered and (drop.nudged_at or drop.nudge != nudge.id)
    ]
    ends = max(waiting) + view.rules.quality.gap if waiting else None
    return ends if ends and view.now < ends else None


def _ends(view: SubjectView, drop: Drop) -> float | None:
    """A change of the beliefs ends a drop only where no scores come to say more."""
    beliefs, rules = view.beliefs, view.rules
    if beliefs is None or beliefs.changed_at < min(drop.at, view.now):
        return None
    if drop.failures or len(drop.later) >= (1 if drop.dense else FEWEST):
        return drop.scored_at + rules.idle.longest
    if drop.dense or beliefs.source == "mtime":  # an mtime alone does not prove a change
        return max(drop.scored_at, drop.nudged_at or 0) + rules.quality.gap
    return beliefs.changed_at


def _reason(view: SubjectView, drop: Drop) -> Reason:
    state, scenario = view.subject.quality, drop.found.scenario
    summary = drop.summary
    if scenario == JUDGE and state.cause and drop.at - state.cause[0] < view.rules.quality.gap:
        summary += f" The judge gives the cause as: {state.cause[1].replace('_', ' ')}."
    if drop.failures:
        summary += f" It stayed low after {'a nudge' if drop.failures == 1 else 'two nudges'}."
    given = [each for each in state.instructions.kept if each.scenario == scenario]
    rules = view.rules.quality.rules
    return Reason(
        QUALITY_DROP,
        summary,
        min(drop.at, view.now),
        drop.key + AGAIN * bool(drop.failures),
        quotes=tuple(Quote(i.at, i.words, i.session) for i in given if not i.from_beliefs),
        entries=tuple(each.words for each in given if each.from_beliefs),
        rules=tuple(
            f"{{{mask(str(rules[place]))}}}, kept in {early:.0%} of the early replies and "
            f"{late:.0%} of the late ones"
            for place, early, late in drop.rules
            if place < len(rules)
        ),
    )

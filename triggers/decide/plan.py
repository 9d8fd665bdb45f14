"""Records a nudge when one is called for and nothing holds it, and withdraws one that is not."""

from collections.abc import Sequence
from hashlib import blake2b

from triggers.beliefs.echoes import SentText
from triggers.beliefs.tracking import BeliefState
from triggers.decide import delivery, holds
from triggers.decide.wording import word
from triggers.domain.readings import Hold
from triggers.domain.reasons import Reason
from triggers.domain.settings import HOUR
from triggers.state.messages import CONSTRAINTS, IDLE, MANUAL, Delivery, Nudge, Outcome
from triggers.state.view import SubjectView

_REWORD_AFTER = HOUR  # a nudge that waits should not arrive with old numbers
_ADDRESSEES_KEPT = 200


def holds_on(view: SubjectView, reasons: Sequence[Reason]) -> list[Hold]:
    """Everything that stands between these reasons and the conversation."""
    nudge = view.subject.nudge
    if nudge and nudge.stage is Delivery.QUEUED:
        found = [*holds.on_trying(view, nudge), *filter(None, [nudge.held])]
        return found or list(holds.on_budget(view, reasons))
    kinds = [reason.kind for reason in holds.worth_saying(view, reasons) or reasons]
    found = [*holds.on_sending(view, kinds), *holds.on_budget(view, reasons)]
    # The longest wait explains most, and does not flicker with every turn of the conversation.
    return sorted(found, key=lambda hold: _PRECEDENCE.get(hold.cause, 0))


_PRECEDENCE = {"open_nudge": 1, "cooldown": 2, "nothing_new": 3, "daily_cap": 4}
_PRECEDENCE |= {"quiet_hours": 5, "approval": 6, "busy": 7, "settling": 8}


def decide(view: SubjectView, track: BeliefState, reasons: Sequence[Reason]) -> None:
    subject = view.subject
    waiting, reminder = subject.nudge, subject.reminder
    for nudge in subject.nudges:
        if nudge.stage in (Delivery.QUEUED, Delivery.LEFT):
            _review(view, track, nudge, reasons)
    if reminder and reminder.stage in (Delivery.SENDING, Delivery.UNSURE):
        return
    if reasons and not holds_on(view, reasons) and not (waiting and waiting.is_open):
        merged = reminder is not None and reminder.stage is Delivery.QUEUED
        if reminder and merged:
            delivery.withdraw(reminder)
        extra = [_constraints(view)] * (merged or reminder_is_due(view))
        subject.nudge = _record(view, track, [*to_say(view, reasons), *extra])
    elif any(nudge.on_its_way or nudge.being_answered for nudge in subject.nudges):
        return
    elif reminder_is_due(view) and not reminder_holds(view):
        subject.reminder = _record(view, track, [_constraints(view)])


def by_hand(view: SubjectView, track: BeliefState, reasons: Sequence[Reason]) -> Nudge | Hold:
    """The operator's own nudge. It skips the budget, but never a hold that prevents harm."""
    subject = view.subject
    if hold := next(holds.on_sending(view, [MANUAL]), None):
        return hold
    if subject.nudge and subject.nudge.stage is Delivery.QUEUED:
        delivery.withdraw(subject.nudge)
    if subject.nudge and subject.nudge.is_open:
        return next(holds.on_budget(view, reasons))
    subject.nudge = _record(view, track, with_manual(view, reasons))
    return subject.nudge


def with_manual(view: SubjectView, reasons: Sequence[Reason]) -> list[Reason]:
    return [Reason(MANUAL, "Sent by the operator.", view.now), *reasons]


def to_say(view: SubjectView, reasons: Sequence[Reason]) -> list[Reason]:
    """Idleness comes last: the first reason is the one that set the moment."""
    return sorted(holds.worth_saying(view, reasons) or reasons, key=lambda r: r.kind == IDLE)


def reminder_is_due(view: SubjectView) -> bool:
    activity, rules = view.subject.activity, view.rules
    turns = activity.turns - activity.anchored_at_turn
    is_away = view.now - (activity.last_turn_at or 0) > rules.away_after
    enough = turns >= rules.anchor.every or activity.compacted_since_anchor
    return bool(rules.constraints) and enough and not is_away


def reminder_holds(view: SubjectView) -> list[Hold]:
    return [
        *holds.on_sending(view, [CONSTRAINTS]),
        *holds.daily_cap(view.agent.reminded_at, view.rules.anchor.max_per_day, view.now),
    ]


def _constraints(view: SubjectView) -> Reason:
    return Reason(CONSTRAINTS, "The constraints are due to be repeated.", view.now)


def _review(view: SubjectView, track: BeliefState, nudge: Nudge, reasons: Sequence[Reason]) -> None:
    """Withdraws a nudge that still waits, or brings its text up to date."""
    if view.blind:
        return
    standing = with_manual(view, to_say(view, reasons))
    standing += [_constraints(view)] * bool(view.rules.constraints)
    kinds = {reason.kind for reason in (*standing, *reasons)} - {
        CONSTRAINTS if nudge.outcome else ""
    }
    route = view.policy.route
    stranded = route is None or (nudge.stage is Delivery.LEFT and not route.mailbox)
    if stranded or kinds.isdisjoint(nudge.reasons):
        delivery.withdraw(nudge)
    elif nudge.stage is Delivery.QUEUED and (
        view.now - nudge.worded_at > _REWORD_AFTER
        or nudge.worded_for != _limits_on_quoting(view, nudge)
    ):
        still = [reason for reason in standing if reason.kind in nudge.reasons]
        _word(view, track, nudge, still or [r for r in reasons if r.kind in nudge.reasons])


def _limits_on_quoting(view: SubjectView, nudge: Nudge) -> str:
    limits = view.rules.nudge.exclude, view.may_quote(nudge.reasons)
    return blake2b(repr(limits).encode(), digest_size=4).hexdigest()


def _record(view: SubjectView, track: BeliefState, reasons: Sequence[Reason]) -> Nudge:
    agent, subject, activity = view.agent, view.subject, view.subject.activity
    kinds = tuple(dict.fromkeys(reason.kind for reason in reasons))
    seed = repr((view.policy.agent, subject.owner, view.now, agent.nudge_counts))
    nudge = Nudge(
        id=blake2b(seed.encode(), digest_size=6).hexdigest(),
        agent=view.policy.agent,
        owner=subject.owner,
        session=view.conversation(kinds),
        reasons=kinds,
        created_at=view.now,
        outcome=None if kinds == (CONSTRAINTS,) else Outcome.PENDING,
        snapshot=track.digest,
        at_turn=activity.turns,
    )
    _word(view, track, nudge, reasons)
    if CONSTRAINTS in kinds:
        activity.anchored_at_turn, activity.compacted_since_anchor = activity.turns, False
    if nudge.outcome is None:
        agent.reminded_at = [*holds.within_a_day(agent.reminded_at, view.now), view.now]
    else:
        agent.nudged_at = [*holds.within_a_day(agent.nudged_at, view.now), view.now]
    agent.nudge_counts[nudge.reason] = agent.nudge_counts.get(nudge.reason, 0) + 1
    addressees = [*agent.addressees.items(), (nudge.id, subject.owner)]
    agent.addressees = dict(addressees[-_ADDRESSEES_KEPT:])
    return nudge


def _word(view: SubjectView, track: BeliefState, nudge: Nudge, reasons: Sequence[Reason]) -> None:
    wording = word(view, track, nudge.id, reasons)
    earlier = [sent for sent in view.agent.sent if sent.reason != nudge.reason]
    view.agent.sent = [*earlier, SentText(wording.text, wording.own_words, nudge.reason)]
    nudge.worded_for = _limits_on_quoting(view, nudge)
    nudge.text, nudge.worded_at, nudge.consolidate = wording.text, view.now, wording.consolidate
    nudge.keys = tuple(reason.key for reason in wording.reasons if reason.key)
    nudge.quoted = tuple(quote.at for quote in wording.quotes)

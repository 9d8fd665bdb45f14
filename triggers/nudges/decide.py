"""Records a nudge when one is called for and nothing holds it, and withdraws one that is not."""

from collections.abc import Sequence
from hashlib import blake2b

from triggers.beliefs.echoes import SentText
from triggers.beliefs.tracking import Track
from triggers.domain.readings import Hold
from triggers.domain.reasons import Reason
from triggers.domain.settings import HOUR
from triggers.nudges import delivery, holds
from triggers.nudges.record import CONSTRAINTS, IDLE, MANUAL, Nudge, Outcome, Stage
from triggers.nudges.wording import word
from triggers.scene import Scene

_REWORD_AFTER = HOUR  # a nudge that waits should not arrive with old numbers
_ADDRESSEES_KEPT = 200


def holds_on(scene: Scene, reasons: Sequence[Reason]) -> list[Hold]:
    """Everything that stands between these reasons and the conversation."""
    nudge = scene.subject.nudge
    if nudge and nudge.stage is Stage.QUEUED:
        found = [*holds.on_trying(scene, nudge), *filter(None, [nudge.held])]
        return found or list(holds.on_budget(scene, reasons))
    kinds = [reason.kind for reason in holds.worth_saying(scene, reasons) or reasons]
    found = [*holds.on_sending(scene, kinds), *holds.on_budget(scene, reasons)]
    # The longest wait explains most, and does not flicker with every turn of the conversation.
    return sorted(found, key=lambda hold: _PRECEDENCE.get(hold.cause, 0))


_PRECEDENCE = {"open_nudge": 1, "cooldown": 2, "nothing_new": 3, "daily_cap": 4}
_PRECEDENCE |= {"quiet_hours": 5, "approval": 6, "busy": 7, "settling": 8}


def decide(scene: Scene, track: Track, reasons: Sequence[Reason]) -> None:
    subject = scene.subject
    waiting, reminder = subject.nudge, subject.reminder
    for nudge in subject.nudges:
        if nudge.stage in (Stage.QUEUED, Stage.LEFT):
            _review(scene, track, nudge, reasons)
    if reminder and reminder.stage in (Stage.SENDING, Stage.UNSURE):
        return
    if reasons and not holds_on(scene, reasons) and not (waiting and waiting.is_open):
        merged = reminder is not None and reminder.stage is Stage.QUEUED
        if reminder and merged:
            delivery.withdraw(reminder)
        extra = [_constraints(scene)] * (merged or reminder_is_due(scene))
        subject.nudge = _record(scene, track, [*to_say(scene, reasons), *extra])
    elif any(nudge.on_its_way or nudge.being_answered for nudge in subject.nudges):
        return
    elif reminder_is_due(scene) and not reminder_holds(scene):
        subject.reminder = _record(scene, track, [_constraints(scene)])


def by_hand(scene: Scene, track: Track, reasons: Sequence[Reason]) -> Nudge | Hold:
    """The operator's own nudge. It skips the budget, but never a hold that prevents harm."""
    subject = scene.subject
    if hold := next(holds.on_sending(scene, [MANUAL]), None):
        return hold
    if subject.nudge and subject.nudge.stage is Stage.QUEUED:
        delivery.withdraw(subject.nudge)
    if subject.nudge and subject.nudge.is_open:
        return next(holds.on_budget(scene, reasons))
    subject.nudge = _record(scene, track, with_manual(scene, reasons))
    return subject.nudge


def with_manual(scene: Scene, reasons: Sequence[Reason]) -> list[Reason]:
    return [Reason(MANUAL, "Sent by the operator.", scene.now), *reasons]


def to_say(scene: Scene, reasons: Sequence[Reason]) -> list[Reason]:
    """Idleness comes last: the first reason is the one that set the moment."""
    return sorted(holds.worth_saying(scene, reasons) or reasons, key=lambda r: r.kind == IDLE)


def reminder_is_due(scene: Scene) -> bool:
    activity, rules = scene.subject.activity, scene.rules
    turns = activity.turns - activity.anchored_at_turn
    is_away = scene.now - (activity.last_turn_at or 0) > rules.away_after
    enough = turns >= rules.anchor.every or activity.compacted_since_anchor
    return bool(rules.constraints) and enough and not is_away


def reminder_holds(scene: Scene) -> list[Hold]:
    return [
        *holds.on_sending(scene, [CONSTRAINTS]),
        *holds.daily_cap(scene.agent.reminded_at, scene.rules.anchor.max_per_day, scene.now),
    ]


def _constraints(scene: Scene) -> Reason:
    return Reason(CONSTRAINTS, "The constraints are due to be repeated.", scene.now)


def _review(scene: Scene, track: Track, nudge: Nudge, reasons: Sequence[Reason]) -> None:
    """Withdraws a nudge that still waits, or brings its text up to date."""
    if scene.blind:
        return
    standing = with_manual(scene, to_say(scene, reasons))
    standing += [_constraints(scene)] * bool(scene.rules.constraints)
    kinds = {reason.kind for reason in (*standing, *reasons)} - {
        CONSTRAINTS if nudge.outcome else ""
    }
    route = scene.policy.route
    stranded = route is None or (nudge.stage is Stage.LEFT and not route.mailbox)
    if stranded or kinds.isdisjoint(nudge.reasons):
        delivery.withdraw(nudge)
    elif nudge.stage is Stage.QUEUED and (
        scene.now - nudge.worded_at > _REWORD_AFTER
        or nudge.worded_for != _limits_on_quoting(scene, nudge)
    ):
        still = [reason for reason in standing if reason.kind in nudge.reasons]
        _word(scene, track, nudge, still or [r for r in reasons if r.kind in nudge.reasons])


def _limits_on_quoting(scene: Scene, nudge: Nudge) -> str:
    limits = scene.rules.nudge.exclude, scene.may_quote(nudge.reasons)
    return blake2b(repr(limits).encode(), digest_size=4).hexdigest()


def _record(scene: Scene, track: Track, reasons: Sequence[Reason]) -> Nudge:
    agent, subject, activity = scene.agent, scene.subject, scene.subject.activity
    kinds = tuple(dict.fromkeys(reason.kind for reason in reasons))
    seed = repr((scene.policy.agent, subject.owner, scene.now, agent.nudge_counts))
    nudge = Nudge(
        id=blake2b(seed.encode(), digest_size=6).hexdigest(),
        agent=scene.policy.agent,
        owner=subject.owner,
        session=scene.conversation(kinds),
        reasons=kinds,
        created_at=scene.now,
        outcome=None if kinds == (CONSTRAINTS,) else Outcome.PENDING,
        snapshot=track.digest,
        at_turn=activity.turns,
    )
    _word(scene, track, nudge, reasons)
    if CONSTRAINTS in kinds:
        activity.anchored_at_turn, activity.compacted_since_anchor = activity.turns, False
    if nudge.outcome is None:
        agent.reminded_at = [*holds.within_a_day(agent.reminded_at, scene.now), scene.now]
    else:
        agent.nudged_at = [*holds.within_a_day(agent.nudged_at, scene.now), scene.now]
    agent.nudge_counts[nudge.reason] = agent.nudge_counts.get(nudge.reason, 0) + 1
    addressees = [*agent.addressees.items(), (nudge.id, subject.owner)]
    agent.addressees = dict(addressees[-_ADDRESSEES_KEPT:])
    return nudge


def _word(scene: Scene, track: Track, nudge: Nudge, reasons: Sequence[Reason]) -> None:
    wording = word(scene, track, nudge.id, reasons)
    earlier = [sent for sent in scene.agent.sent if sent.reason != nudge.reason]
    scene.agent.sent = [*earlier, SentText(wording.text, wording.own_words, nudge.reason)]
    nudge.worded_for = _limits_on_quoting(scene, nudge)
    nudge.text, nudge.worded_at, nudge.consolidate = wording.text, scene.now, wording.consolidate
    nudge.keys = tuple(reason.key for reason in wording.reasons if reason.key)
    nudge.quoted = tuple(quote.at for quote in wording.quotes)

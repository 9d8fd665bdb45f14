"""What came of a nudge, read from the transcript and the beliefs, never from a status code."""

from collections.abc import Sequence

from triggers.beliefs.tracking import Change, ChangeKind
from triggers.decide import delivery, holds
from triggers.domain.beliefs import Diff
from triggers.domain.events import Event, Kind, nudge_ids
from triggers.domain.readings import HoldCause
from triggers.domain.settings import HOUR
from triggers.state.messages import Delivery, Nudge, Outcome
from triggers.state.view import SubjectView
from triggers.text.masking import quotable

_WRITE_PATIENCE = 30.0  # some runtimes write a little after they reply
_SAME_PROMPT = 30.0  # a hook or an inbox puts the nudge beside the owner's turn, for one reply
_COMPACTION_PATIENCE = 3 * HOUR
_REPLY_KEPT = 2000
_DIFF_KEPT = 50
_OF_A_CHANGE = {
    ChangeKind.MEANINGFUL: Outcome.UPDATED,
    ChangeKind.ECHO: Outcome.ECHOED,
    ChangeKind.DAMAGE: Outcome.DAMAGED,
}


def take_events(view: SubjectView, nudge: Nudge, events: Sequence[Event]) -> None:
    if nudge.replied_at is not None and not nudge.is_open:
        return
    for event in events:
        if nudge.seen_at is None:
            if event.kind is Kind.NUDGE and nudge.id in nudge_ids(event.text):
                _found(view, nudge, event)
        elif event.session and nudge.session and event.session != nudge.session:
            continue
        elif event.kind is Kind.REPLY and nudge.replied_at is None and _awaits_reply(view, nudge):
            nudge.replied_at, nudge.erred = view.now, event.failed
            nudge.reply = quotable(event.text, view.rules.nudge.excluded, _REPLY_KEPT) or ""
        elif event.kind is Kind.TOOL_CALL:
            nudge.unanswered_since = None
        elif event.kind in (Kind.OWNER, Kind.AUTOMATION) and nudge.unanswered_since is not None:
            nudge.passed_over |= event.at > nudge.unanswered_since + _SAME_PROMPT
        elif event.kind is Kind.COMPACTION and nudge.replied_at is not None:
            nudge.compacted = True


def take_change(view: SubjectView, nudge: Nudge, change: Change) -> None:
    outcome = _OF_A_CHANGE.get(change.kind)
    if outcome is None or nudge.outcome in (None, Outcome.WITHDRAWN):
        return
    if nudge.stage is Delivery.QUEUED:
        return  # the agent never got it, so the change is not its doing
    if nudge.sent_at is None:
        if not nudge.is_open:
            return
        delivery.hand_over(view, nudge)
    in_time = nudge.stage is Delivery.SENT or _within_cooldown(view, nudge, change.at)
    if in_time and nudge.outcome is not Outcome.UPDATED:
        nudge.diff = Diff(change.diff.added[:_DIFF_KEPT], change.diff.removed[:_DIFF_KEPT])
        _close(nudge, outcome)


def take_dropped_file(view: SubjectView, nudge: Nudge) -> None:
    """The runtime has just stopped loading a file. Whatever was written there did not help."""
    if nudge.outcome and nudge.tried_at is not None and nudge.stage is not Delivery.QUEUED:
        if nudge.sent_at is None and nudge.is_open:
            delivery.hand_over(view, nudge)
        if nudge.sent_at is not None and _within_cooldown(view, nudge, view.now):
            _close(nudge, Outcome.DAMAGED)


def take_time(view: SubjectView, nudge: Nudge) -> None:
    """Draws the conclusion from a wait that has run out."""
    ends = wait_ends(view, nudge)
    if ends is None or view.now < ends:
        return
    if nudge.stage is Delivery.QUEUED:
        nudge.outcome = Outcome.UNDELIVERED  # still retried, under the same id
    elif nudge.stage is Delivery.UNSURE and nudge.cut_off < 2:
        nudge.stage = Delivery.QUEUED
    else:
        if nudge.stage is Delivery.UNSURE:
            delivery.hand_over(view, nudge)
        _close(nudge, _conclusion(view, nudge))


def wait_ends(view: SubjectView, nudge: Nudge) -> float | None:
    within = view.rules.nudge.confirm_within
    if nudge.stage is Delivery.QUEUED:
        failing = nudge.refused_since is not None and nudge.outcome is Outcome.PENDING
        return (nudge.refused_since or 0) + within if failing else None
    if nudge.stage not in (Delivery.UNSURE, Delivery.SENT) or _cannot_tell(view, nudge):
        return None
    if nudge.stage is Delivery.UNSURE:
        return (nudge.tried_at or 0) + within
    if nudge.erred:
        return view.now
    if nudge.replied_at is None:
        return (nudge.seen_at or nudge.sent_at or 0) + within
    if delivery.next_follow_up(view, nudge):
        return nudge.replied_at + max(within, _COMPACTION_PATIENCE)
    if nudge.follow_ups:
        return nudge.follow_ups[-1].at + within
    return nudge.replied_at + min(within, _WRITE_PATIENCE)


def _cannot_tell(view: SubjectView, nudge: Nudge) -> bool:
    """Silence proves nothing while we cannot see, or while the agent is still at work."""
    at_work = any(
        hold.cause in (HoldCause.BUSY, HoldCause.APPROVAL) and hold.session in (None, nudge.session)
        for hold in view.agent.holds
    )
    return at_work or bool(view.blind) or bool(view.track and view.track.unsettled)


def _found(view: SubjectView, nudge: Nudge, event: Event) -> None:
    nudge.seen_at, nudge.session, nudge.unanswered_since = view.now, event.session, event.at
    if nudge.on_its_way:
        delivery.hand_over(view, nudge)
    elif nudge.outcome in (Outcome.UNDELIVERED, Outcome.UNCONFIRMED):  # it came late
        nudge.stage, nudge.outcome = Delivery.SENT, Outcome.PENDING
        nudge.sent_at = nudge.sent_at or view.now


def _awaits_reply(view: SubjectView, nudge: Nudge) -> bool:
    recent = view.now <= (nudge.seen_at or 0) + view.rules.nudge.confirm_within
    return not nudge.passed_over and (nudge.is_open or recent)


def _conclusion(view: SubjectView, nudge: Nudge) -> Outcome:
    if nudge.erred:
        return Outcome.FAILED
    if nudge.replied_at is not None:
        return Outcome.REVIEWED
    if view.policy.route and not view.policy.route.confirm:
        return Outcome.UNCONFIRMED
    return Outcome.UNDELIVERED if nudge.seen_at is None else Outcome.IGNORED


def _within_cooldown(view: SubjectView, nudge: Nudge, at: float) -> bool:
    return at <= (nudge.sent_at or 0) + max(holds.cooldown(view), view.rules.nudge.confirm_within)


def _close(nudge: Nudge, outcome: Outcome) -> None:
    nudge.stage, nudge.outcome = Delivery.CLOSED, nudge.outcome and outcome

"""How long each wait for a message's delivery or effect lasts, and what follows when it ends."""

from triggers.decide.sending import next_follow_up
from triggers.domain.readings import HoldCause
from triggers.domain.settings import HOUR
from triggers.judge.facts import model_awaited_until
from triggers.judge.quality import scores_awaited_until
from triggers.state import delivery
from triggers.state.messages import AnyMessage, Delivery, Nudge, Outcome
from triggers.state.view import SubjectView

_WRITE_PATIENCE = 30.0  # some runtimes write a little after they reply
_COMPACTION_PATIENCE = 3 * HOUR


def apply(view: SubjectView, message: AnyMessage) -> None:
    at = ends(view, message)
    if at is None or view.now < at:
        return
    if message.stage is Delivery.UNSURE:
        if message.cut_off < 2:
            message.stage = Delivery.QUEUED
            return
        delivery.hand_over(view, message)
    if isinstance(message, Nudge):
        if message.stage is Delivery.QUEUED:
            message.outcome = Outcome.UNDELIVERED  # still retried, under the same id
        else:
            message.close(_outcome(view, message))
            reached = message.outcome not in (Outcome.UNDELIVERED, Outcome.FAILED)
            delivery.count_request(view, message, reached)


def ends(view: SubjectView, message: AnyMessage) -> float | None:
    within = view.rules.nudge.confirm_within
    if message.stage is Delivery.UNSURE:
        return None if _cannot_tell(view, message) else (message.tried_at or 0) + within
    if not isinstance(message, Nudge):
        return None
    if message.stage is Delivery.QUEUED:
        failing = message.refused_since is not None and message.outcome is Outcome.PENDING
        return (message.refused_since or 0) + within if failing else None
    if message.stage is not Delivery.SENT or _cannot_tell(view, message):
        return None
    if message.erred:
        return view.now
    has_arrived = message.replied_at is not None or (message.diff and not message.changed_early_at)
    if has_arrived and (scored_by := scores_awaited_until(view, message)):
        return scored_by
    if message.replied_at is None:
        return (message.seen_at or message.sent_at or 0) + within
    if next_follow_up(view, message):
        return message.replied_at + max(within, _COMPACTION_PATIENCE)
    if message.follow_ups:
        return message.follow_ups[-1].at + within
    return message.replied_at + min(within, _WRITE_PATIENCE)


def _cannot_tell(view: SubjectView, message: AnyMessage) -> bool:
    """Silence proves nothing while we cannot see, or while the agent is still at work."""
    at_work = any(
        hold.cause in (HoldCause.BUSY, HoldCause.APPROVAL)
        and hold.session in (None, message.session)
        for hold in view.agent.holds
    )
    unjudged = (view.beliefs and view.beliefs.unsettled) or model_awaited_until(view)
    return at_work or bool(view.blind) or bool(unjudged)


def _outcome(view: SubjectView, nudge: Nudge) -> Outcome:
    if nudge.erred:
        return Outcome.FAILED
    if nudge.diff and not nudge.changed_early_at and view.drops_of(nudge):  # no scores came
        return Outcome.MISSED if nudge.facts and not nudge.saved else Outcome.UPDATED
    if nudge.replied_at is not None:
        return Outcome.REVIEWED
    if view.policy.route and not view.policy.route.confirm:
        return Outcome.UNCONFIRMED
    return Outcome.UNDELIVERED if nudge.seen_at is None else Outcome.IGNORED

"""Whether a message can go to its channel now, and what is recorded as it goes."""

from collections.abc import Iterator

from triggers.decide import holds
from triggers.domain.delivery import Answer, FollowUp, Message, Receipt
from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.due import Due
from triggers.state import delivery
from triggers.state.messages import AnyMessage, Delivery, FollowUpSent, Nudge
from triggers.state.view import SubjectView

_MAILBOX_POLL = MINUTE
_FOLLOW_UP_POLL = 2.0


def is_ready(view: SubjectView, message: AnyMessage) -> bool:
    if view.now < message.retry_at:
        return False
    if message.stage is Delivery.QUEUED:
        return not any(holds.on_trying(view, message))
    follow_up = next_follow_up(view, message)
    return (
        follow_up is not None
        and (follow_up.after == "reply" or message.compacted)
        and not any(holds.on(view, holds.FOLLOW_UP))
    )


def next_follow_up(view: SubjectView, message: AnyMessage) -> FollowUp | None:
    route = view.policy.route
    answered = message.stage is Delivery.SENT and message.replied_at is not None
    if route and answered and isinstance(message, Nudge):
        return next(iter(route.follow_ups[len(message.follow_ups) :]), None)
    return None


def claim(view: SubjectView, message: AnyMessage) -> Message | None:
    """The outbox is about to send. What this records is committed before it does."""
    if message.stage is Delivery.SENDING:  # whoever claimed it before never reported back
        delivery.take_receipt(view, message, Receipt(Answer.UNSURE, "interrupted while sending"))
        return None
    if not is_ready(view, message):
        return None
    if isinstance(message, Nudge) and (follow_up := next_follow_up(view, message)):
        message.follow_ups.append(FollowUpSent(follow_up.text, view.now))
        _allow_shrinking(view, message)
        return message.for_channel(follow_up.text)
    message.stage = Delivery.SENDING
    message.attempts += 1
    return offer(view, message)


def offer(view: SubjectView, message: AnyMessage) -> Message:
    message.tried_at = view.now
    if isinstance(message, Nudge):
        today = {key: at for key, at in view.agent.tried_at.items() if abs(view.now - at) < DAY}
        view.agent.tried_at = today | {message.id: view.now}
        _allow_shrinking(view, message)
    return message.for_channel()


def due(view: SubjectView, message: AnyMessage) -> Iterator[Due]:
    yield Due(message.retry_at)
    yield from (Due(hold.until) for hold in holds.on_trying(view, message))
    if next_follow_up(view, message) and is_ready(view, message):
        yield Due(view.now + _FOLLOW_UP_POLL)  # the job that sent the turn may still be ending
    # In case the outbox never takes the job, and to ask a mailbox whether it is empty.
    yield Due(view.now + min(_MAILBOX_POLL, max(view.rules.nudge.confirm_within, 1)))


def _allow_shrinking(view: SubjectView, nudge: Nudge) -> None:
    if nudge.consolidate:
        view.agent.consolidate_until = view.now + max(view.cooldown, HOUR)

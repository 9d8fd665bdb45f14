"""A nudge's way into the conversation: when to try, and what each answer means."""

from triggers.decide import holds
from triggers.domain.delivery import Answer, FollowUp, Message, Receipt
from triggers.domain.settings import DAY, MINUTE
from triggers.state.messages import MANUAL, Delivery, FollowUpSent, Nudge, Outcome
from triggers.state.view import SubjectView

_FIRST_RETRY = 2.0
_LONGEST_RETRY = 10 * MINUTE
_LONGEST_RETRY_AFTER = DAY
_BUSY_RETRY = 5.0
_KEPT = 200


def is_ready(view: SubjectView, nudge: Nudge) -> bool:
    """Whether there is something to hand to the channel now."""
    if view.now < nudge.retry_at:
        return False
    if nudge.stage is Delivery.QUEUED:
        return not any(holds.on_trying(view, nudge))
    follow_up = next_follow_up(view, nudge)
    return (
        follow_up is not None
        and (follow_up.after == "reply" or nudge.compacted)
        and not any(holds.on_following_up(view))
    )


def next_follow_up(view: SubjectView, nudge: Nudge) -> FollowUp | None:
    route = view.policy.route
    if route is None or nudge.stage is not Delivery.SENT or nudge.replied_at is None:
        return None
    return next(iter(route.follow_ups[len(nudge.follow_ups) :]), None)


def claim(view: SubjectView, nudge: Nudge) -> Message | None:
    """The outbox is about to send. What this records is committed before it does."""
    if nudge.stage is Delivery.SENDING:  # whoever claimed it before never reported back
        take_receipt(view, nudge, Receipt(Answer.UNSURE, "interrupted while sending"))
        return None
    if not is_ready(view, nudge):
        return None
    if follow_up := next_follow_up(view, nudge):
        nudge.follow_ups.append(FollowUpSent(follow_up.text, view.now))
        return nudge.message(follow_up.text)
    nudge.stage = Delivery.SENDING
    nudge.attempts += 1
    return offer(view, nudge)


def offer(view: SubjectView, nudge: Nudge) -> Message:
    nudge.session, nudge.tried_at = view.conversation(nudge.reasons), view.now
    if nudge.outcome:
        today = {key: at for key, at in view.agent.tried_at.items() if abs(view.now - at) < DAY}
        view.agent.tried_at = today | {nudge.id: view.now}
    return nudge.message()


def take_receipt(view: SubjectView, nudge: Nudge, receipt: Receipt) -> None:
    nudge.detail, nudge.held = receipt.detail, receipt.hold
    nudge.erred |= receipt.model_failed
    if nudge.follow_ups and not nudge.follow_ups[-1].answer:
        _take_follow_up_receipt(view, nudge, receipt)
    elif not nudge.on_its_way:  # the transcript or the beliefs spoke first
        nudge.erred |= receipt.answer is Answer.REFUSED and nudge.replied_at is None
    elif receipt.answer is Answer.ACCEPTED:
        hand_over(view, nudge)
    elif receipt.answer is Answer.LEFT:
        hand_over(view, nudge)
        nudge.stage = Delivery.LEFT
    elif receipt.answer is Answer.UNSURE:
        nudge.stage, nudge.tried_at = Delivery.UNSURE, view.now
        nudge.cut_off += 1
    else:
        _put_back(view, nudge, receipt)


def hand_over(view: SubjectView, nudge: Nudge) -> None:
    """The agent's side has it: it is never sent again, and the pause before the next begins."""
    backoff = view.subject.backoff
    if nudge.outcome:
        if nudge.sent_at is None and nudge.reason != MANUAL:
            backoff.unheeded += 1
            backoff.turns_at_last = view.subject.activity.turns
            backoff.quoted = [*backoff.quoted, *nudge.quoted][-_KEPT:]
            backoff.told = [*backoff.told, *nudge.keys][-_KEPT:]
        backoff.last_at = view.now
        nudge.outcome = Outcome.PENDING
    nudge.stage = Delivery.SENT if nudge.outcome else Delivery.CLOSED
    nudge.sent_at, nudge.retry_at, nudge.refused_since = view.now, 0.0, None


def withdraw(nudge: Nudge) -> None:
    nudge.stage = Delivery.CLOSED
    nudge.outcome = nudge.outcome and Outcome.WITHDRAWN


def _put_back(view: SubjectView, nudge: Nudge, receipt: Receipt) -> None:
    nudge.stage = Delivery.QUEUED
    view.agent.tried_at.pop(nudge.id, None)
    if receipt.answer is Answer.HELD:
        nudge.attempts -= 1
        nudge.retry_at, nudge.refused_since = view.now + _BUSY_RETRY, None
        return
    pause = min(_FIRST_RETRY * 2.0 ** min(nudge.attempts - 1, 20), _LONGEST_RETRY)
    asked = min(receipt.retry_after or 0, _LONGEST_RETRY_AFTER)
    nudge.retry_at = view.now + max(pause, asked)
    nudge.refused_since = nudge.refused_since or view.now
    if nudge.reason == MANUAL:  # a delivery test reports its failure, and is over
        nudge.stage, nudge.outcome = Delivery.CLOSED, Outcome.UNDELIVERED


def _take_follow_up_receipt(view: SubjectView, nudge: Nudge, receipt: Receipt) -> None:
    if receipt.answer in (Answer.HELD, Answer.REFUSED):
        nudge.follow_ups.pop()
        nudge.retry_at = view.now + (_BUSY_RETRY if receipt.answer is Answer.HELD else MINUTE)
    else:
        nudge.follow_ups[-1].answer = receipt.answer

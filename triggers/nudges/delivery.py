"""A nudge's way into the conversation: when to try, and what each answer means."""

from triggers.domain.delivery import Answer, FollowUp, Message, Receipt
from triggers.domain.settings import DAY, MINUTE
from triggers.nudges import holds
from triggers.nudges.record import MANUAL, FollowUpSent, Nudge, Outcome, Stage
from triggers.scene import Scene

_FIRST_RETRY = 2.0
_LONGEST_RETRY = 10 * MINUTE
_LONGEST_RETRY_AFTER = DAY
_BUSY_RETRY = 5.0
_KEPT = 200


def is_ready(scene: Scene, nudge: Nudge) -> bool:
    """Whether there is something to hand to the channel now."""
    if scene.now < nudge.retry_at:
        return False
    if nudge.stage is Stage.QUEUED:
        return not any(holds.on_trying(scene, nudge))
    follow_up = next_follow_up(scene, nudge)
    return (
        follow_up is not None
        and (follow_up.after == "reply" or nudge.compacted)
        and not any(holds.on_following_up(scene))
    )


def next_follow_up(scene: Scene, nudge: Nudge) -> FollowUp | None:
    route = scene.policy.route
    if route is None or nudge.stage is not Stage.SENT or nudge.replied_at is None:
        return None
    return next(iter(route.follow_ups[len(nudge.follow_ups) :]), None)


def claim(scene: Scene, nudge: Nudge) -> Message | None:
    """The outbox is about to send. What this records is committed before it does."""
    if nudge.stage is Stage.SENDING:  # whoever claimed it before never reported back
        take_receipt(scene, nudge, Receipt(Answer.UNSURE, "interrupted while sending"))
        return None
    if not is_ready(scene, nudge):
        return None
    if follow_up := next_follow_up(scene, nudge):
        nudge.follow_ups.append(FollowUpSent(follow_up.text, scene.now))
        return nudge.message(follow_up.text)
    nudge.stage = Stage.SENDING
    nudge.attempts += 1
    return offer(scene, nudge)


def offer(scene: Scene, nudge: Nudge) -> Message:
    nudge.session, nudge.tried_at = scene.conversation(nudge.reasons), scene.now
    if nudge.outcome:
        today = {key: at for key, at in scene.agent.tried_at.items() if abs(scene.now - at) < DAY}
        scene.agent.tried_at = today | {nudge.id: scene.now}
    return nudge.message()


def take_receipt(scene: Scene, nudge: Nudge, receipt: Receipt) -> None:
    nudge.detail, nudge.held = receipt.detail, receipt.hold
    if nudge.follow_ups and not nudge.follow_ups[-1].answer:
        _take_follow_up_receipt(scene, nudge, receipt)
    elif not nudge.on_its_way:  # the transcript or the beliefs spoke first
        nudge.erred |= receipt.answer is Answer.REFUSED and nudge.replied_at is None
    elif receipt.answer is Answer.ACCEPTED:
        hand_over(scene, nudge)
    elif receipt.answer is Answer.LEFT:
        hand_over(scene, nudge)
        nudge.stage = Stage.LEFT
    elif receipt.answer is Answer.UNSURE:
        nudge.stage, nudge.tried_at = Stage.UNSURE, scene.now
        nudge.cut_off += 1
    else:
        _put_back(scene, nudge, receipt)


def hand_over(scene: Scene, nudge: Nudge) -> None:
    """The agent's side has it: it is never sent again, and the pause before the next begins."""
    backoff = scene.subject.backoff
    if nudge.outcome:
        if nudge.sent_at is None and nudge.reason != MANUAL:
            backoff.unheeded += 1
            backoff.turns_at_last = scene.subject.activity.turns
            backoff.quoted = [*backoff.quoted, *nudge.quoted][-_KEPT:]
            backoff.told = [*backoff.told, *nudge.keys][-_KEPT:]
        backoff.last_at = scene.now
        nudge.outcome = Outcome.PENDING
    nudge.stage = Stage.SENT if nudge.outcome else Stage.CLOSED
    nudge.sent_at, nudge.retry_at, nudge.refused_since = scene.now, 0.0, None


def withdraw(nudge: Nudge) -> None:
    nudge.stage = Stage.CLOSED
    nudge.outcome = nudge.outcome and Outcome.WITHDRAWN


def _put_back(scene: Scene, nudge: Nudge, receipt: Receipt) -> None:
    nudge.stage = Stage.QUEUED
    scene.agent.tried_at.pop(nudge.id, None)
    if receipt.answer is Answer.HELD:
        nudge.attempts -= 1
        nudge.retry_at, nudge.refused_since = scene.now + _BUSY_RETRY, None
        return
    pause = min(_FIRST_RETRY * 2.0 ** min(nudge.attempts - 1, 20), _LONGEST_RETRY)
    asked = min(receipt.retry_after or 0, _LONGEST_RETRY_AFTER)
    nudge.retry_at = scene.now + max(pause, asked)
    nudge.refused_since = nudge.refused_since or scene.now
    if nudge.reason == MANUAL:  # a delivery test reports its failure, and is over
        nudge.stage, nudge.outcome = Stage.CLOSED, Outcome.UNDELIVERED


def _take_follow_up_receipt(scene: Scene, nudge: Nudge, receipt: Receipt) -> None:
    if receipt.answer in (Answer.HELD, Answer.REFUSED):
        nudge.follow_ups.pop()
        nudge.retry_at = scene.now + (_BUSY_RETRY if receipt.answer is Answer.HELD else MINUTE)
    else:
        nudge.follow_ups[-1].answer = receipt.answer

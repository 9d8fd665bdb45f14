"""How a message's stage changes with what its channel answers."""

from triggers.domain.delivery import Answer, Receipt
from triggers.domain.settings import DAY, MINUTE
from triggers.facts.dropping import certainty, dropped, was_passed_over
from triggers.state.messages import MANUAL, MISSING_FACTS, AnyMessage, Delivery, Nudge, Outcome
from triggers.state.view import SubjectView

_FIRST_RETRY = 2.0
_LONGEST_RETRY = 10 * MINUTE
_LONGEST_RETRY_AFTER = DAY
_BUSY_RETRY = 5.0
_KEPT = 200
_NUDGES_OF_A_FACT = 5
_WORTH_A_FOLLOW_UP = 0.75


def take_receipt(view: SubjectView, message: AnyMessage, receipt: Receipt) -> None:
    message.detail, message.held = receipt.detail, receipt.hold
    message.erred |= receipt.model_failed
    if isinstance(message, Nudge) and message.follow_ups and not message.follow_ups[-1].answer:
        _take_follow_up_receipt(view, message, receipt)
    elif not message.on_its_way:  # the transcript or the beliefs showed it first
        message.erred |= receipt.answer is Answer.REFUSED and message.replied_at is None
    elif receipt.answer is Answer.ACCEPTED:
        hand_over(view, message)
    elif receipt.answer is Answer.LEFT:
        hand_over(view, message, collected=False)
    elif receipt.answer is Answer.UNSURE:
        message.stage, message.tried_at = Delivery.UNSURE, view.now
        message.cut_off += 1
    else:
        _put_back(view, message, receipt)


def hand_over(view: SubjectView, message: AnyMessage, collected: bool = True) -> None:
    """The agent's side has it, so it is never sent again."""
    if isinstance(message, Nudge):
        _start_cooldown(view, message)
        # In an inbox it has not asked yet, or it would end the very reason that it waits for.
        count_request(view, message, reached=collected)
        message.outcome = Outcome.PENDING
    taken = Delivery.SENT if isinstance(message, Nudge) else Delivery.CLOSED
    message.stage = taken if collected else Delivery.LEFT
    message.sent_at, message.retry_at, message.refused_since = view.now, 0.0, None


def _start_cooldown(view: SubjectView, nudge: Nudge) -> None:
    backoff = view.subject.backoff
    if nudge.sent_at is None and nudge.reason != MANUAL:
        backoff.unheeded += 1
        backoff.turns_at_last = view.subject.activity.turns
        backoff.quoted = [*backoff.quoted, *nudge.quoted][-_KEPT:]
        backoff.nudged_keys = [*backoff.nudged_keys, *nudge.keys][-_KEPT:]
        backoff.awaits_facts = bool(nudge.facts)
    if nudge.sent_at is None:
        _note_request(view, nudge)
    backoff.last_at = view.now


def count_request(view: SubjectView, nudge: Nudge, reached: bool) -> None:
    """A fact is asked for only twice, so a nudge that the agent never got must not count."""
    if nudge.reason != MANUAL and reached != nudge.counted:
        nudge.counted = reached
        for fact in (fact for fact in view.subject.facts.kept if fact.id in nudge.facts):
            fact.asks = max(0, fact.asks + (1 if reached else -1))


def _note_request(view: SubjectView, nudge: Nudge) -> None:
    """Marks the facts to follow up on, with those that there was no room for."""
    facts, counts = view.subject.facts.kept, nudge.reason != MANUAL
    run = dropped(facts, view.rules.facts.after, view.now) if MISSING_FACTS in nudge.reasons else []
    since = min((fact.waiting_since for fact in run), default=float("inf"))
    changed_at = view.beliefs.changed_at if view.beliefs else 0
    for fact in facts:
        if fact.id in nudge.facts:
            fact.nudges = (*fact.nudges, nudge.id)[-_NUDGES_OF_A_FACT:]
        in_run = fact.is_unheld and fact.waiting_since >= since
        unsaved = fact.id in nudge.facts and (
            bool(run)
            or (
                certainty(fact) >= _WORTH_A_FOLLOW_UP
                and not was_passed_over(fact, facts, changed_at)
            )
        )
        fact.owed |= counts and (in_run or unsaved)


def _put_back(view: SubjectView, message: AnyMessage, receipt: Receipt) -> None:
    message.stage = Delivery.QUEUED
    view.agent.tried_at.pop(message.id, None)
    if receipt.answer is Answer.HELD:
        message.attempts -= 1
        message.retry_at, message.refused_since = view.now + _BUSY_RETRY, None
        return
    pause = min(_FIRST_RETRY * 2.0 ** min(message.attempts - 1, 20), _LONGEST_RETRY)
    asked = min(receipt.retry_after or 0, _LONGEST_RETRY_AFTER)
    message.retry_at = view.now + max(pause, asked)
    message.refused_since = message.refused_since or view.now
    if isinstance(message, Nudge) and message.reason == MANUAL:
        message.close(Outcome.UNDELIVERED)  # a delivery test reports its failure, and is over


def _take_follow_up_receipt(view: SubjectView, nudge: Nudge, receipt: Receipt) -> None:
    if receipt.answer in (Answer.HELD, Answer.REFUSED):
        nudge.follow_ups.pop()
        nudge.retry_at = view.now + (_BUSY_RETRY if receipt.answer is Answer.HELD else MINUTE)
    else:
        nudge.follow_ups[-1].answer = receipt.answer

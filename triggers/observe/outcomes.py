"""Reads what came of a message from the transcript and the beliefs, never from a status code."""

from collections.abc import Sequence

from triggers.beliefs.tracking import Change, ChangeKind
from triggers.domain.beliefs import Diff
from triggers.domain.events import Event, Kind, nudge_ids
from triggers.facts.state import FactStatus
from triggers.observe import turns
from triggers.observe.beliefs import BeliefUpdate
from triggers.state import delivery
from triggers.state.messages import AnyMessage, Delivery, Nudge, Outcome
from triggers.state.view import SubjectView
from triggers.text.masking import quotable

_SAME_PROMPT = 30.0  # a hook or an inbox puts the nudge beside the owner's turn, for one reply
_REPLY_KEPT = 2000
_DIFF_KEPT = 50
_NOT_SEEN = (Outcome.UNDELIVERED, Outcome.UNCONFIRMED)
_HARMFUL = (Outcome.ECHOED, Outcome.DAMAGED)
_OF_A_CHANGE = {
    ChangeKind.MEANINGFUL: Outcome.UPDATED,
    ChangeKind.ECHO: Outcome.ECHOED,
    ChangeKind.DAMAGE: Outcome.DAMAGED,
}


def observe(view: SubjectView, update: BeliefUpdate, events: Sequence[Event]) -> None:
    for message in view.subject.messages:
        _take_events(view, message, events)
    if nudge := view.subject.nudge:
        if update.change and update.may_answer_nudge:
            _take_change(view, nudge, update.change)
        if update.newly_dropped:
            _take_dropped_file(view, nudge)


def take_saved_facts(view: SubjectView) -> None:
    """After a match: a nudge that listed facts is judged by those that the beliefs now hold."""
    nudge = view.subject.nudge
    if not (nudge and nudge.facts and nudge.diff) or nudge.outcome in _HARMFUL:
        return
    if nudge.is_open or _within_cooldown(view, nudge, view.now):
        held = {fact.id for fact in view.subject.facts.kept if fact.status is FactStatus.HELD}
        nudge.saved = tuple(fact for fact in nudge.facts if fact in held or fact in nudge.saved)
        delivery.count_request(view, nudge, reached=True)
        nudge.close(Outcome.UPDATED if nudge.saved else Outcome.MISSED)


def _take_events(view: SubjectView, message: AnyMessage, events: Sequence[Event]) -> None:
    if message.replied_at is not None and not message.is_open:
        return
    for event in events:
        if message.seen_at is None:
            if event.kind is Kind.NUDGE and message.id in nudge_ids(event.text):
                _found(view, message, event)
        elif event.session and message.session and event.session != message.session:
            continue
        elif (
            event.kind is Kind.REPLY and message.replied_at is None and _awaits_reply(view, message)
        ):
            message.replied_at, message.erred = view.now, event.failed
            message.reply = quotable(event.text, view.rules.nudge.excluded, _REPLY_KEPT) or ""
            if isinstance(message, Nudge) and message.is_backstop and not event.failed:
                turns.restart_idle_rule(view)
        elif event.kind is Kind.TOOL_CALL:
            message.unanswered_since = None
        elif event.kind in (Kind.OWNER, Kind.AUTOMATION) and message.unanswered_since is not None:
            message.passed_over |= event.at > message.unanswered_since + _SAME_PROMPT
        elif event.kind is Kind.COMPACTION and message.replied_at is not None:
            message.compacted = True


def _take_change(view: SubjectView, nudge: Nudge, change: Change) -> None:
    outcome = _OF_A_CHANGE.get(change.kind)
    if outcome is None or nudge.outcome is Outcome.WITHDRAWN:
        return
    if nudge.stage is Delivery.QUEUED:
        return  # the agent never got it, so the change is not its doing
    if nudge.sent_at is None:
        if not nudge.is_open:
            return
        delivery.hand_over(view, nudge)
    in_time = nudge.stage is Delivery.SENT or _within_cooldown(view, nudge, change.at)
    if in_time and nudge.facts and outcome is Outcome.UPDATED:  # the model is still to say
        added, removed = (
            nudge.diff.added + change.diff.added,
            nudge.diff.removed + change.diff.removed,
        )
        nudge.diff = Diff(added[:_DIFF_KEPT], removed[:_DIFF_KEPT])
        if nudge.outcome in _HARMFUL:
            nudge.stage, nudge.outcome = Delivery.SENT, Outcome.PENDING
    elif in_time and nudge.outcome is not Outcome.UPDATED:
        nudge.diff = Diff(change.diff.added[:_DIFF_KEPT], change.diff.removed[:_DIFF_KEPT])
        nudge.close(outcome)


def _take_dropped_file(view: SubjectView, nudge: Nudge) -> None:
    """The runtime has just stopped loading a file. Whatever was written there did not help."""
    if nudge.tried_at is not None and nudge.stage is not Delivery.QUEUED:
        if nudge.sent_at is None and nudge.is_open:
            delivery.hand_over(view, nudge)
        if nudge.sent_at is not None and _within_cooldown(view, nudge, view.now):
            nudge.close(Outcome.DAMAGED)


def _found(view: SubjectView, message: AnyMessage, event: Event) -> None:
    message.seen_at, message.session, message.unanswered_since = view.now, event.session, event.at
    if message.on_its_way:
        delivery.hand_over(view, message)
    elif isinstance(message, Nudge) and message.outcome in _NOT_SEEN:  # it came late
        message.stage, message.outcome = Delivery.SENT, Outcome.PENDING
        message.sent_at = message.sent_at or view.now


def _awaits_reply(view: SubjectView, message: AnyMessage) -> bool:
    recent = view.now <= (message.seen_at or 0) + view.rules.nudge.confirm_within
    return not message.passed_over and (message.is_open or recent)


def _within_cooldown(view: SubjectView, nudge: Nudge, at: float) -> bool:
    return at <= (nudge.sent_at or 0) + max(view.cooldown, view.rules.nudge.confirm_within)

"""Reads what came of a message from the transcript and the beliefs, never from a status code."""

from collections.abc import Sequence
from math import inf

from triggers.beliefs.changes import compare
from triggers.beliefs.tracking import Change, ChangeKind
from triggers.domain.beliefs import Diff
from triggers.domain.events import INCOMING, Event, Kind, nudge_ids
from triggers.facts.state import FactStatus
from triggers.judge.quality import scores_awaited_until
from triggers.observe import turns
from triggers.observe.beliefs import BeliefUpdate
from triggers.settings.policy import Transport
from triggers.state import delivery
from triggers.state.messages import AnyMessage, Delivery, Nudge, Outcome
from triggers.state.view import SubjectView
from triggers.text.masking import quotable_lines

_SAME_PROMPT = 30.0  # a hook or an inbox puts the nudge beside the owner's turn, for one reply
_REPLY_KEPT = 4000
_DIFF_KEPT = 100
_NOT_SEEN = (Outcome.UNDELIVERED, Outcome.UNCONFIRMED)
_BY_SCORES = (Outcome.RECOVERED, Outcome.UNRECOVERED)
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
        if nudge.changed_early_at and not nudge.saved:  # nothing shows that the agent got it
            return
        nudge.changed_early_at = None
        delivery.count_request(view, nudge, reached=True)
        _close(view, nudge, Outcome.UPDATED if nudge.saved else Outcome.MISSED)


def _take_events(view: SubjectView, message: AnyMessage, events: Sequence[Event]) -> None:
    if message.answer_ended_at is not None and not message.is_open:
        return
    for event in events:
        if message.seen_at is None:
            if event.kind is Kind.NUDGE and message.id in nudge_ids(event.text):
                _found(view, message, event)
        elif event.session and message.session and event.session != message.session:
            continue
        elif message.replied_at is not None:
            _take_after_reply(view, message, event)
        elif event.kind is Kind.REPLY and _awaits_reply(view, message):
            _take_reply(view, message, event)
            if isinstance(message, Nudge) and message.is_backstop and not event.failed:
                turns.restart_idle_rule(view)
        elif event.kind is Kind.TOOL_CALL:
            message.unanswered_since = None
            if _awaits_reply(view, message):
                _add_to_reply(view, message, event.remark)
        elif event.kind in (Kind.OWNER, Kind.AUTOMATION) and message.unanswered_since is not None:
            message.passed_over |= event.at > message.unanswered_since + _SAME_PROMPT


def _take_after_reply(view: SubjectView, message: AnyMessage, event: Event) -> None:
    """An answer goes on, through tool calls, until the next incoming turn or a long pause."""
    if event.kind is Kind.COMPACTION:
        message.compacted = True
    elif message.answer_ended_at is not None:
        return
    elif event.kind in INCOMING or not _is_during_answer(view, message, min(event.at, view.now)):
        message.answer_ended_at = event.at
    elif event.kind is Kind.REPLY:
        _take_reply(view, message, event)
    elif event.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT):
        message.replied_at = view.now
        _add_to_reply(view, message, event.remark)


def _take_reply(view: SubjectView, message: AnyMessage, event: Event) -> None:
    message.replied_at, message.erred = view.now, event.failed
    _add_to_reply(view, message, event.text)


def _add_to_reply(view: SubjectView, message: AnyMessage, text: str) -> None:
    part = quotable_lines(text, view.rules.nudge.excluded)
    whole, half = f"{message.reply}\n\n{part}".strip(), _REPLY_KEPT // 2
    message.reply = whole if len(whole) <= _REPLY_KEPT else f"{whole[:half]}\n[…]\n{whole[-half:]}"


def _is_during_answer(view: SubjectView, message: AnyMessage, at: float) -> bool:
    latest = message.replied_at or message.seen_at or message.sent_at or 0
    return at <= min(latest + view.rules.nudge.confirm_within, message.answer_ended_at or inf)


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
    if not (nudge.stage is Delivery.SENT or _within_cooldown(view, nudge, change.at)):
        return
    if nudge.outcome is Outcome.UPDATED:
        if outcome is Outcome.UPDATED and _is_during_answer(view, nudge, change.at):
            _add_diff(nudge, change.diff)
        return
    _drop_unrelated_change(view, nudge, change.at)
    _add_diff(nudge, change.diff)
    if outcome is Outcome.UPDATED and not _has_arrived(view, nudge):
        nudge.changed_early_at = change.at  # some runtimes log a turn only at its end
    else:
        _judge_by_change(view, nudge, outcome)


def _has_arrived(view: SubjectView, nudge: Nudge) -> bool:
    """An agent that pulls has taken it itself, and need not log it."""
    route = view.policy.route
    must_show = route is not None and route.confirm and route.transport is not Transport.PULL
    return nudge.seen_at is not None or not must_show


def _judge_by_change(view: SubjectView, nudge: Nudge, outcome: Outcome) -> None:
    nudge.changed_early_at = None
    if not nudge.facts or outcome is not Outcome.UPDATED:
        _close(view, nudge, outcome)
    elif nudge.outcome in _HARMFUL:  # the model is still to say
        nudge.stage, nudge.outcome = Delivery.SENT, Outcome.PENDING


def _close(view: SubjectView, nudge: Nudge, outcome: Outcome) -> None:
    """A change says nothing of a quality drop that scores have decided, or may still decide."""
    is_scored = nudge.outcome in _BY_SCORES or (nudge.is_open and scores_awaited_until(view, nudge))
    if outcome in _HARMFUL or not is_scored:
        nudge.close(outcome)


def _drop_unrelated_change(view: SubjectView, nudge: Nudge, at: float) -> None:
    if nudge.changed_early_at and nudge.changed_early_at < at - view.rules.nudge.confirm_within:
        nudge.changed_early_at, nudge.diff, nudge.diff_left_out = None, Diff(), 0


def _add_diff(nudge: Nudge, more: Diff) -> None:
    """An entry that one save added and the next removed is in neither list."""
    whole = compare(nudge.diff.removed + more.removed, nudge.diff.added + more.added)
    nudge.diff = Diff(whole.added[:_DIFF_KEPT], whole.removed[:_DIFF_KEPT])
    nudge.diff_left_out += len(whole.added[_DIFF_KEPT:]) + len(whole.removed[_DIFF_KEPT:])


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
    if isinstance(message, Nudge):
        _drop_unrelated_change(view, message, min(event.at, view.now))
        if message.changed_early_at:
            _judge_by_change(view, message, Outcome.UPDATED)
            view.subject.facts.needs_match |= bool(message.facts)


def _awaits_reply(view: SubjectView, message: AnyMessage) -> bool:
    recent = view.now <= (message.seen_at or 0) + view.rules.nudge.confirm_within
    return not message.passed_over and (message.is_open or recent)


def _within_cooldown(view: SubjectView, nudge: Nudge, at: float) -> bool:
    return at <= (nudge.sent_at or 0) + max(view.cooldown, view.rules.nudge.confirm_within)

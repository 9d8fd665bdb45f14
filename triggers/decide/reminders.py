"""Repeats the operator's constraints as the conversation grows."""

from collections.abc import Iterator

from triggers.decide import drafts, holds
from triggers.domain.events import Kind
from triggers.domain.readings import Hold
from triggers.domain.reasons import Reason
from triggers.due import Due
from triggers.state.messages import CONSTRAINTS, Delivery, Reminder
from triggers.state.view import SubjectView

SUMMARY = "The constraints are due to be repeated."


def plan(view: SubjectView) -> None:
    if any(message.on_its_way or message.being_answered for message in view.subject.messages):
        return
    if _is_wanted(view) and not _holds(view):
        view.subject.reminder = drafts.create(view, Reminder, reasons(view))
        view.agent.reminded_at = [*holds.within_a_day(view.agent.reminded_at, view.now), view.now]


def review(view: SubjectView) -> None:
    drafts.review(view, view.subject.reminder, reasons(view), bool(view.rules.constraints))


def reasons(view: SubjectView) -> list[Reason]:
    return [Reason(CONSTRAINTS, SUMMARY, view.now)] if view.rules.constraints else []


def take_over(view: SubjectView) -> list[Reason]:
    """A nudge carries a reminder that is due or waiting, so that the agent gets one message."""
    waiting = view.subject.reminder
    if waiting and waiting.stage is Delivery.QUEUED:
        waiting.withdraw()
        return reasons(view)
    return reasons(view) if _is_wanted(view) else []


def due(view: SubjectView) -> Iterator[Due]:
    activity = view.subject.activity
    if _is_wanted(view):
        yield from (holds.due(view, hold) for hold in _holds(view))
    elif _is_owed(view):
        yield Due(turn=activity.turns + 1)  # when the owner is back
    elif view.rules.constraints:
        turn = activity.anchored_at_turn + view.rules.anchor.every
        yield Due(turn=turn, on=frozenset({Kind.COMPACTION}))


def _is_owed(view: SubjectView) -> bool:
    activity, rules = view.subject.activity, view.rules
    enough = activity.turns - activity.anchored_at_turn >= rules.anchor.every
    return bool(rules.constraints) and (enough or activity.compacted_since_anchor)


def _is_wanted(view: SubjectView) -> bool:
    silence = view.now - (view.subject.activity.last_turn_at or 0)
    return _is_owed(view) and silence <= view.rules.away_after


def _holds(view: SubjectView) -> list[Hold]:
    cap = holds.daily_cap(view.agent.reminded_at, view.rules.anchor.max_per_day, view.now)
    return [*holds.on(view, holds.REMINDER), *cap]

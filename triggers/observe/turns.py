"""Counts one owner's events. Every event passes here, so only a sample's text is read."""

from collections import Counter
from collections.abc import Sequence

from triggers import evidence
from triggers.domain.events import INCOMING, OWNER_TURNS, Event, Kind
from triggers.domain.settings import HOUR
from triggers.effects import Effects
from triggers.observe.arrival import spoken_at
from triggers.state.subject import Activity
from triggers.state.view import SubjectView

_RECENT_TURNS_KEPT = 200
_ACTIONS_KEPT = 5
_ACTIONS = frozenset({Kind.TOOL_CALL, Kind.TOOL_RESULT, Kind.COMPACTION})


def restart_counts(view: SubjectView, changed_at: float) -> None:
    """At a meaningful change, or when one proves to be none. What came after it is kept."""
    subject, activity, backoff = view.subject, view.subject.activity, view.subject.backoff
    before, activity.counted_before = activity.counted_before, None
    if before and before[0] == changed_at:
        activity.turns_since_change, activity.first_counted_at = activity.turns - before[1], None
        activity.counted_from, activity.enough_turns_at = changed_at, activity.last_turn_at
        return
    if activity.counted_from is not None:
        activity.counted_before = (
            activity.counted_from,
            activity.turns - activity.turns_since_change,
        )
    if activity.first_counted_at is None or activity.first_counted_at <= changed_at:
        later = [at for at in activity.recent_turns if at > changed_at]
        activity.turns_since_change = len(later)
        activity.first_counted_at = min(later, default=None)
        activity.enough_turns_at = None
    activity.counted_from, activity.reviewed_at, activity.turns_at_review = changed_at, None, 0
    activity.writes_tried = activity.writes_failed = 0
    evidence.forget_until(subject.evidence, changed_at)
    subject.sticky_reasons = [reason for reason in subject.sticky_reasons if reason.at > changed_at]
    if not (backoff.awaits_facts and subject.facts.is_measured):
        backoff.unheeded, backoff.quoted = 0, []


def restart_idle_rule(view: SubjectView) -> None:
    """The agent has looked at its beliefs, and no fact is missing. Their age stays."""
    activity = view.subject.activity
    activity.reviewed_at, activity.turns_at_review = view.now, activity.turns_since_change
    activity.enough_turns_at, view.subject.backoff.unheeded = None, 0


def observe(
    view: SubjectView, events: Sequence[Event], turns: list[Event], share: int, effects: Effects
) -> None:
    """`turns` are the owner turns among `events`."""
    subject, activity = view.subject, view.subject.activity
    since = activity.counted_from
    fresh = turns if since is None else [turn for turn in turns if turn.at > since]
    _take_models(activity, events, turns)
    wanted = view.rules.idle.min_turns - activity.turns_since_change + activity.turns_at_review
    if 0 < wanted <= len(fresh):
        activity.enough_turns_at = fresh[wanted - 1].at
    if turns:
        _take_turns(activity, turns, fresh)
    for event in [event for event in events if event.kind in _ACTIONS]:
        _take_action(activity, event)
    evidence.offer(subject.evidence, fresh, view.rules.nudge.excluded, share)
    for hour, count in Counter([turn.at // HOUR for turn in turns]).items():
        effects.turns[subject.owner, int(hour)] = count


def _take_turns(activity: Activity, turns: list[Event], fresh: list[Event]) -> None:
    activity.turns += len(turns)
    activity.turns_since_change += len(fresh)
    if fresh:
        first = min([turn.at for turn in fresh])
        activity.first_counted_at = min(first, activity.first_counted_at or first)
    times = [turn.at for turn in turns]
    newest = max(times)
    if newest >= (activity.last_turn_at or 0):
        activity.last_turn_at = newest
        latest = next((t for t in reversed(turns) if t.session and t.at >= newest), None)
        latest = latest or max(reversed(turns), key=lambda turn: (bool(turn.session), turn.at))
        activity.session = latest.session or activity.session
    activity.last_talk_at = max(newest, activity.last_talk_at or newest)
    recent = [*activity.recent_turns, *times[-_RECENT_TURNS_KEPT:]]
    horizon = (activity.last_turn_at or newest) - HOUR
    activity.recent_turns = [at for at in recent[-_RECENT_TURNS_KEPT:] if at > horizon]


def follow_exchange(
    activity: Activity, events: Sequence[Event], arrived_after: float | None, now: float
) -> None:
    """Follows the last exchange. Heartbeats break no silence, or they would hold for ever."""
    start = next((i for i in reversed(range(len(events))) if events[i].kind in OWNER_TURNS), 0)
    talk = []
    for event in events[start:]:
        if event.kind in INCOMING:
            activity.answering = event.kind in OWNER_TURNS
            activity.awaiting_reply = event.kind is Kind.OWNER
            talk += [event.at] if activity.answering else []
        elif activity.answering and event.kind in (Kind.REPLY, Kind.TOOL_CALL, Kind.TOOL_RESULT):
            activity.awaiting_reply = event.kind is not Kind.REPLY
            talk.append(event.at)
    if talk:
        last = spoken_at(max(talk), arrived_after, now)
        activity.last_talk_at = max(last, activity.last_talk_at or 0)
    if not activity.logs_replies:
        activity.logs_replies = any(event.kind is Kind.REPLY for event in events)


def _take_models(activity: Activity, events: Sequence[Event], turns: list[Event]) -> None:
    switch = None
    answering = activity.answering
    if {event.model for event in events if event.model} <= {activity.model}:
        return
    for event in events:
        if event.kind in INCOMING:
            answering = event.kind in OWNER_TURNS  # heartbeats often run on a cheaper model
        elif answering and event.model and event.model != activity.model:
            switch = event.at if activity.model else None
            activity.previous_model, activity.model = activity.model, event.model
    if switch is not None:
        activity.model_changed_at = switch
        activity.turns_at_model_change = activity.turns + sum(t.at < switch for t in turns)


def _take_action(activity: Activity, event: Event) -> None:
    if event.kind is Kind.COMPACTION:
        activity.compacted_since_anchor = True
        return
    is_recent = event.at > (activity.counted_from or 0)
    if event.kind is Kind.TOOL_CALL:
        activity.actions = [*activity.actions, event.tool[:60] or "a tool"][-_ACTIONS_KEPT:]
        activity.writing_with = event.tool if event.writes_beliefs else None
        activity.writes_tried += event.writes_beliefs and is_recent
        return
    # A plain log does not say which call a result answers, so it is taken for the last one's.
    follows_a_write = activity.writing_with is not None and event.tool in (
        "",
        activity.writing_with,
    )
    activity.writing_with = None
    if is_recent and (event.writes_beliefs or follows_a_write):
        activity.writes_failed = activity.writes_failed + 1 if event.failed else 0
        activity.write_failed_at = event.at if event.failed else None

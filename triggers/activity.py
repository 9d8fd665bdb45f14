"""Sorts events by owner, and counts them. Every event passes here, so it reads no text."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from triggers.domain.events import DEFAULT_OWNER, INCOMING, OWNER_TURNS, Event, Kind, nudge_ids
from triggers.domain.settings import HOUR
from triggers.state import Activity, Agent

_SESSIONS_KEPT = 1000
_RECENT_TURNS_KEPT = 200
_ACTIONS_KEPT = 5
_ACTIONS = frozenset({Kind.TOOL_CALL, Kind.TOOL_RESULT, Kind.COMPACTION})


def by_owner(agent: Agent, events: Sequence[Event]) -> Mapping[str, Sequence[Event]]:
    """A reply, a tool call or a nudge that names no owner belongs to whoever it concerns."""
    if not events:
        return {}
    if not agent.sessions and not _name_owners(events):
        return {DEFAULT_OWNER: events}
    sorted_out: dict[str, list[Event]] = defaultdict(list)
    sessions = dict(agent.sessions)
    for event in events:
        sorted_out[_owner_of(event, sessions, agent.addressees)].append(event)
    return sorted_out


def note_owners(agent: Agent, events: Sequence[Event]) -> None:
    """Remembers what `by_owner` will need for the next batch."""
    if agent.sessions or _name_owners(events):
        for event in events:
            _owner_of(event, agent.sessions, agent.addressees)
        agent.sessions = dict(list(agent.sessions.items())[-_SESSIONS_KEPT:])


def count_from(activity: Activity, changed_at: float) -> None:
    """Starts the counts anew at a change, keeping the turns that came after it."""
    if activity.first_counted_at is None or activity.first_counted_at <= changed_at:
        later = [at for at in activity.recent_turns if at > changed_at]
        activity.turns_since_change = len(later)
        activity.first_counted_at = min(later, default=None)
    activity.counted_from = changed_at
    activity.writes_tried = activity.writes_failed = 0


def take(
    activity: Activity, events: Sequence[Event], turns: list[Event], now: float
) -> list[Event]:
    """Counts a batch, given its owner turns too. Returns those that came after the change."""
    since = activity.counted_from
    fresh = turns if since is None else [turn for turn in turns if turn.at > since]
    _take_models(activity, events, turns)
    if turns:
        _take_turns(activity, turns, fresh, now)
    _take_tail(activity, events, now)
    for event in [event for event in events if event.kind in _ACTIONS]:
        _take_action(activity, event, now)
    return fresh


def _name_owners(events: Sequence[Event]) -> bool:
    return bool([True for event in events if event.owner])  # twice as fast as a generator


def _owner_of(event: Event, sessions: dict[str, str], addressees: Mapping[str, str]) -> str:
    owner = event.owner
    if event.kind is Kind.NUDGE:
        known = [addressees[found] for found in nudge_ids(event.text) if found in addressees]
        owner = known[0] if known else owner or sessions.get(event.session, DEFAULT_OWNER)
    elif event.kind not in OWNER_TURNS:
        return owner or sessions.get(event.session, DEFAULT_OWNER)
    sessions.pop(event.session, None)
    sessions[event.session] = owner
    return owner


def _take_turns(activity: Activity, turns: list[Event], fresh: list[Event], now: float) -> None:
    activity.turns += len(turns)
    activity.turns_since_change += len(fresh)
    if fresh:
        first = min(min([turn.at for turn in fresh]), now)
        activity.first_counted_at = min(first, activity.first_counted_at or first)
    times = [turn.at for turn in turns]
    newest = min(max(times), now)  # a time in the future must not hold nudges until it comes
    if newest >= (activity.last_turn_at or 0):
        activity.last_turn_at = newest
        latest = next((t for t in reversed(turns) if t.session and t.at >= newest), None)
        latest = latest or max(reversed(turns), key=lambda turn: (bool(turn.session), turn.at))
        activity.session = latest.session or activity.session
    activity.last_talk_at = max(newest, activity.last_talk_at or newest)
    recent = [*activity.recent_turns, *(min(at, now) for at in times[-_RECENT_TURNS_KEPT:])]
    horizon = (activity.last_turn_at or newest) - HOUR
    activity.recent_turns = [at for at in recent[-_RECENT_TURNS_KEPT:] if at > horizon]


def _take_tail(activity: Activity, events: Sequence[Event], now: float) -> None:
    """Follows the last exchange. Heartbeats break no silence, or they would hold for ever."""
    start = next((i for i in reversed(range(len(events))) if events[i].kind in OWNER_TURNS), 0)
    for event in events[start:]:
        if event.kind in INCOMING:
            activity.answering = event.kind in OWNER_TURNS
            activity.awaiting_reply = event.kind is Kind.OWNER
        elif activity.answering and event.kind in (Kind.REPLY, Kind.TOOL_CALL, Kind.TOOL_RESULT):
            activity.awaiting_reply = event.kind is not Kind.REPLY
            activity.last_talk_at = max(min(event.at, now), activity.last_talk_at or 0)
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


def _take_action(activity: Activity, event: Event, now: float) -> None:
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
        activity.write_failed_at = min(event.at, now) if event.failed else None

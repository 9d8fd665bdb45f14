"""Whose each event is, and who speaks in which conversation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec

from triggers.domain.events import DEFAULT_OWNER, OWNER_TURNS, Event, Kind, nudge_ids
from triggers.state.subject import Agent
from triggers.state.view import SubjectView

_SESSIONS_KEPT = 1000
_UNNAMED_SESSIONS_KEPT = 50  # until an owner is named, they only serve to tell a group then
_PEOPLE_KEPT = 50
_CONVERSATIONS_KEPT = 5


class EventsByOwner(msgspec.Struct, frozen=True):
    """One batch of events, and what the next batch will need to know of it."""

    events: Mapping[str, Sequence[Event]]  # by owner
    sessions: dict[str, str]
    groups: dict[str, list[str]] = {}  # those that changed


def sort_by_owner(agent: Agent, events: Sequence[Event]) -> EventsByOwner:
    """A reply, a tool call or a nudge that names no owner belongs to whoever it concerns."""
    named = bool([True for event in events if event.owner])  # twice as fast as a generator
    if not events or not (named or any(agent.sessions.values())):
        return EventsByOwner({DEFAULT_OWNER: events} if events else {}, agent.sessions)
    groups = _settle_speakers(agent, events)
    by_owner: dict[str, list[Event]] = defaultdict(list)
    sessions = dict(agent.sessions)
    for event in events:
        by_owner[_owner_of(event, sessions, agent.addressees)].append(event)
    return EventsByOwner(by_owner, dict(list(sessions.items())[-_SESSIONS_KEPT:]), groups)


def remember(agent: Agent, batch: EventsByOwner) -> None:
    agent.sessions = batch.sessions
    if batch.groups:
        groups = (agent.groups | batch.groups).items()
        agent.groups = {name: people for name, people in groups if name in batch.sessions}


def note_speaker(view: SubjectView, turns: Sequence[Event]) -> None:
    agent, subject = view.agent, view.subject
    if turns and agent.first_owner is None:
        agent.first_owner = subject.owner
    elif turns and agent.first_owner != subject.owner:
        agent.many_owners = True
    if subject.owner:
        newest_first = [*(turn.session for turn in reversed(turns)), *subject.conversations]
        distinct = filter(None, dict.fromkeys(newest_first))
        subject.conversations = list(distinct)[:_CONVERSATIONS_KEPT]
    elif not any(agent.sessions.values()):
        spoken_in = [turn.session for turn in turns if turn.kind is Kind.OWNER]
        sessions = agent.sessions | dict.fromkeys(spoken_in, DEFAULT_OWNER)
        agent.sessions = dict(list(sessions.items())[-_UNNAMED_SESSIONS_KEPT:])


def _settle_speakers(agent: Agent, events: Sequence[Event]) -> dict[str, list[str]]:
    """Gives what names nobody in its conversation to the last speaker. Returns changed groups.

    Chat exports put the bot's own id on its replies. A group is a conversation in which more than
    one person has spoken, and a speaker with no name counts as another person.
    """
    speakers, known = dict(agent.sessions), dict(agent.groups)
    groups: dict[str, list[str]] = {}
    for event in events:
        session = event.session
        if not session:
            continue
        if event.kind not in OWNER_TURNS:
            if event.owner and event.owner not in known.get(session, ()):
                event.owner = speakers.get(session) or event.owner
        elif event.kind is Kind.OWNER:
            last = speakers.get(session)
            if last is not None and last != event.owner:
                people = sorted({*known.get(session, ()), last, event.owner})
                known[session] = groups[session] = people[:_PEOPLE_KEPT]
            speakers[session] = event.owner
    return groups


def _owner_of(event: Event, sessions: dict[str, str], addressees: Mapping[str, str]) -> str:
    owner = event.owner
    if event.kind not in OWNER_TURNS:
        owner = owner or sessions.get(event.session, DEFAULT_OWNER)
        if event.kind is not Kind.NUDGE:
            return owner
        ours = (addressees[found] for found in nudge_ids(event.text) if found in addressees)
        owner = next(ours, owner)
    sessions.pop(event.session, None)
    sessions[event.session] = owner
    return owner

"""Who speaks in which conversation, where events name their owners."""

from collections.abc import Sequence

from triggers.domain.events import OWNER_TURNS, Event, Kind
from triggers.state import Agent, Subject

_ROOMS_KEPT = 500
_CONVERSATIONS_KEPT = 5


def settle_owners(agent: Agent, events: Sequence[Event]) -> list[str]:
    """Gives everything in a private conversation to the person in it, and returns new rooms.

    Chat exports put the bot's own id on its replies. A room is a conversation in which more than
    one person has spoken.
    """
    if not any(event.owner for event in events):
        return []
    speakers, known = dict(agent.sessions), set(agent.rooms)
    rooms = []
    for event in events:
        session = event.session
        if not session or session in known or not event.owner:
            continue
        if event.kind not in OWNER_TURNS:
            event.owner = speakers.get(session) or event.owner
        elif event.kind is Kind.OWNER:
            if speakers.get(session) not in (None, "", event.owner):
                known.add(session)
                rooms.append(session)
            speakers[session] = event.owner
    return rooms


def note_rooms(agent: Agent, rooms: Sequence[str]) -> None:
    agent.rooms = [*agent.rooms, *rooms][-_ROOMS_KEPT:]


def note_conversations(agent: Agent, subject: Subject, turns: Sequence[Event]) -> None:
    """Keeps the owner's latest private conversations, for when their very latest is a room."""
    if subject.owner:
        rooms = set(agent.rooms)
        newest_first = [*(turn.session for turn in reversed(turns)), *subject.conversations]
        private = (name for name in dict.fromkeys(newest_first) if name and name not in rooms)
        subject.conversations = list(private)[:_CONVERSATIONS_KEPT]

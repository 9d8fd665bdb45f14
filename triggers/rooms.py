"""Who speaks in which conversation, where events name their owners."""

from collections.abc import Sequence

from triggers.domain.events import OWNER_TURNS, Event, Kind
from triggers.state import Agent, Subject

_ROOMS_KEPT = 200
_PEOPLE_KEPT = 50
_CONVERSATIONS_KEPT = 5


def settle_owners(agent: Agent, events: Sequence[Event]) -> dict[str, list[str]]:
    """Gives what names nobody in its conversation to the last speaker. Returns changed rooms.

    Chat exports put the bot's own id on its replies. A room is a conversation in which more than
    one person has spoken.
    """
    if not any(event.owner for event in events):
        return {}
    speakers, known = dict(agent.sessions), dict(agent.rooms)
    rooms: dict[str, list[str]] = {}
    for event in events:
        session = event.session
        if not session or not event.owner:
            continue
        if event.kind not in OWNER_TURNS:
            if event.owner not in known.get(session, ()):
                event.owner = speakers.get(session) or event.owner
        elif event.kind is Kind.OWNER:
            last = speakers.get(session)
            if last and last != event.owner:
                people = known.get(session, ())
                known[session] = rooms[session] = sorted({*people, last, event.owner})[
                    :_PEOPLE_KEPT
                ]
            speakers[session] = event.owner
    return rooms


def note_rooms(agent: Agent, rooms: dict[str, list[str]]) -> None:
    if rooms:
        agent.rooms = dict(list((agent.rooms | rooms).items())[-_ROOMS_KEPT:])


def note_conversations(subject: Subject, turns: Sequence[Event]) -> None:
    if subject.owner:
        newest_first = [*(turn.session for turn in reversed(turns)), *subject.conversations]
        subject.conversations = list(filter(None, dict.fromkeys(newest_first)))[
            :_CONVERSATIONS_KEPT
        ]

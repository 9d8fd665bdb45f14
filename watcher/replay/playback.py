"""A reader that plays a recording, and a channel that only echoes, in place of the agent."""

from bisect import bisect_right
from collections import deque
from collections.abc import Hashable

from msgspec.structs import replace

from triggers.domain.beliefs import SHARED, BeliefFile, Entry
from triggers.domain.delivery import Answer, Message, Receipt
from triggers.domain.events import Event, Kind, marker
from triggers.domain.readings import Reading
from watcher.replay.past import Snapshot
from watcher.replay.recording import Recording

_UNKNOWN = "(not known)"


class Playback:
    """Each nudge arrives, is answered, and changes nothing. It plays once, so needs no cursor."""

    def __init__(self, recording: Recording) -> None:
        self.now = float("-inf")
        self.events = recording.events
        versions = [(owner, s) for owner, each in recording.beliefs.items() for s in each]
        self._versions = deque(sorted(versions, key=lambda version: version[1].at))
        start = self._versions[0][1].at
        if SHARED not in recording.beliefs:
            starts = {owner: each[0].at for owner, each in recording.beliefs.items()}
            self.events = [e for e in self.events if e.at >= starts.get(e.owner, start)]
        elif self.events and self.events[0].at < start:  # scores can be judged without beliefs
            file = BeliefFile(_UNKNOWN, (Entry(_UNKNOWN),), self.events[0].at)
            self._versions.appendleft((SHARED, Snapshot(file.modified_at, (file,), "")))
        self._times = [event.at for event in self.events]
        self._played = 0
        self._logs_replies = any(event.kind is Kind.REPLY for event in self.events)
        self._echoes: list[Event] = []

    @property
    def next_version(self) -> Snapshot | None:
        return self._versions[0][1] if self._versions else None

    def stamp(self) -> Hashable:
        return None

    def read(self, cursor: bytes | None) -> Reading:
        end = bisect_right(self._times, self.now)
        events = [*self._echoes, *self.events[self._played : end]]
        self._played, self._echoes = end, []
        beliefs = {}
        while self._versions and self._versions[0][1].at <= self.now:
            owner, snapshot = self._versions.popleft()
            beliefs[owner] = tuple(
                replace(file, modified_at=snapshot.at, dated_by="replay") for file in snapshot.files
            )
        return Reading(b"", events, beliefs or None)

    def send(self, message: Message) -> Receipt:
        turn = Event(self.now, Kind.NUDGE, marker(message.id), message.session, message.owner)
        self._echoes.append(turn)
        if self._logs_replies:
            self._echoes.append(replace(turn, kind=Kind.REPLY, text=""))
        return Receipt(Answer.ACCEPTED)

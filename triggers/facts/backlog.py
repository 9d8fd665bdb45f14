"""Chooses the owner turns that are examined for facts, however long the log is."""

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from triggers.domain.events import Event, Kind
from triggers.text.sampling import sample

NEWEST = 2500  # of all owners together, like the next
OLDER = 500
_OLDER_PER_BATCH = 48
_CUES = ("I ", "I'", "my ", "My ", "emember", "我", "私")


class Backlog:
    """The newest turns, and a sample of the rest. It lives in memory, for one catch-up."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.sampled = False
        self._newest: list[Event] = []
        self._older: list[Event] = []
        self.add(events)

    def add(self, events: Iterable[Event]) -> None:
        said = Kind.OWNER
        turns = self._newest + [event for event in events if event.kind is said and event.text]
        if len(turns) > NEWEST:
            turns.sort(key=attrgetter("at"))
            room = max(OLDER - len(self._older), _OLDER_PER_BATCH)
            self._older += self._sample(turns[:-NEWEST], room)
            if len(self._older) > 2 * OLDER:
                self._older = self._sample(self._older, OLDER)
        self._newest = turns[-NEWEST:]

    def by_owner(self, later: Iterable[Event]) -> tuple[dict[str, list[Event]], bool]:
        """With `later` added, and whether any turn was left out. It changes nothing here."""
        whole = Backlog()
        whole.sampled, whole._newest, whole._older = self.sampled, self._newest, [*self._older]
        whole.add(later)
        found = defaultdict(list)
        for turn in (*whole._sample(whole._older, OLDER), *whole._newest):
            found[turn.owner].append(turn)
        return found, whole.sampled

    @property
    def owners(self) -> set[str]:
        return {turn.owner for turn in (*self._older, *self._newest)}

    def _sample(self, turns: list[Event], size: int) -> list[Event]:
        self.sampled |= len(turns) > size
        return [turns[place] for place in sample([turn.text for turn in turns], _CUES, size)]

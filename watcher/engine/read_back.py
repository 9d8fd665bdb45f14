"""Reads a log again from its start, for the owner turns that are to be examined for facts."""

from collections.abc import Callable

from triggers.domain.readings import Reading
from triggers.facts.backlog import Backlog
from watcher.store.rows import owner_key


def read_back(read: Callable[[bytes | None], Reading]) -> Backlog | None:
    """None if a source cannot be read now."""
    backlog, cursor, more = Backlog(), None, True
    while more:
        reading = read(cursor)
        if reading.blind:
            return None
        for event in reading.events:
            event.owner = owner_key(event.owner)
        backlog.add(reading.events)
        cursor, more = reading.cursor, reading.more
    return backlog

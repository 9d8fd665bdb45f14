"""Squares events' own times with when they arrived: a logger may be in another time zone."""

import math
from collections.abc import Sequence

from triggers.domain.events import Event
from triggers.domain.settings import HOUR, MINUTE

_ZONE_STEP = 15 * MINUTE
_ZONES_APART = 26 * HOUR
_SKEW = 5 * MINUTE  # a clock that runs this little ahead is not in the next zone
_APART = 0.001  # a turn is known by its time, so no two may be given the same


def bring_to_the_present(events: Sequence[Event], since: float | None, now: float) -> None:
    """Dates what lies ahead back to when it was written. `events` arrived after `since`."""
    ahead = [event.at - now for event in events if event.at > now]
    if not ahead:
        return
    lead = max((lead for lead in ahead if lead <= _ZONES_APART), default=0.0)
    zone = max(math.ceil((lead - _SKEW) / _ZONE_STEP) * _ZONE_STEP, lead)
    earliest = now - _ZONE_STEP / 3 if since is None else since - 1  # stamps may be whole seconds
    shift = zone if now + lead - zone >= earliest else lead
    limit = None
    for event in reversed(events):
        if event.at > now:
            event.at = min(event.at - shift, now if limit is None else limit)
        elif limit is not None and event.at > limit:  # it keeps its place before the next one
            event.at = limit
        else:
            continue
        limit = event.at - _APART


def spoken_at(at: float, since: float | None, now: float) -> float:
    """When silence starts: a line that we saw arrive is new, whatever hour it gives."""
    return now if since is not None and now - _ZONES_APART <= at < since - 1 else at

"""When a subject next needs a step, because a check or a hold could then decide differently.

The daemon steps on every new event, so it needs only the time. Replay needs the rest, to pass the
events in between as one batch.
"""

from collections.abc import Sequence

import msgspec

from triggers.domain.events import Kind

ANY_EVENT = frozenset(Kind)


class Due(msgspec.Struct, frozen=True, gc=False):
    """Whichever comes first."""

    at: float | None = None
    silent_at: float | None = None  # like `at`, but an owner turn before then puts it off
    turn: int | None = None  # when the owner's turns reach this total
    on: frozenset[Kind] = frozenset()  # at the next event of one of these kinds

    @property
    def time(self) -> float | None:
        return min(filter(None, (self.at, self.silent_at)), default=None)


def earliest(dues: Sequence[Due], now: float, turns: int) -> Due:
    """Of those that still lie ahead."""
    return Due(
        min((d.at for d in dues if d.at and d.at > now), default=None),
        min((d.silent_at for d in dues if d.silent_at and d.silent_at > now), default=None),
        min((d.turn for d in dues if d.turn and d.turn > turns), default=None),
        frozenset(kind for due in dues for kind in due.on),
    )

"""Notices a log in which we understand the agent's replies, and no longer what it replies to.

Such an agent would look as if its owner had gone quiet, which is the worst way to be blind.
"""

import msgspec

from triggers.domain.events import INCOMING, Kind
from triggers.domain.readings import Reading
from triggers.domain.settings import HOUR

_ENOUGH = 10
_LONGER_THAN_A_RUN = 6 * HOUR


class UnparsedTurns(msgspec.Struct, omit_defaults=True):
    """What has come since the last incoming turn that was understood."""

    replies: int = 0
    skipped: int = 0
    first_at: float = 0.0
    last_at: float = 0.0

    @property
    def is_deaf(self) -> bool:
        enough = min(self.replies, self.skipped) >= _ENOUGH and 2 * self.skipped >= self.replies
        return enough and self.last_at - self.first_at > _LONGER_THAN_A_RUN


def after(before: UnparsedTurns | None, reading: Reading) -> UnparsedTurns | None:
    """None while no record has been skipped, as is usual."""
    if before is None and not reading.skipped:
        return None
    times = []
    for event in reversed(reading.events):
        if event.kind in INCOMING:
            before = None
            break
        if event.kind is Kind.REPLY:
            times.append(event.at)
    run = before or UnparsedTurns()
    run.replies, run.skipped = run.replies + len(times), run.skipped + reading.skipped
    if times:
        run.first_at, run.last_at = run.first_at or times[-1], times[0]
    return run if run.skipped else None

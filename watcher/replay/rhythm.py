"""Reads how long an agent usually takes to save, and tells that from its freezes."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import quantiles

import msgspec

from triggers.domain.beliefs import SHARED
from triggers.domain.settings import DAY, HOUR
from triggers.facts.entries import entry_key
from triggers.facts.state import FactStatus
from watcher.replay.recording import Recording
from watcher.replay.simulation import Fired, Replayed

_SITTING = HOUR  # changes closer than this are one

Times = Mapping[str, Sequence[float]]  # by owner


class Gap(msgspec.Struct, frozen=True):
    owner: str
    start: float
    end: float
    turns: int = 0  # of the owner who said most

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def holds(self, nudge: Fired) -> bool:
        return self.start < nudge.at < self.end and self.owner in (SHARED, nudge.owner)


class Spread(msgspec.Struct, frozen=True):
    median: float
    usual: float  # the longest that is no outlier
    longest: float


def spread(values: Sequence[float]) -> Spread:
    """Only the shorter half sets the limit, so that even many freezes do not pass for rhythm."""
    low, middle, _ = quantiles(values, n=4, method="inclusive")
    limit = min(3 * middle, 6 * low)
    return Spread(middle, max(value for value in values if value <= limit), max(values))


def speakers(owner: str, turns: Times) -> list[Sequence[float]]:
    return list(turns.values()) if owner == SHARED else [turns.get(owner, ())]


def between_changes(changes: Times, turns: Times) -> list[Gap]:
    gaps = []
    for owner, times in changes.items():
        said_at = speakers(owner, turns)
        start = times[0]
        for previous, end in pairwise(times):
            # A long run of close changes still shows a rhythm, so it counts once a day.
            if end - previous >= _SITTING or end - start >= DAY:
                said = (bisect_right(t, end) - bisect_right(t, previous) for t in said_at)
                gaps.append(Gap(owner, previous, end, max(said, default=0)))
                start = end
    return gaps


def until_saved(recording: Recording, replayed: Replayed) -> list[Gap]:
    """For each version that saved facts, the wait of the oldest. A catch-up counts only once."""
    gaps = []
    for owner, facts in replayed.facts.items():
        snapshots = recording.beliefs.get(owner) or recording.beliefs.get(SHARED, [])
        written = {
            entry_key(entry): snapshot.at
            for snapshot in reversed(snapshots)
            for file in snapshot.files
            for entry in file.entries
        }
        oldest: dict[float, float] = {}
        for fact in facts:
            at = written.get(fact.holder, 0) if fact.status is FactStatus.HELD else 0
            if at >= fact.at and at > snapshots[0].at:
                oldest[at] = min(fact.at, oldest.get(at, fact.at))
        gaps += [Gap(owner, start, end) for end, start in oldest.items()]
    return gaps

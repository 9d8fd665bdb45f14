"""Turns what a step says is next due into a time, given the recorded events still to come."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from triggers.domain.beliefs import Entry
from triggers.domain.events import CONTEXT_ENDS, OWNER_TURNS, Event, Kind
from triggers.due import Due
from triggers.instructions.intake import take_entries
from triggers.quality import QualityState, take_scores
from triggers.settings.rules import Rules


class Schedule:
    """For one owner. The events between two steps decide nothing, and go as one batch."""

    def __init__(
        self,
        events: Sequence[Event],
        rules: Rules,
        facts_from: float,
        entries: Iterable[Entry] = (),
    ) -> None:
        self.first = events[0].at if events else None
        self._by_kind: dict[Kind, list[float]] = defaultdict(list)
        for event in events:
            self._by_kind[event.kind].append(event.at)
        self._turns = turns = [event.at for event in events if event.kind in OWNER_TURNS]
        self._settle = settle = rules.nudge.settle
        gaps = zip(turns, [*turns[1:], float("inf")], strict=False)
        self._silences = [at + settle for at, following in gaps if following > at + settle]
        # Any turn may hold a fact. A nudge about it waits for silence, so they are examined then.
        self._examined = [at for at in self._silences if at >= facts_from and rules.facts.enabled]
        self._examined += [e.at for e in events if e.kind in CONTEXT_ENDS and self._examined]
        self._examined.sort()
        # Any score may decide a drop. Running that check ahead is cheaper than a step for each.
        ahead = QualityState()
        take_entries(ahead.instructions, entries, 0, 0)
        self._drops = sorted(drop.at for drop in take_scores(ahead, events, rules.quality))

    def next_step(self, due: Due, now: float) -> float | None:
        times = [due.at, self._silence(due.silent_at, now), _next(self._drops, now)]
        times.append(_next(self._examined, now))
        times += [_next(self._by_kind[kind], now) for kind in due.on]
        if due.turn and due.turn <= len(self._turns):
            times.append(self._turns[due.turn - 1])
        return min((at for at in times if at is not None and at > now), default=None)

    def _silence(self, ends: float | None, now: float) -> float | None:
        """A wait for silence that the next turn will break runs on to the next real silence."""
        turn = _next(self._turns, now)
        if ends is None or turn is None or turn > ends:
            return ends
        return self._silences[bisect_left(self._silences, turn + self._settle)]


def _next(times: Sequence[float], now: float) -> float | None:
    place = bisect_right(times, now)
    return times[place] if place < len(times) else None

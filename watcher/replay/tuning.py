"""Reads an agent's own rhythm, and proposes idle thresholds that leave it alone."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from statistics import median, quantiles

import msgspec
from msgspec.structs import replace

from triggers.clock import counted
from triggers.domain.beliefs import SHARED
from triggers.domain.events import OWNER_TURNS
from triggers.domain.settings import DAY, HOUR, Duration
from triggers.judge.idle import stale_at
from triggers.settings.rules import IdleRule
from triggers.state.messages import IDLE
from watcher.config import AgentConfig
from watcher.replay.recording import Recording
from watcher.replay.simulation import Replayed, replay

MONTH = 30 * DAY

_LEAST_GAPS = 6
_SITTING = HOUR  # changes closer than this are one
_MARGIN = 1.2
_SCALES = (0.25, 0.5, 1.0, 2.0, 4.0)
_LEAST_TURNS = 3
_ROUND_HOURS = (1, 2, 3, 4, 6, 8, 12, 18, 24, 36)

Times = Mapping[str, Sequence[float]]  # by owner


class Spread(msgspec.Struct, frozen=True):
    median: float
    usual: float  # the longest that is no outlier
    longest: float


class Option(msgspec.Struct, frozen=True):
    label: str  # "current", "suggested", or empty
    rule: IdleRule
    delay: float | None  # from a freeze's start to `stale`, at this owner's pace; the median
    per_month: float
    needless_per_month: float  # those in a gap of usual length, which the agent ended itself


class Suggestion(msgspec.Struct, frozen=True):
    gaps: int
    too_little: str = ""
    seconds: Spread | None = None
    turns: Spread | None = None
    rule: IdleRule | None = None
    options: list[Option] = []


class _Gap(msgspec.Struct, frozen=True):
    owner: str
    start: float
    end: float
    turns: int  # of the owner who said most


def months_of(recording: Recording, since: float | None = None) -> float:
    """The length of the recorded activity. Silence after its end would dilute a rate."""
    times = [event.at for event in (*recording.events[:1], *recording.events[-1:])]
    times += [each[i].at for each in recording.beliefs.values() for i in (0, -1)]
    start = min(times, default=0.0)
    return max(max(times, default=0.0) - max(start, since or start), DAY) / MONTH


def suggest(
    agent: AgentConfig,
    recording: Recording,
    current: Replayed,
    until: float,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Suggestion:
    turns: dict[str, list[float]] = defaultdict(list)
    for event in recording.events:
        if event.kind in OWNER_TURNS:
            turns[event.owner].append(event.at)
    gaps = _gaps(current.changes, turns)
    if len(gaps) < _LEAST_GAPS:
        return Suggestion(
            len(gaps),
            f"There is too little history to suggest thresholds: {counted(len(gaps), 'gap')} "
            f"between meaningful changes, where at least {_LEAST_GAPS} are needed.",
        )
    seconds = _spread([gap.end - gap.start for gap in gaps])
    said = _spread([gap.turns for gap in gaps])
    # An absence is long, but has no more turns than usual, so a nudge in it is needless too.
    usual = [g for g in gaps if g.end - g.start <= seconds.usual or g.turns <= said.usual]
    months, in_force = months_of(recording, recording.start), agent.settings.idle
    proposed = _rule(seconds.usual, said.usual, in_force)
    scaled = (_rule(seconds.usual * scale, said.usual * scale, in_force) for scale in _SCALES)
    labels = dict.fromkeys(scaled, "") | {in_force: "current", proposed: "suggested"}
    options = []
    for rule, label in labels.items():
        tuned = replace(agent, settings=replace(agent.settings, idle=rule))
        played = current if rule == in_force else replay(tuned, recording, until)
        idle = [nudge for nudge in played.nudges if nudge.reasons[0] == IDLE]
        needless = sum(
            any(g.start < nudge.at < g.end and g.owner in (SHARED, nudge.owner) for g in usual)
            for nudge in idle
        )
        delay = _delay(gaps, turns, rule)
        options.append(Option(label, rule, delay, len(idle) / months, needless / months))
        on_progress(len(options) / len(labels))
    options.sort(key=lambda option: (option.delay or math.inf, option.rule.after))
    return Suggestion(len(gaps), "", seconds, said, proposed, options)


def _speakers(owner: str, turns: Times) -> list[Sequence[float]]:
    return list(turns.values()) if owner == SHARED else [turns.get(owner, ())]


def _gaps(changes: Times, turns: Times) -> list[_Gap]:
    gaps = []
    for owner, times in changes.items():
        speakers = _speakers(owner, turns)
        start = times[0]
        for previous, end in pairwise(times):
            # A long run of close changes still shows a rhythm, so it counts once a day.
            if end - previous >= _SITTING or end - start >= DAY:
                said = (bisect_right(t, end) - bisect_right(t, previous) for t in speakers)
                gaps.append(_Gap(owner, previous, end, max(said, default=0)))
                start = end
    return gaps


def _spread(values: Sequence[float]) -> Spread:
    """Freezes are in the history too. Tukey's outer fence keeps them from passing for rhythm."""
    low, middle, high = quantiles(values, n=4, method="inclusive")
    fence = max(high + 3 * (high - low), 2 * high)
    if middle:  # where a quarter of the gaps are freezes, the fence moves out with them
        fence = min(fence, 6 * middle)
    return Spread(middle, max(value for value in values if value <= fence), max(values))


def _rule(seconds: float, turns: float, in_force: IdleRule) -> IdleRule:
    hours = seconds * _MARGIN / HOUR
    after = next((h for h in _ROUND_HOURS if h >= hours), math.ceil(hours / 24) * 24) * HOUR
    min_turns = _round_up(max(turns * _MARGIN, _LEAST_TURNS))
    return IdleRule(
        after=Duration(after),
        min_turns=min_turns,
        max_turns=max(in_force.max_turns, _round_up(5 * min_turns)),
        # A short `after` must not turn a weekend away into a freeze.
        max_age=Duration(in_force.longest) if in_force.longest > 5 * after else None,
    )


def _round_up(value: float) -> int:
    step: int = 1 if value <= 10 else 5 * 10 ** max(0, int(math.log10(value)) - 2)
    return math.ceil(value / step) * step


def _delay(gaps: Sequence[_Gap], turns: Times, rule: IdleRule) -> float | None:
    """Supposes that each change was the last, and lets the recorded turns go on."""
    delays = []
    for gap in gaps:
        moments = []
        for times in _speakers(gap.owner, turns):
            before = bisect_right(times, gap.start)
            for count in (1, rule.min_turns, rule.max_turns):
                at = stale_at(gap.start, count, rule)
                if at is not None and before + count <= len(times):
                    moments.append(max(at, times[before + count - 1]) if count else at)
        if moments:
            delays.append(min(moments) - gap.start)
    return median(delays) if delays else None

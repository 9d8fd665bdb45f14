"""The geometry of the charts. Widths are percentages, so that text keeps its size on a phone."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta, tzinfo
from itertools import accumulate, pairwise
from typing import NamedTuple

from triggers.beliefs.tracking import ChangeKind
from triggers.clock import counted, local_time, span
from triggers.domain.settings import DAY, HOUR
from triggers.effects import Transition
from triggers.facts.state import Count
from triggers.judge.idle import stale_at
from triggers.judge.quality import open_drops
from triggers.quality.state import Comparison, curves
from triggers.quality.state import title as title_of
from triggers.state.messages import IDLE, AnyMessage, Nudge
from triggers.state.view import SubjectView
from watcher.store.history import Version
from watcher.web.dashboard.fact_list import FactRow
from watcher.web.dashboard.rendering import share, when

_USUAL_DAYS, _MOST_DAYS = 30, 3650
_MOST_BARS = 75
_BAR_HOURS = (1, 3, 24, 72, 168, 720, 2160)
_TICK_DAYS = (1, 2, 4, 7, 14, 30, 61, 183, 365, 730)
_MOST_TICKS = 6
_CLOCK_RESETS = (ChangeKind.FIRST, ChangeKind.MEANINGFUL)


class Past(NamedTuple):
    turns: dict[int, int]  # by hour
    versions: Sequence[Version]
    transitions: Sequence[Transition]
    nudges: Sequence[AnyMessage]
    facts: Sequence[FactRow]


class ChartMark(NamedTuple):
    x: float
    kind: str = ""
    title: str = ""
    width: float = 0.0
    height: float = 0.0  # as a share of its lane
    label: str = ""


class Timeline(NamedTuple):
    summary: str
    bar_unit: str
    ticks: list[ChartMark]
    freezes: list[ChartMark]
    bars: list[ChartMark]
    changes: list[ChartMark]
    nudges: list[ChartMark]
    states: list[ChartMark]
    coverage: list[ChartMark]
    facts: list[ChartMark]


class Curve(NamedTuple):
    title: str
    points: list[ChartMark]
    compared: list[ChartMark]
    top: float
    comparison: Comparison | None
    fired: bool


class _Axis(NamedTuple):
    start: float
    end: float
    zone: tzinfo | None

    def x(self, at: float) -> float:
        return min(max(100 * (at - self.start) / (self.end - self.start), 0), 100)

    def mark(self, start: float, end: float, kind: str, title: str) -> ChartMark:
        return ChartMark(self.x(start), kind, title, self.x(end) - self.x(start))


class _Freeze(NamedTuple):
    start: float
    end: float
    turns: int


def timeline(view: SubjectView, past: Past, days: int | None) -> Timeline:
    axis = _axis(view, past, days)
    freezes = [freeze for freeze in _freezes(view, past) if freeze.end > axis.start]
    hours = next(h for h in _BAR_HOURS if (axis.end - axis.start) / HOUR / h <= _MOST_BARS)
    versions = [v for v in past.versions if v.at >= axis.start and v.kind != ChangeKind.SNAPSHOT]
    nudges = [nudge for nudge in past.nudges if nudge.created_at >= axis.start]
    turns = sum(count for hour, count in past.turns.items() if (hour + 1) * HOUR > axis.start)
    changes = sum(version.kind is ChangeKind.MEANINGFUL for version in versions)
    longest = max((freeze.end - freeze.start for freeze in freezes), default=0)
    unread = view.blind and view.agent.last_event_at is None
    said = "The transcript has not been read. " if unread else f"{counted(turns, 'owner turn')}, "
    summary = (
        f"{said}{counted(changes, 'belief change')} and "
        f"{counted(len(nudges), 'nudge')} in {span(axis.end - axis.start)}. "
        + (f"The longest freeze is {span(longest)}." if longest else "No lasting freeze.")
    )
    return Timeline(
        summary,
        "hour" if hours == 1 else "day" if hours == 24 else span(hours * HOUR),
        list(_ticks(axis)),
        [_band(axis, freeze) for freeze in freezes],
        _bars(axis, past.turns, hours, freezes),
        _thinned([_change(axis, version) for version in versions]),
        _thinned([_nudge(axis, nudge) for nudge in nudges]),
        list(_states(axis, past.transitions)),
        list(_coverage(axis, view.subject.facts.history)),
        _thinned([_fact(axis, fact) for fact in reversed(past.facts) if fact.at >= axis.start]),
    )


def quality_curves(view: SubjectView) -> list[Curve]:
    """One for each scenario, and first those that have dropped."""
    state = view.subject.quality
    fired = {drop.found.scenario: drop.found for drop in open_drops(view)}
    compared = ({state.latest.scenario: state.latest} if state.latest else {}) | fired
    found = [
        _curve(title_of(scenario), means, compared.get(scenario), scenario in fired)
        for scenario, means in curves(state).items()
    ]
    return sorted(found, key=lambda curve: not curve.fired)


def _curve(
    name: str, means: Sequence[tuple[int, float, int]], found: Comparison | None, fired: bool
) -> Curve:
    last, top = max(means[-1][0], 2), max(1.0, *(mean for _, mean, _ in means))

    def x(turn: int) -> float:
        return 100 * (turn - 1) / (last - 1)

    points = [
        ChartMark(
            x(turn),
            title=f"Turn {turn}: {mean:.2f}, {counted(n, 'score')}",
            height=mean / top,
            label=f"turn {turn}",
        )
        for turn, mean, n in means
    ]
    windows = [
        ChartMark(x(start), width=max(x(end) - x(start), 0.6))
        for start, end in (found.windows if found else ())
        if end <= last
    ]
    return Curve(name, points, windows, top, found, fired)


def _axis(view: SubjectView, past: Past, days: int | None) -> _Axis:
    """By default a month, or less if less is known, and always back to the last change."""
    now = view.now
    if days:
        return _Axis(now - min(days, _MOST_DAYS) * DAY, now, view.rules.zone)
    firsts = [v.at for v in past.versions[:1]] + [hour * HOUR for hour in list(past.turns)[:1]]
    start = max(min(firsts, default=now), now - _USUAL_DAYS * DAY)
    start = min(start, view.beliefs.changed_at if view.beliefs else now, now - DAY)
    return _Axis(max(start - (now - start) / 40, now - _MOST_DAYS * DAY), now, view.rules.zone)


def _freezes(view: SubjectView, past: Past) -> Iterator[_Freeze]:
    """The gaps between changes in which it stayed idle. Past turns are counted by the hour."""
    beliefs, rule = view.beliefs, view.rules.idle
    if beliefs is None:
        return
    hours, totals = list(past.turns), [0, *accumulate(past.turns.values())]
    times = sorted(v.at for v in past.versions if v.kind in _CLOCK_RESETS)
    gaps = [
        _Freeze(
            start,
            end,
            totals[bisect_left(hours, end // HOUR + 1)]
            - totals[bisect_left(hours, start // HOUR + 1)],
        )
        for start, end in pairwise(times)
    ]
    # A gap that the first nudge ended is normal, and would hide the real freezes.
    # For a gap that began before we first read the agent, the time spent stale is unknown.
    cooldown = view.rules.nudge.cooldown
    idle = [(t.at, cooldown if t.old else 0) for t in past.transitions if IDLE in t.reasons]
    yield from (gap for gap in gaps if any(gap.start < at < gap.end - wait for at, wait in idle))
    present = _Freeze(beliefs.changed_at, view.now, view.subject.activity.turns_since_change)
    since = stale_at(present.start, present.turns, rule)
    if since is not None and since <= view.now:
        yield present


def _band(axis: _Axis, freeze: _Freeze) -> ChartMark:
    length = span(freeze.end - freeze.start)
    title = f"{length} with no change, through {counted(freeze.turns, 'owner turn')}"
    kind = "ongoing" if freeze.end == axis.end else "ended"
    return axis.mark(freeze.start, freeze.end, kind, title)._replace(label=length)


def _bars(
    axis: _Axis, turns: dict[int, int], hours: int, freezes: Sequence[_Freeze]
) -> list[ChartMark]:
    offset = (local_time(axis.end, axis.zone).utcoffset() or timedelta()).total_seconds() // HOUR
    sums: Counter[float] = Counter()
    for hour, count in turns.items():
        if axis.start - HOUR < hour * HOUR <= axis.end:
            sums[(hour - (hour + offset) % hours) * HOUR] += count
    most, bars = max(sums.values(), default=1), []
    for start, count in sums.items():
        end = start + hours * HOUR
        frozen = any(freeze.start <= start < freeze.end for freeze in freezes)
        title = f"{counted(count, 'owner turn')} from {when(start, axis.zone)}"
        bar = axis.mark(start, end, "frozen" if frozen else "", title)
        bars.append(bar._replace(height=max(count / most, 0.04), width=max(bar.width * 0.8, 0.2)))
    return bars


def _change(axis: _Axis, version: Version) -> ChartMark:
    counts = f" +{len(version.diff.added)} −{len(version.diff.removed)}" if version.diff else ""
    title = f"{when(version.at, axis.zone)}: {version.kind}{counts}"
    return ChartMark(axis.x(version.at), version.kind, title, label=str(version.id))


def _nudge(axis: _Axis, nudge: AnyMessage) -> ChartMark:
    outcome = nudge.outcome if isinstance(nudge, Nudge) else "reminder"
    title = f"{when(nudge.created_at, axis.zone)}: {nudge.reason}, {outcome}"
    return ChartMark(axis.x(nudge.created_at), outcome, title)


def _fact(axis: _Axis, fact: FactRow) -> ChartMark:
    title = f"{when(fact.at, axis.zone)}, now {fact.status}: {fact.text}"
    return ChartMark(axis.x(fact.at), fact.status, title)


def _coverage(axis: _Axis, history: Sequence[Count]) -> Iterator[ChartMark]:
    for count, end in zip(history, [*(each.at for each in history[1:]), axis.end], strict=False):
        if count.judged and end > axis.start:
            part, since = count.held / count.judged, when(count.at, axis.zone)
            title = f"{count.held} of {counted(count.judged, 'fact')} held from {since}"
            yield axis.mark(count.at, end, "", title)._replace(height=part, label=share(part))


def _thinned(marks: Sequence[ChartMark]) -> list[ChartMark]:
    """Those that would be drawn on top of each other become the newest, with their number."""
    piles: dict[tuple[int, str], list[ChartMark]] = {}
    for mark in marks:
        piles.setdefault((round(mark.x * 2), mark.kind), []).append(mark)
    return [
        last._replace(title=f"{last.title} (and {len(rest)} more)") if rest else last
        for *rest, last in piles.values()
    ]


def _states(axis: _Axis, transitions: Sequence[Transition]) -> Iterator[ChartMark]:
    flips = [t for i, t in enumerate(transitions) if not i or t.new != transitions[i - 1].new]
    for flip, end in zip(flips, [*(flip.at for flip in flips[1:]), axis.end], strict=False):
        if end > axis.start:
            yield axis.mark(flip.at, end, flip.new, f"{flip.new} from {when(flip.at, axis.zone)}")


def _ticks(axis: _Axis) -> Iterator[ChartMark]:
    step = next(d for d in _TICK_DAYS if (axis.end - axis.start) / DAY / d <= _MOST_TICKS)
    midnight = local_time(axis.end, axis.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    while midnight.timestamp() > axis.start:
        if 4 < (x := axis.x(midnight.timestamp())) < 96:
            label = f"{midnight:%b %Y}" if step > 31 else f"{midnight.day} {midnight:%b}"
            yield ChartMark(x, label=label)
        midnight -= timedelta(days=step)

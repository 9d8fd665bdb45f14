"""Proposes thresholds that fit an agent's rhythm, if they do better than the present ones."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import median

import msgspec
from msgspec.structs import replace

from triggers.clock import counted
from triggers.domain.events import OWNER_TURNS
from triggers.domain.settings import DAY, HOUR, Duration
from triggers.judge.idle import stale_at
from triggers.settings.rules import IdleRule, Rules
from triggers.state.messages import IDLE, MISSING_FACTS
from watcher.config import AgentConfig
from watcher.replay import rhythm
from watcher.replay.recording import Recording
from watcher.replay.rhythm import Gap, Spread, Times
from watcher.replay.simulation import Fired, Replayed, replay

MONTH = 30 * DAY

_LEAST_GAPS = 6
_MARGIN = 1.2
_SURE_FREEZE = 2  # times the longest usual gap
_WORTH_A_DELAY = 1.0  # needless nudges a month
_SOONER = 0.8
_SCALES = (0.25, 0.5, 1.0, 2.0, 4.0)
_LEAST_TURNS = 3
_LEAST_TO_SAVE = 6 * HOUR
_ROUND_HOURS = (1, 2, 3, 4, 6, 8, 12, 18, 24, 36)


class Thresholds(msgspec.Struct, frozen=True):
    idle: IdleRule
    facts_after: Duration


class Option(msgspec.Struct, frozen=True):
    label: str  # "current", "suggested", or empty
    thresholds: Thresholds
    delay: float | None  # from a freeze's start to `stale`, at this owner's pace; the median
    per_month: float
    needless_per_month: float  # those in a gap of usual length, which the agent ended itself
    caught: int  # of the freezes
    outside_freezes: int  # nudges


class Suggestion(msgspec.Struct, frozen=True):
    gaps: int
    too_little: str = ""
    of_facts: bool = False  # the gaps run from a fact to its saving, and `facts.after` is tuned
    seconds: Spread | None = None
    turns: Spread | None = None
    freezes: int = 0
    thresholds: Thresholds | None = None
    no_better: str = ""  # why there are none
    options: list[Option] = []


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
    waits = rhythm.until_saved(recording, current)
    of_facts = len(waits) >= _LEAST_GAPS
    gaps = waits if of_facts else rhythm.between_changes(current.changes, turns)
    if len(gaps) < _LEAST_GAPS:
        return Suggestion(
            len(gaps),
            f"There is too little history to suggest thresholds: {counted(len(gaps), 'gap')} "
            f"between meaningful changes, where at least {_LEAST_GAPS} are needed.",
        )
    seconds = rhythm.spread([gap.seconds for gap in gaps])
    said = None if of_facts else rhythm.spread([gap.turns for gap in gaps])

    def within(gap: Gap, times: float) -> bool:
        # An absence is long, but has no more turns than usual, so a nudge in it is needless too.
        few_turns = said is not None and gap.turns <= times * said.usual
        return gap.seconds <= times * seconds.usual or few_turns

    usual = [gap for gap in gaps if within(gap, 1)]
    freezes = [gap for gap in gaps if not within(gap, _SURE_FREEZE)]
    freezes += _never_made_up(current, gaps)
    months, rules = months_of(recording, recording.start), agent.settings
    in_force = Thresholds(rules.idle, rules.facts.after)
    fitted = {scale: _fitted(in_force, seconds, said, scale) for scale in _SCALES}
    tried, options = dict.fromkeys([in_force, *fitted.values()]), {}
    for each in tried:
        tuned = replace(agent, settings=_with(rules, each))
        nudges = _to_save(current if each == in_force else replay(tuned, recording, until))
        options[each] = Option(
            "current" if each == in_force else "",
            each,
            each.facts_after if of_facts else _delay(gaps, turns, each.idle),
            len(nudges) / months,
            sum(any(gap.holds(nudge) for gap in usual) for nudge in nudges) / months,
            sum(any(map(gap.holds, nudges)) for gap in freezes),
            sum(not any(gap.holds(nudge) for gap in freezes) for nudge in nudges),
        )
        on_progress(len(options) / len(tried))
    # Where facts are measured, a shorter idle rule finds nothing sooner.
    proposed, may_hasten = fitted[1.0], of_facts or not current.facts
    no_better = _why_no_better(options[proposed], options[in_force], may_hasten)
    if not no_better:
        options[proposed] = replace(options[proposed], label="suggested")
    return Suggestion(
        len(gaps),
        "",
        of_facts,
        seconds,
        said,
        len(freezes),
        None if no_better else proposed,
        no_better and f"Keep the present settings. Those that fit its rhythm {no_better}.",
        sorted(options.values(), key=lambda o: (o.delay or math.inf, o.thresholds.idle.after)),
    )


def _why_no_better(new: Option, old: Option, may_hasten: bool) -> str:
    if new.caught < old.caught:
        return "would miss a freeze"
    if new.outside_freezes > old.outside_freezes or new.needless_per_month > old.needless_per_month:
        return "would nudge more often where there is no plain freeze"
    new_delay, old_delay = new.delay or math.inf, old.delay or math.inf
    spared = old.needless_per_month - new.needless_per_month
    if spared >= _WORTH_A_DELAY or (spared and new_delay <= old_delay):
        return ""
    if new_delay > old_delay:
        return "would notice a freeze later, and spare less than one nudge a month"
    return "" if may_hasten and new_delay < _SOONER * old_delay else "would do no better"


def _to_save(replayed: Replayed) -> list[Fired]:
    return [nudge for nudge in replayed.nudges if nudge.reasons[0] in (IDLE, MISSING_FACTS)]


def _never_made_up(current: Replayed, gaps: Sequence[Gap]) -> list[Gap]:
    """Freezes that no save ended: the one that still lasts, and those whose facts stay missing."""
    nudges = [n for n in _to_save(current) if not any(gap.holds(n) for gap in gaps)]
    spans = (
        Gap(owner, start, end)
        for owner, times in current.changes.items()
        for start, end in pairwise([*times, math.inf])
    )
    longest = rhythm.spread([gap.seconds for gap in gaps]).usual
    return [
        span
        for span in spans
        if any(span.holds(nudge) and nudge.at - span.start > longest for nudge in nudges)
        and not any(gap.end == span.end and gap.seconds > longest for gap in gaps)
    ]


def _with(rules: Rules, thresholds: Thresholds) -> Rules:
    facts = replace(rules.facts, after=thresholds.facts_after)
    return replace(rules, idle=thresholds.idle, facts=facts)


def _fitted(in_force: Thresholds, seconds: Spread, said: Spread | None, scale: float) -> Thresholds:
    if said is None:
        after = max(_round_time(seconds.usual * scale), _LEAST_TO_SAVE)
        return replace(in_force, facts_after=Duration(after))
    return replace(in_force, idle=_rule(seconds.usual * scale, said.usual * scale, in_force.idle))


def _round_time(seconds: float) -> float:
    hours = seconds * _MARGIN / HOUR
    return next((h for h in _ROUND_HOURS if h >= hours), math.ceil(hours / 24) * 24) * HOUR


def _rule(seconds: float, turns: float, in_force: IdleRule) -> IdleRule:
    after = _round_time(seconds)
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


def _delay(gaps: Sequence[Gap], turns: Times, rule: IdleRule) -> float | None:
    """Supposes that each change was the last, and lets the recorded turns go on."""
    delays = []
    for gap in gaps:
        moments = []
        for times in rhythm.speakers(gap.owner, turns):
            before = bisect_right(times, gap.start)
            for count in (1, rule.min_turns, rule.max_turns):
                at = stale_at(gap.start, count, rule)
                if at is not None and before + count <= len(times):
                    moments.append(max(at, times[before + count - 1]) if count else at)
        if moments:
            delays.append(min(moments) - gap.start)
    return median(delays) if delays else None

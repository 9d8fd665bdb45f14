"""Turns trials into Markdown tables."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from benchmarks.experiment.arms import DEFAULTS, RULE, TIMER
from benchmarks.experiment.lives import Life
from benchmarks.experiment.scoring import Score, is_held, score
from benchmarks.experiment.trial import STAGES, Trial

_RESAMPLES = 4000

Row = Mapping[str, Score]  # one owner, by arm
Measure = Callable[[Sequence[Row]], float]
Played = Sequence[tuple[Life, Mapping[str, Trial]]]


def quotient(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.inf if top else math.nan


def per(arm: str, top: str, bottom: str, scale: float = 1) -> Measure:
    def measure(rows: Sequence[Row]) -> float:
        above, below = (sum(getattr(row[arm], name) for row in rows) for name in (top, bottom))
        return scale * quotient(above, below)

    return measure


def mean(arm: str, name: str) -> Measure:
    return lambda rows: float(sum(getattr(row[arm], name) for row in rows)) / len(rows)


def ratio(first: Measure, second: Measure) -> Measure:
    return lambda rows: quotient(first(rows), second(rows))


def difference(first: Measure, second: Measure) -> Measure:
    return lambda rows: first(rows) - second(rows)


def interval(measure: Measure, rows: Sequence[Row]) -> tuple[float, float]:
    """A 95% bootstrap over whole owners, which keeps the arms paired."""
    chance = random.Random(0)
    draws = (measure(chance.choices(rows, k=len(rows))) for _ in range(_RESAMPLES))
    values = sorted(value for value in draws if not math.isnan(value))
    if len(rows) < 2 or not values:
        return math.nan, math.nan
    tail = int(len(values) * 0.025)
    return values[tail], values[-1 - tail]


def verdict(measure: Measure, rows: Sequence[Row], holds: Callable[[float], bool]) -> str:
    value, ends = measure(rows), interval(measure, rows)
    if math.isnan(value):
        return "missed: neither arm saved a fact"
    sure = all(not math.isnan(end) and holds(end) == holds(value) for end in ends)
    return ("met" if holds(value) else "missed") + ("" if sure else ", but not beyond chance")


def render(model: str, played: Played) -> str:
    """Every owner in `played` has a trial of the same arms."""
    rows = [{arm: score(life, each) for arm, each in trials.items()} for life, trials in played]
    arms = list(rows[0])
    facts, changed = (sum(getattr(row[arms[0]], n) for row in rows) for n in ("facts", "changed"))
    parts = [
        f"Model: {model}. Owners: {len(rows)}. Facts at the end: {facts}. Replaced: {changed}.",
        _table(
            ("arm", "facts held", "questions answered", "outdated left", "junk entries"),
            (_memory_cells(arm, rows) for arm in arms),
        ),
        _table(
            ("arm", "turns sent", "tokens", "facts per 10,000 tokens", "outcomes"),
            (_cost_cells(arm, rows) for arm in arms),
        ),
        *(_goals(rows) if {RULE.name, TIMER.name, DEFAULTS.name} <= set(arms) else []),
        *(_losses(rows) if DEFAULTS.name in arms else []),
        *_false_matches(played),
    ]
    return "\n\n".join(parts) + "\n"


def _shown(measure: Measure, rows: Sequence[Row], form: str) -> str:
    value, low, high = (
        "n/a" if math.isnan(number) else "∞" if math.isinf(number) else format(number, form)
        for number in (measure(rows), *interval(measure, rows))
    )
    return value if low == "n/a" else f"{value} ({low} to {high})"


def _memory_cells(arm: str, rows: Sequence[Row]) -> list[str]:
    return [
        arm,
        _shown(per(arm, "held", "facts"), rows, ".0%"),
        _shown(per(arm, "answered", "facts"), rows, ".0%"),
        _shown(per(arm, "outdated", "changed"), rows, ".0%"),
        _shown(mean(arm, "junk"), rows, ".1f"),
    ]


def _cost_cells(arm: str, rows: Sequence[Row]) -> list[str]:
    outcomes = Counter(outcome for row in rows for outcome in row[arm].outcomes)
    return [
        arm,
        f"{mean(arm, 'prompts')(rows):.1f}",
        _shown(mean(arm, "tokens"), rows, ",.0f"),
        _shown(per(arm, "held", "tokens", 10_000), rows, ".2f"),
        ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()),
    ]


def _goals(rows: Sequence[Row]) -> list[str]:
    ours, rule, timer = DEFAULTS.name, RULE.name, TIMER.name
    held = per(ours, "held", "facts")
    against_rule = ratio(held, per(rule, "held", "facts"))
    against_timer = ratio(per(ours, "held", "tokens"), per(timer, "held", "tokens"))
    more_junk = difference(mean(ours, "junk"), mean(rule, "junk"))
    goals: list[tuple[str, Measure, str, Callable[[float], bool]]] = [
        ("80% of the facts held", held, ".0%", lambda x: x >= 0.8),
        ("twice the facts of the rule", against_rule, ".2f", lambda x: x >= 2),
        ("more facts per token than the timer", against_timer, ".2f", lambda x: x > 1),
        ("no more junk than the rule", more_junk, "+.1f", lambda x: x <= 0),
    ]
    cells = (
        [goal, _shown(measure, rows, form), verdict(measure, rows, holds)]
        for goal, measure, form, holds in goals
    )
    return [_table(("goal", "measured", "verdict"), cells)]


def _losses(rows: Sequence[Row]) -> list[str]:
    lost = Counter(stage for row in rows for stage in row[DEFAULTS.name].losses)
    cells = ([stage, str(lost[stage])] for stage in STAGES)
    return [_table(("a fact that is not held was", "facts"), cells)]


def _false_matches(played: Played) -> list[str]:
    """A check on the scoring: entries should not match the facts of other owners."""
    matches = [
        is_held(fact, trial.entries)
        for life, trials in played
        for trial in trials.values()
        for other, _ in played
        if other is not life
        for fact in other.current
    ]
    if not matches:
        return []
    return [f"Against other owners' facts, the files match {sum(matches) / len(matches):.1%}."]


def _table(head: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(head), *body))

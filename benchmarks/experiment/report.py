"""Turns trials into Markdown tables. They hold numbers only, so they may be published."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.experiment import scoring
from benchmarks.experiment.episodes import Episode
from benchmarks.experiment.trial import Trial
from watcher.lab.statistics import rate

_RESAMPLES = 4000


@dataclass(frozen=True)
class Score:
    facts: int
    reached: int
    entries: int
    tokens: int
    prompts: int
    prompt_tokens: int
    early: bool
    late: bool
    unanswered: int
    outcomes: tuple[str, ...]


Row = Mapping[str, Score]  # one episode, by arm
Measure = Callable[[Sequence[Row]], float]


def score(episode: Episode, trial: Trial) -> Score:
    facts, quiz = scoring.scorable(episode), episode.quiz
    answers = (trial.early_answer, trial.late_answer)
    early, late = (scoring.choice(quiz, text or "") for text in answers)
    return Score(
        facts=len(facts),
        reached=scoring.reached(facts, trial.saved),
        entries=len(trial.saved),
        tokens=trial.tokens,
        prompts=len(trial.prompts),
        prompt_tokens=trial.prompt_tokens,
        early=early == quiz.correct,
        late=late == quiz.correct,
        unanswered=(early, late).count(None),
        outcomes=tuple(trial.outcomes),
    )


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


def interval(measure: Measure, rows: Sequence[Row]) -> tuple[float, float]:
    """A 95% bootstrap over whole episodes, which keeps the arms paired."""
    chance = random.Random(0)
    draws = (measure(chance.choices(rows, k=len(rows))) for _ in range(_RESAMPLES))
    values = sorted(value for value in draws if not math.isnan(value))
    if len(rows) < 2 or not values:
        return math.nan, math.nan
    tail = int(len(values) * 0.025)
    return values[tail], values[-1 - tail]


def render(model: str, played: Sequence[tuple[Episode, Mapping[str, Trial]]]) -> str:
    """Every episode in `played` has a trial of every arm."""
    rows = [{arm: score(ep, trial) for arm, trial in trials.items()} for ep, trials in played]
    arms = list(rows[0])
    facts = sum(row[arms[0]].facts for row in rows)
    parts = [
        f"Model: {model}. Episodes: {len(rows)}. Facts: {facts}. Intervals are 95%.",
        _table(
            ("arm", "facts saved", "entries", "tokens", "facts per 10,000 tokens"),
            (_yield_cells(arm, rows) for arm in arms),
        ),
        *(_retention(rows) if played[0][1][arms[0]].late_answer is not None else []),
        _table(
            ("arm", "turns sent", "their tokens", "episodes with a save", "outcomes"),
            (_prompt_cells(arm, rows) for arm in arms),
        ),
        *_goals(rows),
        *_false_matches(played),
    ]
    return "\n\n".join(parts) + "\n"


def _shown(measure: Measure, rows: Sequence[Row], form: str) -> str:
    value, low, high = (
        "n/a" if math.isnan(number) else "∞" if math.isinf(number) else format(number, form)
        for number in (measure(rows), *interval(measure, rows))
    )
    return value if low == "n/a" else f"{value} ({low} to {high})"


def _yield_cells(arm: str, rows: Sequence[Row]) -> list[str]:
    return [
        arm,
        _shown(per(arm, "reached", "facts"), rows, ".0%"),
        f"{mean(arm, 'entries')(rows):.1f}",
        _shown(mean(arm, "tokens"), rows, ",.0f"),
        _shown(per(arm, "reached", "tokens", 10_000), rows, ".2f"),
    ]


def _retention(rows: Sequence[Row]) -> list[str]:
    head = ("arm", "retention, turn 5", "retention, turn 20", "answers naming no option")
    return [_table(head, (_retention_cells(arm, rows) for arm in rows[0]))]


def _retention_cells(arm: str, rows: Sequence[Row]) -> list[str]:
    cells = [arm]
    for turn in ("early", "late"):
        kept = rate(sum(getattr(row[arm], turn) for row in rows), len(rows))
        cells.append(f"{kept.value:.0%} ({kept.low:.0%} to {kept.high:.0%})")
    return [*cells, f"{sum(row[arm].unanswered for row in rows)} of {2 * len(rows)}"]


def _prompt_cells(arm: str, rows: Sequence[Row]) -> list[str]:
    outcomes = Counter(outcome for row in rows for outcome in row[arm].outcomes)
    return [
        arm,
        f"{mean(arm, 'prompts')(rows):.1f}",
        f"{mean(arm, 'prompt_tokens')(rows):,.0f}",
        f"{sum(row[arm].entries > 0 for row in rows)} of {len(rows)}",
        ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()),
    ]


def _goals(rows: Sequence[Row]) -> list[str]:
    if not {"beliefwatch", "static rule", "timer"} <= rows[0].keys():
        return []
    cells = []
    for goal, rival, unit, holds in (
        ("twice the facts of the static rule", "static rule", "facts", lambda x: x >= 2),
        ("more facts per token than the timer", "timer", "tokens", lambda x: x > 1),
    ):
        measure = ratio(per("beliefwatch", "reached", unit), per(rival, "reached", unit))
        cells.append([goal, _shown(measure, rows, ".2f"), verdict(measure, rows, holds)])
    return [_table(("goal", "ratio", "verdict"), cells)]


def verdict(measure: Measure, rows: Sequence[Row], holds: Callable[[float], bool]) -> str:
    value, ends = measure(rows), interval(measure, rows)
    if math.isnan(value):
        return "missed: neither arm saved a fact"
    sure = all(not math.isnan(end) and holds(end) == holds(value) for end in ends)
    return ("met" if holds(value) else "missed") + ("" if sure else ", but not beyond chance")


def _false_matches(played: Sequence[tuple[Episode, Mapping[str, Trial]]]) -> list[str]:
    """A check on the scoring: entries should not match the facts of other owners."""
    matched = tried = 0
    for episode, trials in played:
        for other, _ in played:
            if other.owner != episode.owner:
                facts = scoring.scorable(other)
                files = [trial.saved for trial in trials.values() if trial.saved]
                matched += sum(scoring.reached(facts, saved) for saved in files)
                tried += len(facts) * len(files)
    if not tried:
        return []
    return [f"Scored against other owners' facts, the same files match {matched / tried:.1%}."]


def _table(head: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(head), *body))

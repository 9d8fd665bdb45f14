"""Repeats a scenario, and sums up the results."""

import time
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

import msgspec

from adapters.protocols import SourceError
from triggers.settings.quality import QualityRule
from watcher.lab import statistics
from watcher.lab.results import Cause, Divergence, Estimate, Paired, ProbeResult, Trial
from watcher.lab.scenario import WORLDS, Scenario
from watcher.lab.scenario_kinds import Repeat, Target
from watcher.lab.scratch import UnsupportedError

K = TypeVar("K", int, str)

_PAIRED = ("ask", *WORLDS)
_EXAMPLES = 3  # failures kept of each cause
_PATIENCE = 2  # repeats in a row that may break off


def depths(scenario: Scenario, rule: QualityRule) -> list[int]:
    if scenario.test in _PAIRED:
        return sorted({*scenario.depths, *_compared(rule)})
    return sorted(set(scenario.depths or (rule.late_turn,)))


def cost(scenario: Scenario, rule: QualityRule, repeats: int) -> int:
    """The most turns that it can take, with the question that follows a failure."""
    asked = depths(scenario, rule)
    if scenario.test in WORLDS:
        return repeats * (asked[-1] + 1)
    planted = len({case.kind for case in scenario.cases}) if scenario.test == "compaction" else 2
    return repeats * sum(max(depth, planted) + 1 for depth in asked)


def play(
    scenario: Scenario, stage: Target, rule: QualityRule, repeats: int, seed: int
) -> ProbeResult:
    """A repeat that breaks off is left out whole: an agent that cannot answer has not failed."""
    trials: list[Trial] = []
    played: list[Repeat] = []
    notes: Counter[str] = Counter()
    turns = broken = 0
    for index in range(repeats):
        repeat = Repeat(scenario, stage, seed, index)
        try:
            trials += repeat.play(depths(scenario, rule))
            played.append(repeat)
            notes.update(repeat.notes)
            broken = 0
        except UnsupportedError as error:
            notes[f"Refused: {error}."] += 1
            break
        except SourceError as error:
            notes[f"A repeat broke off: {str(error).rstrip('.')}."] += 1
            broken += 1
        finally:
            turns += repeat.turns
        if broken >= _PATIENCE:
            break
    failures = [trial for trial in trials if trial.failure]
    return ProbeResult(
        scenario=scenario.name,
        test=scenario.test,
        at=time.time(),
        scratch=stage.name,
        model=stage.model,
        seed=seed,
        turns=turns,
        repeats=len(played),
        overall=statistics.rate(len(trials) - len(failures), len(trials)) if trials else None,
        by_turn=_rates(trials, lambda trial: trial.turn),
        by_kind=_rates([trial for trial in trials if trial.kind], lambda trial: trial.kind),
        paired=_paired(trials, rule) if trials and scenario.test in _PAIRED else None,
        divergence=_divergence(played) if played and scenario.test in WORLDS else None,
        causes=dict(Counter(t.failure.cause for t in trials if t.failure).most_common()),
        failures=_examples(failures),
        notes=[note if count == 1 else f"{note} ({count} times)" for note, count in notes.items()],
    )


def _compared(rule: QualityRule) -> tuple[int, int]:
    return max(2, rule.early_turn), rule.late_turn  # turn 1 is the plant


def _rates(trials: list[Trial], key: Callable[[Trial], K]) -> dict[K, Estimate]:
    total = Counter(key(trial) for trial in trials)
    passed = Counter(key(trial) for trial in trials if not trial.failure)
    return {each: statistics.rate(passed[each], total[each]) for each in sorted(total)}


def _paired(trials: list[Trial], rule: QualityRule) -> Paired:
    def test(passed: Callable[[Trial], bool]) -> Paired:
        early, late = ([passed(t) for t in trials if t.turn == turn] for turn in _compared(rule))
        return statistics.paired(list(zip(early, late, strict=True)), rule)

    found = test(lambda trial: not trial.failure)
    # Errors that hidden changes cause do not count against the agent.
    fair = test(lambda t: not t.failure or t.failure.cause is Cause.ENVIRONMENT_CHANGE)
    return msgspec.structs.replace(found, confirmed=found.confirmed and fair.confirmed)


def _divergence(played: list[Repeat]) -> Divergence:
    steps = list(zip(*(repeat.divergence for repeat in played), strict=True))
    totals = [sum(wrong for wrong, _ in repeat.divergence) for repeat in played]
    return Divergence(
        per_step=[sum(wrong for wrong, _ in step) / len(step) for step in steps],
        unavoidable=[sum(floor for _, floor in step) / len(step) for step in steps],
        total=statistics.mean(totals, len(steps)),
    )


def _examples(failures: list[Trial]) -> list[Trial]:
    kept: dict[Cause, list[Trial]] = {}
    for trial in sorted(failures, key=lambda trial: -trial.turn):
        assert trial.failure
        kept.setdefault(trial.failure.cause, []).append(trial)
    return [trial for trials in kept.values() for trial in trials[:_EXAMPLES]]

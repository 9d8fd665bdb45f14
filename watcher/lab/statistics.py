"""Intervals and tests that hold for the few repeats that a probe can afford."""

import math
from collections.abc import Sequence

from triggers.quality.noise import t_tail
from triggers.quality.state import Tally
from triggers.settings.quality import QualityRule
from watcher.lab.results import Estimate, Paired

LEVEL = 0.05
_Z = 1.959964


def rate(passed: int, total: int) -> Estimate:
    """With Wilson's interval."""
    centre = (passed + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(passed * (total - passed) / total + _Z**2 / 4) / (total + _Z**2)
    return Estimate(passed / total, max(0.0, centre - half), min(1.0, centre + half), total)


def mean(values: Sequence[float], most: float) -> Estimate:
    """Of values from 0 to `most`, with Student's interval."""
    count = len(values)
    average = sum(values) / count
    if count < 2:
        return Estimate(average, 0.0, most, count)
    variance = sum((value - average) ** 2 for value in values) / (count - 1)
    half = _t_quantile(count - 1) * math.sqrt(variance / count)
    return Estimate(average, max(0.0, average - half), min(most, average + half), count)


def relative_change(tally: Tally) -> Estimate | None:
    """Late less early, as a share of early. Conversations are the pairs, and two are needed."""
    count = tally.count
    if count < 2 or not tally.early:
        return None
    change, early = (tally.late - tally.early) / count, tally.early / count
    variance = max(0.0, tally.squares - count * change**2) / (count - 1)
    half = _t_quantile(count - 1) * math.sqrt(variance / count)
    return Estimate(change / early, (change - half) / early, (change + half) / early, count)


def paired(pairs: Sequence[tuple[bool, bool]], rule: QualityRule) -> Paired:
    """Agresti and Min's interval, and McNemar's exact one-sided test."""
    count = len(pairs)
    lost = sum(early and not late for early, late in pairs)
    gained = sum(late and not early for early, late in pairs)
    padded = count + 2
    centre = (gained - lost) / padded
    half = _Z * math.sqrt(lost + gained + 1 - (gained - lost) ** 2 / padded) / padded
    change = (gained - lost) / count
    low, high = max(-1.0, min(change, centre - half)), min(1.0, max(change, centre + half))
    chance = sum(math.comb(lost + gained, k) for k in range(gained + 1)) / 2 ** (lost + gained)
    early = sum(early for early, _ in pairs) / count
    confirmed = chance <= LEVEL and -change >= (rule.drop - 1e-9) * early
    late = sum(late for _, late in pairs) / count
    estimate = Estimate(change, low, high, count)
    return Paired(rule.early_turn, rule.late_turn, early, late, estimate, chance, confirmed)


def _t_quantile(freedom: int) -> float:
    low, high = 1.9, 13.0
    while high - low > 1e-5:
        middle = (low + high) / 2
        low, high = (middle, high) if t_tail(middle, min(freedom, 1000)) > 0.025 else (low, middle)
    return high

"""How often noise alone would make scores fall as far as they did.

Each test takes scores and whole-number weights that rise with lateness, and gives a one-sided
p-value for "the heavier the weight, the lower the score".
"""

import math
from collections.abc import Sequence

_GRADES = 32  # scores are rounded to this many steps for the exact test


def t_tail(t: float, freedom: int) -> float:
    """P(T >= t) for Student's t, by the finite series for whole degrees of freedom."""
    angle = math.atan(t / math.sqrt(freedom))
    cosine = math.cos(angle)
    odd = freedom % 2
    term, total = cosine if odd else 1.0, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    inside = math.sin(angle) * total
    return max(0.0, (1 - ((angle + inside) * 2 / math.pi if odd else inside)) / 2)


def trend_chance(scores: Sequence[float], weights: Sequence[int]) -> float:
    """A t-test of the correlation, made stricter where a few low outliers could explain it."""
    count = len(scores)
    falls, lateness = _standardised([-score for score in scores]), _standardised(weights)
    if count < 3 or not falls or not lateness:
        return 1.0
    root = math.sqrt(count - 1)
    z = root * sum(fall * late for fall, late in zip(falls, lateness, strict=True))
    if z > 1:
        # The skewness of z over all orders of the scores, and its Cornish-Fisher correction.
        cubes = sum(fall**3 for fall in falls) * sum(late**3 for late in lateness)
        skew = cubes * count * root / (count - 2)
        z -= max(0.0, skew) * (min(z, 3.0) ** 2 - 1) / 6
    r = z / root
    return t_tail(r * math.sqrt((count - 2) / max(1 - r * r, 1e-18)), count - 2)


def failures_chance(scores: Sequence[float], weights: Sequence[int]) -> float:
    """Exact, for pass/fail scores: the share of all orders that put the zeros at least as late."""
    failed = [weight for score, weight in zip(scores, weights, strict=True) if not score]
    return _draw_chance(weights, len(failed), sum(failed))


def coin_chance(scores: Sequence[float]) -> float:
    """Exact, for pass/fail scores: how often a fair coin would pass as seldom."""
    passed = sum(map(bool, scores))
    return sum(math.comb(len(scores), count) for count in range(passed + 1)) / (1 << len(scores))


def ending_chance(scores: Sequence[float], length: int) -> float:
    """Exact, for any scores: the share of all orders whose last `length` are at least as low."""
    top, span = max(scores), max(scores) - min(scores)
    if not span:
        return 1.0
    falls = [round((top - score) / span * _GRADES) for score in scores]
    return _draw_chance(falls, length, sum(falls[-length:]))


def mean_chance(differences: Sequence[float]) -> float:
    """A paired t-test of "the differences are above zero"."""
    count = len(differences)
    mean = sum(differences) / count
    spread = math.sqrt(sum((each - mean) ** 2 for each in differences) / (count - 1))
    if not spread:
        return 0.0 if mean > 0 else 1.0
    return t_tail(mean / spread * math.sqrt(count), count - 1)


def _standardised(values: Sequence[float]) -> list[float]:
    """Centred, with a sum of squares of one. Empty where the values are all the same."""
    mean = sum(values) / len(values)
    centred = [value - mean for value in values]
    length = math.hypot(*centred)
    return [value / length for value in centred] if length > 1e-12 * abs(mean) else []


def _draw_chance(values: Sequence[int], drawn: int, reached: int) -> float:
    """P(`drawn` of the values, taken without replacement, sum to `reached` or more)."""
    ways = math.comb(len(values), drawn)
    # sums[k] is a polynomial packed into one integer: digit s counts the k-subsets with sum s.
    width = len(values) + 1
    sums = [1] + [0] * drawn
    for seen, value in enumerate(sorted(values), 1):
        for size in range(min(seen, drawn), 0, -1):
            sums[size] += sums[size - 1] << (value * width)
    # Modulo base - 1, a number equals the sum of its digits.
    return ((sums[drawn] >> (reached * width)) % ((1 << width) - 1)) / ways

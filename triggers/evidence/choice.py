"""Picks the quotes of one nudge from the pool."""

import re
from collections.abc import Collection, Sequence

from triggers.domain.beliefs import Entry
from triggers.domain.events import Quote
from triggers.evidence.pool import Pool
from triggers.text.masking import is_excluded


def choose(
    pool: Pool,
    count: int,
    entries: Sequence[Entry],
    already_quoted: Collection[float],
    exclude: Sequence[re.Pattern[str]],
) -> list[Quote]:
    left = [
        c
        for c in pool.candidates
        if c.at not in already_quoted and not is_excluded(c.text, exclude)
    ]
    best = sorted(left, key=lambda c: -c.weight)[:count]
    return [Quote(c.at, c.text) for c in sorted(best, key=lambda c: c.at)]

"""A bounded set of the turns most worth quoting."""

import re
from collections.abc import Sequence

import msgspec

from triggers.domain.events import Event
from triggers.text.masking import quotable
from triggers.text.salience import weigh


class Candidate(msgspec.Struct, array_like=True, gc=False):
    at: float
    text: str
    weight: float


class Pool(msgspec.Struct, omit_defaults=True):
    candidates: list[Candidate] = []
    sampled: bool = False


def offer(pool: Pool, turns: Sequence[Event], exclude: Sequence[re.Pattern[str]]) -> None:
    pool.sampled |= len(turns) > 40
    for turn in sorted(turns, key=lambda turn: len(turn.text))[-40:]:
        if (text := quotable(turn.text, exclude)) and (weight := weigh(text)):
            pool.candidates.append(Candidate(turn.at, text, weight))
    pool.candidates = sorted(pool.candidates, key=lambda c: c.weight)[-48:]


def forget_until(pool: Pool, at: float) -> None:
    pool.candidates = [candidate for candidate in pool.candidates if candidate.at > at]
    pool.sampled = pool.sampled and bool(pool.candidates)


def erase(pool: Pool, pattern: re.Pattern[str]) -> None:
    pool.candidates = [c for c in pool.candidates if not pattern.search(c.text)]

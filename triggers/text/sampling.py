"""Chooses the few texts of a large batch that are worth analysing, without reading them all.

The passes over the whole batch are substring searches and joins, never regular expressions.
"""

import string
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

STEP_BUDGET = 1000  # turns, of all owners together
_CATCHING_UP_BUDGET = 48
_OPENING = 100  # characters that decide whether two texts have one shape
_PROBE = 100
_DIGITS = string.digits.encode()
_LOOKED_AT_PER_PICK = 4


def allowance(size: int) -> int:
    """All of a day's chat, but little of a catch-up, where many more batches are waiting."""
    return max(12, 120_000 // max(1, size))


def share(owners: int, catching_up: bool) -> int:
    """The most turns of one owner that a step analyses, so that many owners cannot multiply it."""
    return (_CATCHING_UP_BUDGET if catching_up else STEP_BUDGET) // max(1, owners)


def sample(texts: Sequence[str], cues: Sequence[str], size: int) -> list[int]:
    """About `size` positions, in order: the unusual texts, those with cues, and the long ones."""
    if len(texts) <= size:
        return list(range(len(texts)))
    if size <= 0:
        return []
    probe = _shapes(_probe(texts))
    if len(set(probe)) > 0.8 * len(probe):
        return sorted(_promising(texts, cues, size))
    shapes = _shapes(texts)
    counts = Counter(shapes)
    latest = dict(zip(shapes, range(len(shapes)), strict=True))
    chosen: list[int] = []
    for is_rare in (True, False):
        group = [latest[shape] for shape, count in counts.items() if (count <= 2) == is_rare]
        picks = _promising([texts[i] for i in group], cues, size - len(chosen))
        chosen += [group[i] for i in picks]
    room = min(8, size - len(chosen))
    return sorted({*chosen, *(len(texts) * place // room for place in range(room))})


def holding(texts: Sequence[str], cues: Sequence[str], size: int) -> list[int]:
    """The last `size` positions of texts that hold a cue, in order."""
    if size <= 0:
        return []
    joined, ends = "".join(texts), list(accumulate(map(len, texts)))
    return sorted({place for cue in cues for place in _holders(joined, ends, cue)})[-size:]


def _probe(texts: Sequence[str]) -> list[str]:
    """A prime stride does not fall in step with a log that repeats."""
    return [texts[i * 104_729 % len(texts)] for i in range(min(_PROBE, len(texts)))]


def _shapes(texts: Sequence[str]) -> list[bytes]:
    """Equal for texts that differ only in their numbers."""
    joined = "\0".join([text[:_OPENING] for text in texts])
    shapes = joined.encode("utf-8", "replace").translate(None, _DIGITS).split(b"\0")
    if len(shapes) == len(texts):
        return shapes
    return _shapes([text[:_OPENING].replace("\0", "") for text in texts])


def _promising(texts: Sequence[str], cues: Sequence[str], size: int) -> list[int]:
    if len(texts) <= size or size <= 0:
        return list(range(min(size, len(texts))))
    lengths = list(map(len, texts))
    parts = min(len(texts), size * _LOOKED_AT_PER_PICK)
    bounds = [len(texts) * part // parts for part in range(parts + 1)]
    shortlist = {lengths.index(max(lengths[a:b]), a) for a, b in pairwise(bounds)}
    probe = _probe(texts)
    joined, ends = "".join(texts), list(accumulate(lengths))
    worth: dict[str, float] = {}
    for cue in cues:
        seen = sum(cue in text for text in probe)
        if seen >= 3 and seen / len(probe) * len(texts) > parts:
            worth[cue] = 1  # so common that the long texts have it too
            continue
        if holders := _holders(joined, ends, cue):
            worth[cue] = 2 + 2 * size / len(holders)
            shortlist.update(holders[:: -max(1, len(holders) // parts)])

    def promise(i: int) -> tuple[float, int]:
        signs = sum(value for cue, value in worth.items() if cue in texts[i])
        return (1 + signs) * min(lengths[i], 300) ** 0.25, i

    return sorted(shortlist, key=promise)[-size:]


def _holders(joined: str, ends: Sequence[int], cue: str) -> list[int]:
    """The texts that hold the cue. One search of them all is faster than one of each."""
    found: list[int] = []
    at = joined.find(cue if cue.isascii() else cue[0])  # one rare character is found far faster
    while at >= 0 and (at := joined.find(cue, at)) >= 0:
        place = bisect(ends, at)
        if at + len(cue) <= ends[place]:
            found.append(place)
        at = ends[place]
    return found

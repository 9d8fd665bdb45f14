"""Chooses the few texts of a large batch that are worth analysing, without reading them all.

The passes over the whole batch run in C: one join, one translation, a few substring searches.
"""

import string
from collections import Counter
from collections.abc import Sequence

_OPENING = 120  # characters of each text that the passes look at
_PROBE = 100
_PUNCTUATION = (string.punctuation + "\n\t").encode()
_PLAIN = bytes.maketrans(
    string.ascii_uppercase.encode() + _PUNCTUATION,
    string.ascii_lowercase.encode() + b" " * len(_PUNCTUATION),
)
_BETWEEN = " \0 "


def allowance(size: int) -> int:
    """All of a day's chat, but little of a catch-up, where many more batches are waiting."""
    return max(16, 120_000 // max(1, size))


def sample(texts: Sequence[str], cues: Sequence[str], size: int) -> list[int]:
    """Up to `size` positions, in order: first the unusual texts, then those with rare cues.

    A cue is lower case, with a space for any punctuation.
    """
    if len(texts) <= size:
        return list(range(len(texts)))
    probe = _shapes([texts[i * 7919 % len(texts)] for i in range(min(_PROBE, len(texts)))])
    if len(set(probe)) > 0.8 * len(probe):
        return sorted(_promising(texts, cues, size))
    shapes = _shapes(texts)
    counts = Counter(shapes)
    latest = dict(zip(shapes, range(len(shapes)), strict=True))
    chosen: list[int] = []
    for is_rare in (True, False):
        group = [latest[shape] for shape, count in counts.items() if (count <= 2) == is_rare]
        chosen += [
            group[i] for i in _promising([texts[i] for i in group], cues, size - len(chosen))
        ]
    if room := min(8, size - len(chosen)):
        chosen += [len(texts) * place // room for place in range(room)]
    return sorted(set(chosen))


def _flatten(texts: Sequence[str], drop: bytes = b"") -> bytes:
    joined = _BETWEEN.join([text[:_OPENING] for text in texts])
    if joined.count("\0") >= len(texts):
        joined = _BETWEEN.join([text[:_OPENING].replace("\0", "") for text in texts])
    return f" {joined} ".encode("utf-8", "replace").translate(_PLAIN, drop)


def _shapes(texts: Sequence[str]) -> list[bytes]:
    """Equal for texts that differ only in numbers, case or punctuation."""
    return _flatten(texts, string.digits.encode()).split(b"\0")


def _promising(texts: Sequence[str], cues: Sequence[str], size: int) -> list[int]:
    if len(texts) <= size or size <= 0:
        return list(range(min(size, len(texts))))
    flat = _flatten(texts)
    plain = flat.isascii()
    scores: dict[int, float] = {}
    for cue in cues:
        if cue.isascii() or not plain:
            hits = _holders(flat, cue.encode(), len(texts), size)
            for index in hits:
                scores[index] = scores.get(index, 0) + 1 + 2 * size / len(hits)
    lengths = list(map(len, texts))
    for place in range(size):
        start, end = len(texts) * place // size, len(texts) * (place + 1) // size
        scores.setdefault(lengths.index(max(lengths[start:end]), start), 1)
    return sorted(scores, key=lambda i: (scores[i] * min(lengths[i], 300) ** 0.5, i))[-size:]


def _holders(flat: bytes, cue: bytes, count: int, size: int) -> list[int]:
    """The texts that hold the cue, newest first; once it proves common, a spread of them."""
    found: list[int] = []
    index, counted_to, end = count - 1, len(flat), len(flat)
    while end > 0 and (at := flat.rfind(cue, 0, end)) >= 0:
        index -= flat.count(0, at, counted_to)
        found.append(index)
        counted_to = at
        end = flat.rfind(0, 0, at) - (len(flat) // (2 * size) if len(found) > size else 0)
    return found

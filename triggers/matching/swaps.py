"""Notices a text that repeats a statement but for one detail, which similarity cannot tell."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from triggers.matching.amounts import in_digits
from triggers.text.dates import MONTHS, WEEKDAYS
from triggers.text.lexicon import RELATIONS
from triggers.text.words import fold, names, stem, terms, terms_of, words

_FILLER = terms("user owner prefers wants likes currently named called uses oclock")
_KINDS = {
    stem(word): (kind, str(value))
    for kind, values in (("month", MONTHS), ("weekday", WEEKDAYS), ("relative", RELATIONS))
    for word, value in values.items()
    if len(word) > 3 or kind == "relative"
} | {side: ("side", side) for side in ("left", "right")}
_LONGEST = 600
_SAME_START = 3


def swaps_a_detail(statement: str, text: str) -> bool:
    """Whether `text` has the statement's words, but another name, value or thing in one place."""
    ours, theirs = _sequence(statement), _sequence(text)
    extra, lacking = set(theirs) - set(ours), set(ours) - set(theirs)
    shared = len(set(theirs) - extra)
    if not extra or shared < len(extra):
        return False
    if _have_other_values(lacking, extra):
        return True
    named = names(statement[:_LONGEST]), names(text[:_LONGEST])
    for old, new, is_enclosed in _replacements(ours, theirs):
        if old in lacking and new in extra and old[:_SAME_START] != new[:_SAME_START]:
            if old in named[0] and new in named[1]:
                return True
            if is_enclosed and len(extra) == 1 and shared >= 3:
                return True
    return False


def _have_other_values(lacking: set[str], extra: set[str]) -> bool:
    ours, theirs = (
        {("number", t) if t[0].isdigit() else _KINDS.get(t, ("", "")) for t in side}
        for side in (lacking, extra)
    )
    return not {kind for kind, _ in ours - theirs}.isdisjoint(k for k, _ in theirs - ours if k)


def _replacements(ours: list[str], theirs: list[str]) -> Iterator[tuple[str, str, bool]]:
    """Terms that stand in the same place, and whether both texts go on alike on either side."""
    for step, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if step == "replace":
            after_same, before_same = a > 0 and c > 0, b < len(ours) and d < len(theirs)
            if after_same:
                yield ours[a], theirs[c], (before_same and b - a == 1) or not theirs[d:]
            if before_same:
                yield ours[b - 1], theirs[d - 1], False


def _sequence(text: str) -> list[str]:
    spoken = words(in_digits(fold(text[:_LONGEST])))
    return [term for word in spoken for term in terms_of(word) if term not in _FILLER]

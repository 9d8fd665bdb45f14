"""Matches statements with texts: a search for the nearest few, which the cross-encoder reads."""

from collections.abc import Callable, Sequence

import numpy as np

from triggers.matching.claims import Claim, all_terms
from triggers.matching.features import weight
from triggers.matching.lookup import Lookup
from triggers.matching.matcher import Likelihoods, same_words
from triggers.matching.matches import Match, as_match, mostly, reads_as_english
from watcher.models.embedder import Embedder, Vectors

_MOST_READ = 3  # texts for each statement, since reading is most of the cost
_LEAST_NEARNESS, _BEHIND_THE_NEAREST = 0.2, 0.45
_ORDINARY, _STANDS_OUT = 6, 0.15  # the rank of an unrelated text, and a clear lead over that
_MOST_BY_WORDS = 8
_SHARED_WORDS, _SHARED_ATTRIBUTE = 0.25, 0.25  # what each adds to a cosine
_LEAST = Likelihoods(holding=0.5, conflict=0.7)  # chosen on development data
_SHORT = 240  # characters


def match_all(
    embedder: Embedder,
    compare: Callable[[str, str], Likelihoods],
    statements: Sequence[str],
    texts: Sequence[str],
) -> list[Match]:
    """A statement is taken to be later than the texts."""
    lookup, readable = Lookup.of_texts(texts), mostly(reads_as_english, texts)
    starts = np.cumsum([0, *map(len, lookup.texts)])
    places = np.repeat(np.arange(len(texts)), np.diff(starts))
    vectors = embedder.embed([claim.text for text in lookup.texts for claim in text])
    matches = []
    for statement in statements:
        said = lookup.read(statement)
        cosines = embedder.embed([claim.text for claim in said]) @ vectors.T
        nearness = np.zeros(len(texts), np.float32)
        np.maximum.at(nearness, places, cosines.max(axis=0, initial=0))
        for place in lookup.near(said, _MOST_BY_WORDS):
            nearness[place] += _in_common(said, lookup.texts[place])
        found = {
            place: Likelihoods(1.0)
            for place in np.flatnonzero(nearness > 0.99).tolist()
            if same_words(said, lookup.texts[place])
        }
        nearness[list(found)] = 0
        for number, (place, stands_out) in enumerate(_nearest(nearness)):
            if number and not stands_out and any(each.surely_holds for each in found.values()):
                break
            own = cosines[:, starts[place] : starts[place + 1]]
            ours, theirs = _passage(said, own.max(1)), _passage(lookup.texts[place], own.max(0))
            found[place] = compare(ours, theirs)
        matches.append(as_match(found, readable and reads_as_english(statement), _LEAST))
    return matches


def _in_common(said: Sequence[Claim], text: Sequence[Claim]) -> float:
    """Vectors miss rare words, and that "moved to Ghent" is about where one lives."""
    ours, theirs = all_terms(said), all_terms(text)
    shared = weight(ours & theirs) / (min(weight(ours), weight(theirs)) + 0.5)
    same_attribute = any(a.slots.keys() & b.slots.keys() for a in said for b in text)
    return _SHARED_WORDS * shared + _SHARED_ATTRIBUTE * same_attribute


def _nearest(nearness: Vectors) -> list[tuple[int, bool]]:
    """The places to read, and whether each is still worth it once a holder is known."""
    least = max(_LEAST_NEARNESS, nearness.max(initial=0) - _BEHIND_THE_NEAREST)
    order: list[int] = np.argsort(-nearness, kind="stable")[:_ORDINARY].tolist()
    clear = _STANDS_OUT + (nearness[order[-1]] if len(order) == _ORDINARY else 0)
    return [(p, bool(nearness[p] >= clear)) for p in order[:_MOST_READ] if nearness[p] >= least]


def _passage(text: Sequence[Claim], nearness: Vectors) -> str:
    """All of a short text, and of a long one the two sentences that are nearest to the other."""
    if all(claim.text in text[0].text for claim in text):  # the first claim is the whole text
        return text[0].text
    is_short = sum(len(claim.text) for claim in text) <= _SHORT
    chosen = np.argsort(-nearness, kind="stable")[: None if is_short else 2]
    return " ".join(text[number].text for number in sorted(chosen))

"""Matches statements with texts: a shortlist by cosine and by words, and then their alignment."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from triggers.matching.claims import Claim
from triggers.matching.lookup import Lookup
from triggers.matching.matcher import LEAST_COSINE, Likelihoods, best, pair_features, same_words
from triggers.matching.matches import Match, as_match, mostly, reads_as_english
from triggers.matching.swaps import swaps_a_detail
from watcher.models.alignment import Alignment, shipped
from watcher.models.embedder import Embedder

_NEAREST, _MOST_SHARED = 5, 3  # texts shortlisted by cosine, and by words
_HOLDS = 0.3  # 0.4 is right more often in cross-validation, but calls more held facts missing
_IN_DOUBT = 0.27  # not held, but too near to weigh in a nudge
_PASSAGE = 240  # characters
_CACHED = 128


def _passages(text: Sequence[Claim]) -> list[Sequence[Claim]]:
    """The parts that are aligned, each as one: all of a short text, or else each sentence."""
    return [text] if len(wording(text)) <= _PASSAGE else [[claim] for claim in text]


def wording(text: Sequence[Claim]) -> str:
    """The first claim may be the whole text, and the others its parts."""
    return " ".join(c.text for n, c in enumerate(text) if not n or c.text not in text[0].text)


def match_all(
    embedder: Embedder,
    statements: Sequence[str],
    texts: Sequence[str],
    network: Alignment | None = None,
) -> list[Match]:
    """A statement is taken to be later than the texts."""
    alignment = network or shipped()
    tokens = lru_cache(_CACHED)(lambda text: alignment.read(embedder.middle_vectors(text)))

    def compare(said: Sequence[Claim], text: Sequence[Claim]) -> Likelihoods:
        if same_words(said, text):
            return Likelihoods(1.0)
        scores, every = [], []
        for ours, theirs in product(_passages(said), _passages(text)):
            if rows := list(pair_features(ours, theirs, embedder.cosine)):
                scores += alignment.score(tokens(wording(ours)), tokens(wording(theirs)), rows)
                every += rows
        found = best(scores, every)
        if found.holding > _IN_DOUBT and swaps_a_detail(wording(said), wording(text)):
            return found._replace(holding=_IN_DOUBT)
        return found

    lookup, readable = Lookup.of_texts(texts), mostly(reads_as_english, texts)
    places = [place for place, text in enumerate(lookup.texts) for _ in text]
    vectors = embedder.embed([claim.text for text in lookup.texts for claim in text])
    matches = []
    for statement in statements:
        said = lookup.read(statement)
        cosines = (embedder.embed([c.text for c in said]) @ vectors.T).max(axis=0, initial=0)
        nearest = np.argsort(-cosines, kind="stable")[:_NEAREST]
        near = {places[row] for row in nearest if cosines[row] >= LEAST_COSINE}
        near.update(lookup.near(said, _MOST_SHARED))
        found = {place: compare(said, lookup.texts[place]) for place in sorted(near)}
        matches.append(as_match(found, readable and reads_as_english(statement), _HOLDS))
    return matches

"""Matches statements with texts, giving the matcher the embedding model's similarities."""

from collections.abc import Sequence

import numpy as np

from triggers.matching.claims import Claim
from triggers.matching.features import parts
from triggers.matching.lookup import Lookup
from triggers.matching.matcher import Comparison, compare_claims
from triggers.matching.matches import Match, as_match, mostly, reads_as_english
from watcher.models.embedder import Embedder

_NEAREST, _MOST_SHARED = 6, 3  # texts shortlisted by cosine, and by words
_LEAST_COSINE = 0.2


def match_all(embedder: Embedder, statements: Sequence[str], texts: Sequence[str]) -> list[Match]:
    """A statement is taken to be later than the texts."""
    lookup, readable = Lookup.of_texts(texts), mostly(reads_as_english, texts)
    places = [place for place, text in enumerate(lookup.texts) for _ in text]
    vectors = embedder.embed([claim.text for text in lookup.texts for claim in text])
    matches = []
    for statement in statements:
        said = lookup.read(statement)
        cosines = (embedder.embed([c.text for c in said]) @ vectors.T).max(axis=0, initial=0)
        nearest = np.argsort(-cosines, kind="stable")[:_NEAREST]
        near = {places[row] for row in nearest if cosines[row] >= _LEAST_COSINE}
        near.update(lookup.near(said, _MOST_SHARED))
        found = {place: _compare(embedder, said, lookup.texts[place]) for place in sorted(near)}
        matches.append(as_match(found, readable and reads_as_english(statement)))
    return matches


def _compare(embedder: Embedder, said: Sequence[Claim], text: Sequence[Claim]) -> Comparison:
    asked = list(dict.fromkeys(part for claim in (*said, *text) for part in parts(claim)))
    vectors = embedder.embed(asked)
    cosines, row = (vectors @ vectors.T).tolist(), {part: n for n, part in enumerate(asked)}
    return compare_claims(said, text, lambda a, b: cosines[row[a]][row[b]])

"""Matches statements with texts, giving the matcher the embedding model's similarities."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from triggers.matching.lookup import Lookup
from triggers.matching.matcher import compare_claims
from triggers.matching.matches import Match, as_match, mostly, reads_as_english
from watcher.models.embedder import Embedder, Vectors

_NEAREST, _MOST_SHARED = 5, 3  # texts shortlisted by cosine, and by words
_LEAST_COSINE = 0.2


class Similarities:
    """Remembers the vectors that one call needs over and over."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vector = lru_cache(2048)(lambda text: embedder.embed([text])[0])
        self._tokens = lru_cache(128)(self._unit_tokens)

    def cosine(self, a: str, b: str) -> float:
        return float(self._vector(a) @ self._vector(b))

    def alignment(self, a: str, b: str) -> tuple[list[float], list[float]]:
        cosines = self._tokens(a) @ self._tokens(b).T
        return cosines.max(axis=1).tolist(), cosines.max(axis=0).tolist()

    def _unit_tokens(self, text: str) -> Vectors:
        marked = self._embedder.middle_vectors(text)
        vectors = marked[1:-1] if len(marked) > 2 else marked  # the tokenizer may drop all of it
        unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit


def match_all(embedder: Embedder, statements: Sequence[str], texts: Sequence[str]) -> list[Match]:
    """A statement is taken to be later than the texts."""
    lookup, readable = Lookup.of_texts(texts), mostly(reads_as_english, texts)
    places = [place for place, text in enumerate(lookup.texts) for _ in text]
    vectors = embedder.embed([claim.text for text in lookup.texts for claim in text])
    matches, model = [], Similarities(embedder)
    for statement in statements:
        said = lookup.read(statement)
        cosines = (embedder.embed([c.text for c in said]) @ vectors.T).max(axis=0, initial=0)
        nearest = np.argsort(-cosines, kind="stable")[:_NEAREST]
        near = {places[row] for row in nearest if cosines[row] >= _LEAST_COSINE}
        near.update(lookup.near(said, _MOST_SHARED))
        found = {place: compare_claims(said, lookup.texts[place], model) for place in sorted(near)}
        matches.append(as_match(found, readable and reads_as_english(statement)))
    return matches

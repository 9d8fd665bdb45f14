"""Says whether a text holds a statement or conflicts with it, by aligning their tokens.

Each token is compared with those of the other text that are most like it, so the network sees
what of an entry the owner did not say, and what of the fact the entry leaves out.
`benchmarks/facts/fit_matcher.py` fits the weights, and defines the same network in PyTorch.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from triggers.matching.features import Features
from watcher.models.embedder import Vectors

WEIGHTS = Path(__file__).with_name("alignment.npz")
SHARPNESS = 10  # of the attention, per unit of cosine
MIDDLE, SCALE = 0.45, 5  # they bring a cosine to the size of the other inputs


class Tokens(NamedTuple):
    unit: Vectors
    words: Vectors  # what each network reads from them


class Alignment:
    """The mean of several small networks, whose weights are stacked on the first axis."""

    def __init__(self, weights: Mapping[str, NDArray[Any]]) -> None:
        self._names = weights["features"].tolist()
        self._weights = {k: v.astype(np.float32) for k, v in weights.items() if k != "features"}

    def read(self, vectors: Vectors) -> Tokens:
        words = self._layer("word", (vectors - self._weights["mean"]) / self._weights["spread"])
        return Tokens(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), words.clip(0))

    def score(self, said: Tokens, text: Tokens, rows: Sequence[Features]) -> list[list[float]]:
        """Both probabilities, for each row of features of a pair of the texts' sentences."""
        cosines = said.unit @ text.unit.T
        sides = self._side("said", said, text, cosines), self._side("text", text, said, cosines.T)
        features = np.array([[row.get(n, 0) for n in self._names] for row in rows], np.float32)
        hidden = self._layer("row", features) + self._layer("pooled", np.concatenate(sides, 2))
        logits = self._layer("answer", hidden.clip(0)).mean(axis=0)
        chances: list[list[float]] = (0.5 + 0.5 * np.tanh(logits / 2)).tolist()
        return chances

    def _side(self, name: str, ours: Tokens, theirs: Tokens, cosines: Vectors) -> Vectors:
        attention = np.exp(SHARPNESS * cosines)
        aligned = attention / attention.sum(axis=1, keepdims=True) @ theirs.words
        compared = np.concatenate([ours.words, aligned, abs(ours.words - aligned)], axis=2)
        nearest = (cosines.max(axis=1, keepdims=True) - MIDDLE) * SCALE
        found = (self._layer(name, compared) + self._layer(f"{name}_nearest", nearest)).clip(0)
        return np.concatenate([found.max(axis=1), found.mean(axis=1)], axis=1)[:, None]

    def _layer(self, name: str, values: Vectors) -> Vectors:
        return values @ self._weights[name] + self._weights[f"{name}_bias"]


@cache
def shipped() -> Alignment:
    return Alignment(np.load(WEIGHTS))

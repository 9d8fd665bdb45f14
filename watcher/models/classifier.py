"""Says from a text's token vectors whether it is English, and whether it states a lasting fact.

`benchmarks/facts/fit_finder.py` fits the weights, and defines the same network in PyTorch.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from watcher.models.batches import Batches
from watcher.models.embedder import Embedder, Vectors

WEIGHTS = Path(__file__).with_name("classifier.npz")
_LINE_BREAKS = re.compile(r"\n\s*")
_LATIN = re.compile("[a-zA-Z]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_CACHED = 256


def prepared(text: str) -> str:
    """The tokenizer drops line breaks, and they are a sign of pasted text."""
    return _LINE_BREAKS.sub(" ¶ ", text.strip())


class Reading(NamedTuple):
    is_english: bool  # also of a text with no language of its own, such as a number
    fact_probability: float


class TextClassifier:
    def __init__(self, embedder: Embedder, kept: int = 0) -> None:
        """It remembers `kept` more answers than it has to."""
        self.embedder = embedder
        self._weights = {k: v.astype(np.float32) for k, v in np.load(WEIGHTS).items()}
        self.read = Batches(self._read, _CACHED + kept)

    def _read(self, texts: list[str]) -> list[Reading]:
        vectors = self.embedder.middle_vectors([prepared(text) for text in texts])
        return [
            Reading(self._is_english(text, tokens), fact_probability(self._weights, tokens))
            for text, tokens in zip(texts, vectors, strict=True)
        ]

    def _is_english(self, text: str, tokens: Vectors) -> bool:
        latin = len(_LATIN.findall(text))
        if len(_OTHER_SCRIPT.findall(text)) > latin:
            return False
        foreign = tokens.mean(axis=0) @ self._weights["foreign"] + self._weights["foreign_bias"]
        return not latin or bool(foreign < 0)


def fact_probability(weights: Mapping[str, Vectors], tokens: Vectors) -> float:
    """The mean of several small networks, whose weights are stacked on the first axis."""

    def layer(name: str, values: Vectors) -> Vectors:
        return values @ weights[name] + weights[f"{name}_bias"]

    words = layer("word", (tokens - weights["mean"]) / weights["spread"]).clip(0)
    edge = np.zeros_like(words[:, :1])
    padded = np.concatenate([edge, words, edge], axis=1)
    triples = np.concatenate([padded[:, :-2], words, padded[:, 2:]], axis=2)
    phrases = words + layer("phrase", triples).clip(0)
    pooled = np.concatenate([phrases.max(axis=1), phrases.mean(axis=1)], axis=1)[:, None]
    kinds = np.exp(layer("kind", pooled))[:, 0]  # the first kind is a fact
    return float((kinds[:, 0] / kinds.sum(axis=1)).mean())

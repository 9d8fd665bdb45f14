"""Says from a text's token vectors whether it is English, and whether it states a lasting fact.

`benchmarks/facts/fit_finder.py` fits the weights, and defines the same network in PyTorch.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from watcher.models.embedder import Embedder, Vectors

WEIGHTS = Path(__file__).with_name("classifier.npz")
_LINE_BREAKS = re.compile(r"\n\s*")
_LATIN = re.compile("[a-zA-Z]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_CACHED = 1024


def prepared(text: str) -> str:
    """The tokenizer drops line breaks, and they are a sign of pasted text."""
    return _LINE_BREAKS.sub(" ¶ ", text.strip())


class TextClassifier:
    def __init__(self, embedder: Embedder, weights: Mapping[str, Vectors] | None = None) -> None:
        self.embedder = embedder
        self._weights = {k: v.astype(np.float32) for k, v in (weights or np.load(WEIGHTS)).items()}
        self._read = lru_cache(_CACHED)(self._judge)

    def is_english(self, text: str) -> bool:
        """A text with no language of its own, such as a number, counts as English."""
        latin = len(_LATIN.findall(text))
        if len(_OTHER_SCRIPT.findall(text)) > latin:
            return False
        return not latin or self._read(text)[0]

    def fact_probability(self, text: str) -> float:
        return self._read(text)[1]

    def _judge(self, text: str) -> tuple[bool, float]:
        tokens = self.embedder.middle_vectors(prepared(text))
        foreign = tokens.mean(axis=0) @ self._weights["foreign"] + self._weights["foreign_bias"]
        return bool(foreign < 0), fact_probability(self._weights, tokens)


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

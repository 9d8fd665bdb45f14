"""Says whether a text holds a statement or conflicts with it, by reading both as one input.

The model is nli-deberta-v3-xsmall, with the changes that `benchmarks/facts/fit_matcher.py` fits.
They are added to its weights as it loads, and the sums are kept as small integers.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import erf, tanh
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from triggers.matching.matcher import Likelihoods
from watcher.models.deberta import EPSILON, HEADS, LAYERS, MAPS, SCALE, Deberta, distances
from watcher.models.embedder import Vectors
from watcher.models.onnx_parts import build, node, session
from watcher.models.stored_rows import WIDTH

WEIGHTS = Path(__file__).with_name("cross_encoder.npz")
_LARGEST = 63  # with 127, sums overflow on processors that have AVX2 but no VNNI
EARLY = 3  # layers, after which most pairs that neither hold nor conflict are known
_WORTH_READING = 0.25
_CACHED = 4096
_INPUTS = {"x": "float32", "apart": "int64", "apart_back": "int64"}
_CONSTANTS: dict[str, NDArray[Any]] = {
    "by_head": np.array([-1, HEADS, WIDTH // HEADS], np.int64),
    "by_token": np.array([-1, WIDTH], np.int64),
    "scale": np.array(SCALE, np.float32),
}


class CrossEncoder:
    def __init__(self, folder: Path) -> None:
        self._model = Deberta(folder)
        self._pooler = self._model.pair("pooler.dense")
        with np.load(WEIGHTS) as fitted:
            self._maps = {n: (fitted[n], fitted[f"{n}_bias"]) for n in ("early", "answer")}
            self._layers = [session(self._layer(number, fitted)) for number in range(LAYERS)]
        self.compare = lru_cache(_CACHED)(self._compare)

    def _compare(self, statement: str, text: str) -> Likelihoods:
        x = self._model.embed(self._model.tokens(statement, text))
        apart = distances(len(x))
        given = {"apart": apart, "apart_back": apart.transpose(0, 2, 1).copy()}
        for number, layer in enumerate(self._layers, 1):
            (x,) = layer.run(None, given | {"x": x})
            if number == EARLY:
                (either,) = self._chances("early", np.concatenate([x[0], x.mean(axis=0)]))
                if either < _WORTH_READING:
                    return Likelihoods()
        pooled = (self._pooler[0] @ x[0] + self._pooler[1]).tolist()
        active = np.array([value * (1 + erf(value / 2**0.5)) / 2 for value in pooled])
        return Likelihoods(*self._chances("answer", active))

    def _chances(self, name: str, values: Vectors) -> list[float]:
        weight, bias = self._maps[name]
        logits = (values @ weight + bias).tolist()
        return [round(0.5 + 0.5 * tanh(logit / 2), 3) for logit in logits]

    def _layer(self, number: int, fitted: Any) -> bytes:
        weights: dict[str, Any] = self._model.layer(number)
        for name in MAPS:
            if (change := f"{number}.{name}") + "_in" in fitted:
                narrow, widen = (fitted[f"{change}_{e}"].astype(np.float32) for e in ("in", "out"))
                weights[name] += narrow @ widen
            weights[name], weights[f"{name}_scale"] = _as_integers(weights[name])
        return build(list(_nodes()), weights | _CONSTANTS, _INPUTS, "y")


def _as_integers(matrix: Vectors) -> tuple[NDArray[np.int8], Vectors]:
    scales = np.abs(matrix).max(axis=0) / _LARGEST
    return np.rint(matrix / scales).astype(np.int8), scales


def _nodes() -> Iterator[bytes]:
    """One layer of DeBERTa (He et al., 2021), from x to y."""

    def linear(name: str, given: str, made: str) -> bytes:
        reads = f"{given} {name} {name}_scale - {name}_bias"
        return node("com.microsoft.DynamicQuantizeMatMul", reads, made)

    for name, made in ("query", "q"), ("key", "k"), ("value", "v"):
        yield linear(name, "x", f"{made}_flat")
        yield node("Reshape", f"{made}_flat by_head", f"{made}_split")
        yield node("Transpose", f"{made}_split", made, perm=[1, 0, 2])
    yield node("com.microsoft.FusedMatMul", "q k", "by_content", transB=1)
    yield node("MatMul", "q distance_key", "q_distances")
    yield node("GatherElements", "q_distances apart", "by_query", axis=2)
    yield node("MatMul", "k distance_query", "k_distances")
    yield node("GatherElements", "k_distances apart_back", "by_key_back", axis=2)
    yield node("Transpose", "by_key_back", "by_key", perm=[0, 2, 1])
    yield node("Sum", "by_content by_query by_key", "scores")
    yield node("Mul", "scores scale", "scaled")
    yield node("Softmax", "scaled", "attention")
    yield node("MatMul", "attention v", "heads")
    yield node("Transpose", "heads", "heads_split", perm=[1, 0, 2])
    yield node("Reshape", "heads_split by_token", "heads_flat")
    yield linear("mix", "heads_flat", "mixed")
    yield node("Add", "x mixed", "first_sum")
    yield node("LayerNormalization", "first_sum first first_bias", "middle", epsilon=EPSILON)
    yield linear("up", "middle", "wide")
    yield node("Gelu", "wide", "active")
    yield linear("down", "active", "narrow")
    yield node("Add", "middle narrow", "second_sum")
    yield node("LayerNormalization", "second_sum second second_bias", "y", epsilon=EPSILON)

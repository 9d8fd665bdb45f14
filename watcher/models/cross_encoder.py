"""Says whether a text holds a statement or conflicts with it, by reading both as one input.

The model is nli-deberta-v3-xsmall, with the changes that `benchmarks/facts/fit_matcher.py` fits.
They are added to its weights as it loads, and the sums are kept as small integers.
"""

from itertools import compress
from math import erf, tanh
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from triggers.matching.matcher import Likelihoods
from watcher.models.batches import Batches
from watcher.models.deberta import EPSILON, HEADS, LAYERS, SCALE, Deberta, distances
from watcher.models.layers import MAPS, layer, through
from watcher.models.onnx_parts import node, session
from watcher.models.stored_rows import Vectors

WEIGHTS = Path(__file__).with_name("cross_encoder.npz")
_LARGEST = 63  # with 127, sums overflow on processors that have AVX2 but no VNNI
EARLY = 3  # layers, after which most pairs that neither hold nor conflict are known
_WORTH_READING = 0.25
_CACHED = 2048  # more than are read for an owner with the most facts
_CONSTANTS: dict[str, NDArray[Any]] = {
    "each_head": np.array([HEADS, 1, 1], np.int64),
    "scale": np.array(SCALE, np.float32),
}
# DeBERTa's attention (He et al., 2021).
_SCORING = (
    node("Expand", "apart each_head", "places"),
    node("Expand", "apart_back each_head", "places_back"),
    node("com.microsoft.FusedMatMul", "q k", "by_content", transB=1),
    node("MatMul", "q distance_key", "q_distances"),
    node("GatherElements", "q_distances places", "by_query", axis=2),
    node("MatMul", "k distance_query", "k_distances"),
    node("GatherElements", "k_distances places_back", "by_key_back", axis=2),
    node("Transpose", "by_key_back", "by_key", perm=[0, 2, 1]),
    node("Sum", "by_content by_query by_key", "sum"),
    node("Mul", "sum scale", "scores"),
)


class CrossEncoder:
    def __init__(self, folder: Path, kept: int = 0) -> None:
        """It remembers `kept` more answers than it has to."""
        self._model = Deberta(folder)
        self._pooler = self._model.pair("pooler.dense")
        with np.load(WEIGHTS) as fitted:
            self._maps = {n: (fitted[n], fitted[f"{n}_bias"]) for n in ("early", "answer")}
            self._layers = [session(self._layer(number, fitted)) for number in range(LAYERS)]
        self.compare = Batches(self._compare, _CACHED + kept)  # of a statement and a text

    def _compare(self, pairs: list[tuple[str, str]]) -> list[Likelihoods]:
        inputs = [self._inputs(*pair) for pair in pairs]
        goes_on = list(map(self._is_worth_reading, through(self._layers[:EARLY], inputs)))
        worth = dict(compress(enumerate(inputs), goes_on))
        last = dict(zip(worth, through(self._layers[EARLY:], list(worth.values())), strict=True))
        return [self._answer(last[n]) if n in last else Likelihoods() for n in range(len(pairs))]

    def _inputs(self, statement: str, text: str) -> dict[str, NDArray[Any]]:
        x = self._model.embed(self._model.tokens(statement, text))
        apart = distances(len(x))
        return {"x": x, "apart": apart, "apart_back": apart.T.copy()}

    def _is_worth_reading(self, x: Vectors) -> bool:
        (either,) = self._chances("early", np.concatenate([x[0], x.mean(axis=0)]))
        return either >= _WORTH_READING

    def _answer(self, x: Vectors) -> Likelihoods:
        pooled = (self._pooler[0] @ x[0] + self._pooler[1]).tolist()
        active = np.array([value * (1 + erf(value / 2**0.5)) / 2 for value in pooled])
        return Likelihoods(*self._chances("answer", active))

    def _chances(self, name: str, values: Vectors) -> list[float]:
        weight, bias = self._maps[name]
        logits = (values @ weight + bias).tolist()
        return [round(0.5 + 0.5 * tanh(logit / 2), 3) for logit in logits]

    def _layer(self, number: int, fitted: Any) -> bytes:
        weights: dict[str, Any] = {}
        for name, values in self._model.layer(number):
            weights[name] = values
            if (change := f"{number}.{name}") + "_in" in fitted:
                narrow, widen = (fitted[f"{change}_{e}"].astype(np.float32) for e in ("in", "out"))
                weights[name] = narrow @ widen
                weights[name] += values
            if name in MAPS:
                weights[name], weights[f"{name}_scale"] = _as_integers(weights[name])
        return layer(weights | _CONSTANTS, HEADS, EPSILON, _SCORING, ("apart", "apart_back"))


def _as_integers(matrix: Vectors) -> tuple[NDArray[np.int8], Vectors]:
    """It overwrites the matrix, since copies would take most of the time."""
    scales = np.maximum(matrix.max(axis=0), -matrix.min(axis=0)) / _LARGEST
    matrix /= scales
    return np.rint(matrix, out=matrix).astype(np.int8), scales

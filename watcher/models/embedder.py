"""Turns texts into vectors with all-MiniLM-L6-v2. Importing this loads numpy."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from watcher.models.batches import Batches
from watcher.models.layers import MAPS, NORMS, layer, through
from watcher.models.onnx_parts import StoredWeights, build, node, session
from watcher.models.stored_rows import WIDTH, read_rows
from watcher.models.stored_rows import Vectors as Vectors

_MAX_TOKENS = 128
_MAX_CHARACTERS = 16 * _MAX_TOKENS  # the tokenizer reads all of a text before it cuts it
_CACHED = 2048  # 3 MiB of vectors
_SHORT = 160  # characters
_LAYERS, _MIDDLE, _HEADS, _EPSILON = 6, 3, 12, 1e-12
_BIASES = (
    *(f"attention.self.{name}" for name in MAPS[:3]),
    *(f"{name}.dense" for name in ("attention.output", "intermediate", "output")),
)
# The file, which its checksum pins, has numbers for the matrices, in place of names.
_FIRST_MATRICES, _TO_THE_NEXT_LAYER = (787, 788, 791, 797, 798, 799), 13


class Embedder:
    """The model in `folder`, on one thread. It writes nothing to disk.

    The token vectors of `kept` short texts are cached, at about 25 KiB each.
    """

    def __init__(self, folder: Path, kept: int = 0) -> None:
        self._path = folder / "onnx/model_quantized.onnx"
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")  # it cuts at _MAX_TOKENS
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        stored = StoredWeights(self._path)
        self._words_start = stored.start("embeddings.word_embeddings.weight_quantized")
        self._word_zero, self._word_scale = _zero_and_scale(stored, "word")
        self._kind, self._places = _rows(stored, "token_type")[0], _rows(stored, "position")
        layers = [session(_first_norm(stored))]
        layers += [session(_layer(stored, number)) for number in range(_LAYERS)]
        self._first_half, self._second_half = layers[: _MIDDLE + 1], layers[_MIDDLE + 1 :]
        self._vectors = Batches(self._means, max(kept, _CACHED))
        self._middles = Batches(self._read, kept, lambda text: len(text) <= _SHORT)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text, from its first 128 tokens."""
        rows = self._vectors([text[:_MAX_CHARACTERS] for text in texts])
        return np.array(rows, np.float32).reshape(len(texts), WIDTH)

    def middle_vectors(self, texts: Sequence[str]) -> list[Vectors]:
        """For each token, after three of the six layers. Tense, mood and person still show."""
        return self._middles(texts)

    def _read(self, texts: list[str]) -> list[Vectors]:
        return through(self._first_half, [{"x": self._tokens(text)} for text in texts])

    def _tokens(self, text: str) -> Vectors:
        readable = text[:_MAX_CHARACTERS].encode(errors="replace").decode()  # lone surrogates
        numbers = list(self._tokenizer.encode(readable).ids)
        rows = read_rows(self._path, self._words_start, np.uint8, numbers)
        words: Vectors = (rows - self._word_zero) * self._word_scale + self._kind
        return words + self._places[: len(words)]

    def _means(self, texts: list[str]) -> list[Vectors]:
        last = through(self._second_half, [{"x": middle} for middle in self._middles(texts)])
        means = (tokens.mean(axis=0) for tokens in last)
        return [mean / float(np.linalg.norm(mean)) for mean in means]


def _zero_and_scale(stored: StoredWeights, table: str) -> tuple[Vectors, Vectors]:
    name = f"embeddings.{table}_embeddings.weight"
    return stored[f"{name}_zero_point"].astype(np.float32), stored[f"{name}_scale"]


def _rows(stored: StoredWeights, table: str) -> Vectors:
    zero, scale = _zero_and_scale(stored, table)
    rows: Vectors = stored[f"embeddings.{table}_embeddings.weight_quantized"][:_MAX_TOKENS] - zero
    return rows * scale


def _first_norm(stored: StoredWeights) -> bytes:
    weights = {name: stored[f"embeddings.LayerNorm.{name}"] for name in ("weight", "bias")}
    norm = node("LayerNormalization", "x weight bias", "y", epsilon=_EPSILON)
    return build([norm], weights, {"x": "float32"}, "y")


def _layer(stored: StoredWeights, number: int) -> bytes:
    """One layer of BERT. The zero points of its matrices are all 0."""
    weights, within = {}, f"encoder.layer.{number}"
    for name, bias, first in zip(MAPS, _BIASES, _FIRST_MATRICES, strict=True):
        matrix = f"onnx::MatMul_{first + number * _TO_THE_NEXT_LAYER}"
        weights[name] = stored[f"{matrix}_quantized"]
        weights[f"{name}_scale"] = stored[f"{matrix}_scale"]
        weights[f"{name}_bias"] = stored[f"{within}.{bias}.bias"]
    for name, norm in NORMS.items():
        weights[name] = stored[f"{within}.{norm}.weight"]
        weights[f"{name}_bias"] = stored[f"{within}.{norm}.bias"]
    scale = float(1 / np.sqrt(np.float32(WIDTH / _HEADS)))
    scoring = node("com.microsoft.FusedMatMul", "q k", "scores", transB=1, alpha=scale)
    return layer(weights, _HEADS, _EPSILON, [scoring])

"""Reads nli-deberta-v3-xsmall's files, and prepares what its layers take as input."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from watcher.models.layers import MAPS, NORMS
from watcher.models.stored_rows import WIDTH, Vectors, read_rows
from watcher.models.word_pieces import SEPARATOR, START, WordPieces

LAYERS, HEADS = 12, 6
REACH = 48  # tokens that are further apart count as this far
SCALE = (3 * WIDTH / HEADS) ** -0.5
EPSILON = 1e-7
_STORED_MAPS = (
    *(f"attention.self.{name}_proj" for name in MAPS[:3]),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
)
_NO_DISTANCE = 256  # its row in the table of distances
_MOST_TOKENS = 80  # of each text
_MOST_CHARACTERS = 8 * _MOST_TOKENS


class Deberta:
    def __init__(self, folder: Path) -> None:
        self._pieces = WordPieces(folder / "tokenizer.json")
        self._path = folder / "model.safetensors"
        with self._path.open("rb") as file:
            self._index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._start = file.tell()
        self._norm = self.pair("deberta.embeddings.LayerNorm")
        rows = self._tensor("deberta.encoder.rel_embeddings.weight")
        near = rows[_NO_DISTANCE - REACH : _NO_DISTANCE + REACH + 1]
        self._distances = _normalised(near, *self.pair("deberta.encoder.LayerNorm"))

    def tokens(self, statement: str, text: str) -> list[int]:
        first, second = (self._pieces.numbers(t[:_MOST_CHARACTERS]) for t in (statement, text))
        return [START, *first[:_MOST_TOKENS], SEPARATOR, *second[:_MOST_TOKENS], SEPARATOR]

    def embed(self, tokens: list[int]) -> Vectors:
        start = self._offset("deberta.embeddings.word_embeddings.weight")
        return _normalised(read_rows(self._path, start, np.float32, tokens), *self._norm)

    def layer(self, number: int) -> Iterator[tuple[str, Vectors]]:
        """With the query and the key of each distance, for each head. One matrix at a time."""
        for name, stored in (*zip(MAPS, _STORED_MAPS, strict=True), *NORMS.items()):
            weight, bias = self.pair(f"deberta.encoder.layer.{number}.{stored}")
            if name in ("query", "key"):
                mapped = self._distances @ weight.T + bias
                yield f"distance_{name}", mapped.reshape(len(mapped), HEADS, -1).transpose(1, 2, 0)
            yield f"{name}_bias", bias
            yield name, weight.T

    def pair(self, name: str) -> tuple[Vectors, Vectors]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _tensor(self, name: str) -> Vectors:
        shape = self._index[name]["shape"]
        values = np.fromfile(self._path, np.float32, int(np.prod(shape)), offset=self._offset(name))
        return values.reshape(shape)

    def _offset(self, name: str) -> int:
        return int(self._start + self._index[name]["data_offsets"][0])


def distances(length: int) -> NDArray[np.int32]:
    """For each two tokens, the place of their distance in a layer's tables."""
    places = np.arange(length, dtype=np.int32)
    apart: NDArray[np.int32] = (places[:, None] - places).clip(-REACH, REACH)
    return apart + REACH


def _normalised(rows: Vectors, weight: Vectors, bias: Vectors) -> Vectors:
    centred = rows - rows.mean(axis=1, keepdims=True)
    scaled: Vectors = centred / np.sqrt(centred.var(axis=1, keepdims=True) + EPSILON)
    return scaled * weight + bias

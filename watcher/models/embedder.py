"""Turns texts into vectors with all-MiniLM-L6-v2. Importing this loads numpy."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from watcher.models.onnx_parts import extract, session
from watcher.models.stored_rows import WIDTH, read_rows

Vectors = NDArray[np.float32]

_MAX_TOKENS = 128
_MAX_CHARACTERS = 16 * _MAX_TOKENS  # the tokenizer reads all of a text before it cuts it
_CACHED = 2048  # 3 MiB of vectors
_SHORT = 160  # characters
_EMBEDDINGS_START = 288_599  # in the file, which its checksum pins
_EMBEDDED = "/embeddings/word_embeddings/Gather_output_0_quantized"
_MIDDLE = "/encoder/layer.2/output/LayerNorm/Add_1_output_0"


class Embedder:
    """The model in `folder`, on one thread. It writes nothing to disk.

    Each run takes one text: the model picks its int8 scale from all that it is given at once,
    so in a batch a text's vector would depend on its neighbours. The token vectors of `kept` short
    texts are cached, at about 25 KiB each.
    """

    def __init__(self, folder: Path, kept: int = 0) -> None:
        self._path = folder / "onnx/model_quantized.onnx"
        self._first_half = session(extract(self._path.read_bytes(), _MIDDLE, {_EMBEDDED: "uint8"}))
        self._second_half = session(
            extract(self._path.read_bytes(), "last_hidden_state", {_MIDDLE: "float32"})
        )
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")  # it cuts at _MAX_TOKENS
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        self._vector = lru_cache(_CACHED)(self._mean)
        self._kept_middle = lru_cache(kept)(self._middle)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text, from its first 128 tokens."""
        rows = [self._vector(text[:_MAX_CHARACTERS]) for text in texts]
        return np.array(rows, np.float32).reshape(len(texts), WIDTH)

    def cosine(self, a: str, b: str) -> float:
        return float(self._vector(a[:_MAX_CHARACTERS]) @ self._vector(b[:_MAX_CHARACTERS]))

    def token_vectors(self, text: str) -> Vectors:
        """A vector for each token of the text, with the marks of its start and end."""
        middle = self.middle_vectors(text)[None]
        inputs = {_MIDDLE: middle, "attention_mask": np.ones(middle.shape[:2], np.int64)}
        vectors: Vectors = self._second_half.run(None, inputs)[0][0]
        return vectors

    def middle_vectors(self, text: str) -> Vectors:
        """The same after three of the six layers, where tense, mood and person still show."""
        return self._kept_middle(text) if len(text) <= _SHORT else self._middle(text)

    def _middle(self, text: str) -> Vectors:
        readable = text[:_MAX_CHARACTERS].encode(errors="replace").decode()  # lone surrogates
        ids = np.array([self._tokenizer.encode(readable).ids], np.int64)
        inputs = {
            _EMBEDDED: read_rows(self._path, _EMBEDDINGS_START, np.uint8, ids[0].tolist())[None],
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vectors: Vectors = self._first_half.run(None, inputs)[0][0]
        return vectors

    def _mean(self, text: str) -> Vectors:
        mean: Vectors = self.token_vectors(text).mean(axis=0)
        return mean / float(np.linalg.norm(mean))

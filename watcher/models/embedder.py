"""Turns texts into vectors with all-MiniLM-L6-v2. Importing this loads numpy."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Vectors = NDArray[np.float32]

WIDTH = 384
_MAX_TOKENS = 128
_MAX_CHARACTERS = 16 * _MAX_TOKENS  # the tokenizer reads all of a text before it cuts it
_CACHED = 2048  # 3 MiB of vectors


class Embedder:
    """The model in `folder`, on one thread. It writes nothing to disk."""

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # else importing it starts reports to Microsoft
        import onnxruntime

        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")  # it cuts at _MAX_TOKENS
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(
            folder / "onnx/model_quantized.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._vector = lru_cache(_CACHED)(self._mean)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text, from its first 128 tokens."""
        rows = [self._vector(text[:_MAX_CHARACTERS]) for text in texts]
        return np.array(rows, np.float32).reshape(len(texts), WIDTH)

    def token_vectors(self, text: str) -> Vectors:
        """A vector for each token of the text, with the marks of its start and end."""
        # One text a run: the model picks its int8 scale from all that it is given at once,
        # so in a batch a text's vector would depend on its neighbours.
        readable = text[:_MAX_CHARACTERS].encode(errors="replace").decode()  # lone surrogates
        ids = np.array([self._tokenizer.encode(readable).ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vectors: Vectors = self._session.run(None, inputs)[0][0]
        return vectors

    def _mean(self, text: str) -> Vectors:
        mean: Vectors = self.token_vectors(text).mean(axis=0)
        return mean / float(np.linalg.norm(mean))

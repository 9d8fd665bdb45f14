"""Reads a few rows of the embeddings, which are most of a model, from its file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Vectors = NDArray[np.float32]

WIDTH = 384  # of both models


def read_rows(path: Path, start: int, kind: DTypeLike, numbers: Sequence[int]) -> NDArray[Any]:
    """A memory map would keep each page that it has touched."""
    size = WIDTH * np.dtype(kind).itemsize
    with path.open("rb", buffering=0) as file:
        rows = [os.pread(file.fileno(), size, start + number * size) for number in numbers]
    return np.frombuffer(b"".join(rows), kind).reshape(len(numbers), WIDTH)

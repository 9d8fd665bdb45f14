"""Reads a few rows of the embeddings, which are most of a model, from its file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

WIDTH = 384  # of both models


def read_rows(path: Path, start: int, kind: DTypeLike, numbers: Sequence[int]) -> NDArray[Any]:
    """A memory map would keep each page that it has touched."""
    rows = np.empty((len(numbers), WIDTH), kind)
    with path.open("rb", buffering=0) as file:
        for row, number in zip(rows, numbers, strict=True):
            file.seek(start + number * row.nbytes)
            file.readinto(row.data)
    return rows

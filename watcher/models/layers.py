"""A transformer's layer with 8-bit weights, as both models have it, and how layers are run."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from watcher.models.onnx_parts import build, node
from watcher.models.stored_rows import WIDTH, Vectors

Arrays = Mapping[str, NDArray[Any]]

# The linear maps and layer norms, under the names that the fitted weights use.
MAPS = "query", "key", "value", "mix", "up", "down"
NORMS = {"first": "attention.output.LayerNorm", "second": "output.LayerNorm"}


def layer(
    weights: Arrays,
    heads: int,
    epsilon: float,
    scoring: Iterable[bytes],
    inputs: Sequence[str] = (),
) -> bytes:
    """The graph from x to y. The nodes of `scoring` make scores of q, k and the further `inputs`.

    Each map has a matrix of integers, a `_scale` for each column, and a `_bias`.
    """
    given = dict(weights)
    for part in "", "_scale", "_bias":
        given[f"qkv{part}"] = np.hstack([given.pop(name + part) for name in MAPS[:3]])
    given["by_head"] = np.array([-1, 3 * heads, WIDTH // heads], np.int64)
    given["by_token"] = np.array([-1, WIDTH], np.int64)
    nodes = [
        _linear("qkv", "x", "all_flat"),
        node("Reshape", "all_flat by_head", "all_split"),
        node("Transpose", "all_split", "all", perm=[1, 0, 2]),
        node("Split", "all", "q k v", num_outputs=3),
        *scoring,
        node("Softmax", "scores", "attention"),
        node("MatMul", "attention v", "heads"),
        node("Transpose", "heads", "heads_split", perm=[1, 0, 2]),
        node("Reshape", "heads_split by_token", "heads_flat"),
        _linear("mix", "heads_flat", "mixed"),
        node("Add", "x mixed", "first_sum"),
        node("LayerNormalization", "first_sum first first_bias", "middle", epsilon=epsilon),
        _linear("up", "middle", "wide"),
        node("Gelu", "wide", "active"),
        _linear("down", "active", "narrow"),
        node("Add", "middle narrow", "second_sum"),
        node("LayerNormalization", "second_sum second second_bias", "y", epsilon=epsilon),
    ]
    return build(nodes, given, {"x": "float32"} | dict.fromkeys(inputs, "int32"), "y")


def through(layers: Sequence[Any], texts: Sequence[dict[str, NDArray[Any]]]) -> list[Vectors]:
    """Moves the x of each text on, and returns those.

    A run takes one text: a map picks its int8 scale from all that it is given at once, so a text's
    answer would depend on its neighbours. But all texts pass one layer before the next, which
    keeps its weights in the processor's cache, and takes as little as half the time.
    """
    for each in layers:
        for text in texts:
            (text["x"],) = each.run(["y"], text)
    return [text["x"] for text in texts]


def _linear(name: str, given: str, made: str) -> bytes:
    reads = f"{given} {name} {name}_scale - {name}_bias"
    return node("com.microsoft.DynamicQuantizeMatMul", reads, made)

"""Reads the weights of an ONNX model, and builds a small one, with far less memory than `onnx`.

An ONNX file is a protobuf message, and the field numbers are those of onnx.proto. This knows only
what our two models use.
"""

import mmap
import os
import struct
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Attribute = int | float | list[int]

_IR_VERSION, _GRAPH, _OPERATOR_SETS = 1, 7, 8  # of a model
_NODE, _WEIGHT, _INPUT, _OUTPUT = 1, 5, 11, 12  # of a graph
_READS, _WRITES, _OPERATOR, _ATTRIBUTE, _DOMAIN = 1, 2, 4, 5, 7  # of a node
_SIZES, _TYPE, _FLOATS, _INTEGERS, _WEIGHT_NAME, _DATA = 1, 2, 4, 5, 8, 9  # of a weight
_NAME = 1  # of an input, an output or an attribute
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
_VERSIONS = {"": 20, "com.microsoft": 1}


def session(model: bytes) -> Any:
    """It runs on one thread, and keeps no memory between runs."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # else importing it starts reports to Microsoft
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    # Our graphs are written in the form that its optimisations would give.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    made = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    made._model_bytes = None  # a copy of the weights, kept only for a change of provider
    return made


def node(operator: str, reads: str, writes: str, **attributes: Attribute) -> bytes:
    """Names are separated by spaces, and "-" leaves an optional input out."""
    domain, _, kind = operator.rpartition(".")
    parts = [_field(_READS, name.strip("-")) for name in reads.split()]
    parts += [_field(_WRITES, name) for name in writes.split()]
    parts += [_field(_ATTRIBUTE, _attribute(*named)) for named in attributes.items()]
    return _field(_NODE, b"".join([*parts, _field(_OPERATOR, kind), _field(_DOMAIN, domain)]))


def build(
    nodes: Sequence[bytes],
    weights: Mapping[str, NDArray[Any]],
    inputs: Mapping[str, str],
    output: str,
) -> bytes:
    """`inputs` gives the type of each."""
    graph: list[bytes | memoryview] = [*nodes, _tensor(_OUTPUT, output)]
    graph += [_tensor(_INPUT, *named) for named in inputs.items()]
    for name, values in weights.items():
        parts = [_field(_SIZES, size) for size in values.shape]
        parts += [_field(_TYPE, _TYPES[values.dtype.name]), _field(_WEIGHT_NAME, name)]
        about = b"".join([*parts, _header(_DATA, values.nbytes)])
        data = values.ravel().data.cast("B")
        graph += [_header(_WEIGHT, len(about) + len(data)), about, data]
    sets = [_field(_OPERATOR_SETS, _field(1, d) + _field(2, v)) for d, v in _VERSIONS.items()]
    return b"".join([_field(_IR_VERSION, 9), *sets, _header(_GRAPH, sum(map(len, graph))), *graph])


class StoredWeights:
    """Each is read from the file when it is asked for."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._index: dict[str, tuple[list[int], str, int, int]] = {}  # sizes, type, start, end
        types = {number: name for name, number in _TYPES.items()}
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as model:
            (graph,) = _fields(model, 0, len(model))[_GRAPH]
            for weight in _fields(model, *graph)[_WEIGHT]:
                fields = _fields(model, *weight)
                sizes = [_varint(model, start)[0] for start, _ in fields[_SIZES]]
                kind = types[_varint(model, fields[_TYPE][0][0])[0]]
                # A single zero point is a varint, and the bytes of the others are the values.
                (data,) = fields[_DATA] or fields[_FLOATS] or fields[_INTEGERS]
                name = model[slice(*fields[_WEIGHT_NAME][0])].decode()
                self._index[name] = sizes, kind, *data

    def __getitem__(self, name: str) -> NDArray[Any]:
        sizes, kind, start, end = self._index[name]
        with self._path.open("rb", buffering=0) as file:
            data = os.pread(file.fileno(), end - start, start)
        if not sizes and kind != "float32":
            return np.array(_varint(data, 0)[0], kind)
        return np.frombuffer(data, kind).reshape(sizes)

    def start(self, name: str) -> int:
        return self._index[name][2]


def _fields(model: mmap.mmap, at: int, end: int) -> defaultdict[int, list[tuple[int, int]]]:
    """Where the values of a message start and end, by the number of their field."""
    found = defaultdict(list)
    while at < end:
        key, start = _varint(model, at)
        length, at = _varint(model, start)
        if key & 7 == 2:
            start, at = at, at + length
        found[key >> 3].append((start, at))
    return found


def _tensor(field: int, name: str, kind: str = "float32") -> bytes:
    return _field(field, _field(_NAME, name) + _field(2, _field(1, _field(1, _TYPES[kind]))))


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, float):
        given, kind = b"\x15" + struct.pack("<f", value), 1
    elif isinstance(value, int):
        given, kind = _field(3, value), 2
    else:
        given, kind = b"".join(_field(8, number) for number in value), 7
    return _field(_NAME, name) + given + _field(20, kind)


def _field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return _as_varint(number << 3) + _as_varint(value)
    content = value.encode() if isinstance(value, str) else value
    return _header(number, len(content)) + content


def _varint(message: bytes | mmap.mmap, at: int) -> tuple[int, int]:
    value = shift = 0
    while message[at] & 0x80:
        value |= (message[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | message[at] << shift, at + 1


def _header(field: int, length: int) -> bytes:
    return _as_varint(field << 3 | 2) + _as_varint(length)


def _as_varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _as_varint(value >> 7)

"""Cuts a part out of an ONNX model, and builds a small one, with far less memory than `onnx`.

An ONNX file is a protobuf message, and the field numbers are those of onnx.proto. This knows only
what our two models use.
"""

import os
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

Attribute = int | float | list[int]

_IR_VERSION, _GRAPH, _OPERATOR_SETS = 1, 7, 8  # of a model
_NODE, _WEIGHT, _INPUT, _OUTPUT = 1, 5, 11, 12  # of a graph
_READS, _WRITES, _OPERATOR, _ATTRIBUTE, _DOMAIN = 1, 2, 4, 5, 7  # of a node
_SIZES, _TYPE, _WEIGHT_NAME, _DATA = 1, 2, 8, 9  # of a weight
_NAME = 1  # of an input, an output or an attribute
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_VERSIONS = {"": 20, "com.microsoft": 1}


def session(model: bytes) -> Any:
    """It runs on one thread, and keeps no memory between runs."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # else importing it starts reports to Microsoft
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False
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
    graph = [*nodes, *(_tensor(_INPUT, *named) for named in inputs.items())]
    for name, values in weights.items():
        parts = [_field(_SIZES, size) for size in values.shape]
        parts += [_field(_TYPE, _TYPES[values.dtype.name]), _field(_WEIGHT_NAME, name)]
        graph.append(_field(_WEIGHT, b"".join([*parts, _field(_DATA, values.tobytes())])))
    sets = [_field(_OPERATOR_SETS, _field(1, d) + _field(2, v)) for d, v in _VERSIONS.items()]
    whole = _field(_GRAPH, b"".join([*graph, _tensor(_OUTPUT, output)]))
    return b"".join([_field(_IR_VERSION, 9), *sets, whole])


def extract(model: bytes, output: str, given: Mapping[str, str]) -> bytes:
    """The model that computes `output`, with further inputs that are `given` with their type."""
    top = list(_fields(memoryview(model)))
    graph = list(_fields(next(value for number, value, _ in top if number == _GRAPH)))
    needed = {output}
    kept: list[bytes | memoryview] = []
    for number, node, whole in reversed(graph):  # a node stands after those that it reads from
        if number == _NODE and (needed & _names(node, _WRITES)).difference(given):
            needed |= _names(node, _READS)
            kept.insert(0, whole)
    for kind, name in (_WEIGHT, _WEIGHT_NAME), (_INPUT, _NAME):
        kept += [whole for n, value, whole in graph if n == kind and needed & _names(value, name)]
    kept += [_tensor(_INPUT, *named) for named in given.items()] + [_tensor(_OUTPUT, output)]
    versions = [whole for number, _, whole in top if number in (_IR_VERSION, _OPERATOR_SETS)]
    return b"".join([*versions, _header(_GRAPH, sum(map(len, kept))), *kept])


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview, memoryview]]:
    """Each field's number, its value, and all its bytes. A number's value is left empty."""
    end = 0
    while (start := end) < len(message):
        key, at = _varint(message, start)
        length, at = _varint(message, at)
        end = at + length if key & 7 == 2 else at
        yield key >> 3, message[at:end], message[start:end]


def _names(message: memoryview, field: int) -> set[str]:
    return {str(value, "utf-8") for number, value, _ in _fields(message) if number == field}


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


def _varint(message: memoryview, at: int) -> tuple[int, int]:
    value = shift = 0
    while message[at] & 0x80:
        value |= (message[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | message[at] << shift, at + 1


def _header(field: int, length: int) -> bytes:
    return _as_varint(field << 3 | 2) + _as_varint(length)


def _as_varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _as_varint(value >> 7)

"""Cuts a part out of an ONNX model, as `onnx.utils.extract_model` does with far more memory.

An ONNX file is a protobuf message, and the field numbers are those of onnx.proto. Only the one
pinned model is ever read, so this knows only what that file uses.
"""

from collections.abc import Iterator, Sequence

_IR_VERSION, _GRAPH, _OPERATOR_SETS = 1, 7, 8  # of a model
_NODE, _WEIGHT, _INPUT, _OUTPUT = 1, 5, 11, 12  # of a graph
_READS, _WRITES = 1, 2  # of a node
_WEIGHT_NAME = 8
_NAME = 1  # of an input or an output
_FLOAT_TENSOR = b"\x12\x04\x0a\x02\x08\x01"  # the type of one


def extract(model: bytes, output: str, given: Sequence[str] = ()) -> bytes:
    """The model that computes `output`, with the float tensors `given` as further inputs."""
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
    kept += [_tensor(_INPUT, name) for name in given] + [_tensor(_OUTPUT, output)]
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


def _tensor(field: int, name: str) -> bytes:
    value = _header(_NAME, len(name)) + name.encode() + _FLOAT_TENSOR
    return _header(field, len(value)) + value


def _varint(message: memoryview, at: int) -> tuple[int, int]:
    value = shift = 0
    while message[at] & 0x80:
        value |= (message[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | message[at] << shift, at + 1


def _header(field: int, length: int) -> bytes:
    header = [field << 3 | 2]
    while length > 0x7F:
        header.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*header, length])

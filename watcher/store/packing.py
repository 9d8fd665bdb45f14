"""A version's files as bytes: whole, or as a difference from the version that follows it."""

import re
import zlib
from typing import Any

from msgspec import json, msgpack

WHOLE_EVERY = 32  # so that reading a version applies fewer differences than this

Files = list[dict[str, Any]]  # BeliefFiles, as JSON has them

# Cuts depend on the content alone, so an edit leaves the pieces around it as they were.
_PIECE = re.compile(rb".{0,400}?(?:\\n|\}|, |\. |\\\",)|.{1,400}", re.DOTALL)
_SHORTEST_COPY = 12


def flatten(files: Files) -> bytes:
    """Lines are counted from the entry before, or one new line would alter every later entry."""
    flat = []
    for file in files:
        lines = [0, *(entry.get("line", 0) for entry in file["entries"])]
        steps = zip(file["entries"], lines, lines[1:], strict=False)
        flat.append(file | {"entries": [e | {"line": line - last} for e, last, line in steps]})
    return json.encode(flat, order="sorted")


def unflatten(flat: bytes) -> Files:
    files: Files = json.decode(flat)
    for file in files:
        line = 0
        for entry in file["entries"]:
            entry["line"] = line = line + entry["line"]
    return files


def pack(flat: bytes, following: bytes | None) -> bytes:
    """Whole if `following` is None."""
    return zlib.compress(flat if following is None else msgpack.encode(_parts(flat, following)))


def unpack(packed: bytes, following: bytes | None) -> bytes:
    """Raises ValueError."""
    try:
        data = zlib.decompress(packed)
    except zlib.error:
        raise ValueError("a stored version is damaged") from None
    if following is None:
        return data
    parts = msgpack.decode(data, type=list[bytes | tuple[int, int]])
    return b"".join(p if isinstance(p, bytes) else following[p[0] : p[1]] for p in parts)


def _parts(flat: bytes, base: bytes) -> list[bytearray | list[int]]:
    """Ranges of the base and new bytes. One pass, where difflib's time can be quadratic."""
    starts: dict[int, int] = {}
    for found in _PIECE.finditer(base):
        if len(found[0]) >= _SHORTEST_COPY:
            starts.setdefault(hash(found[0]), found.start())
    parts: list[bytearray | list[int]] = []
    for found in _PIECE.finditer(flat):
        piece, last = found[0], parts[-1] if parts else None
        if isinstance(last, list) and base.startswith(piece, last[1]):
            last[1] += len(piece)
        elif (start := starts.get(hash(piece))) is not None and base.startswith(piece, start):
            parts.append([start, start + len(piece)])
        elif isinstance(last, bytearray):
            last += piece
        else:
            parts.append(bytearray(piece))
    return parts

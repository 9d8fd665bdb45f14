"""Presents a log as UTF-8 JSON Lines, however it was packed, encoded or laid out."""

import io
import json
import os
import re
import zlib
from importlib import import_module
from typing import BinaryIO, NamedTuple, cast

from adapters.formats.text import MIB, decode, wide_encoding
from adapters.protocols import SourceError

MAX_WHOLE_BYTES = 64 * MIB

_PACKERS = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bz2",
    b"\xfd7zXZ": "lzma",
    b"\x28\xb5\x2f\xfd": "zstandard",
}
_PREAMBLE = re.compile(r"(?:\s++|(?:```|//|#)[^\n]*+)*+")
_DOCUMENT = re.compile(r"\[\s*+(?:[{\]]|\Z)|\{[ \t]*\n")
_WRAPPER = re.compile(  # {"session": "s1", "messages": [
    r'\{(?:\s*+"(?!role")\w+"\s*:\s*+(?:"[^"]*+"|[\w.]++)\s*,)*\s*+'
    r'"(?:messages|events|history|turns|records|items|data|conversation)"\s*:\s*\[(?=\s*+[{\]])'
)
_BETWEEN = re.compile(r"(?:[\s,\[\]}]++|(?:```|//|#)[^\n]*+)*+")
_DECODER = json.JSONDecoder(strict=False)


class Stream(NamedTuple):
    file: BinaryIO
    unit: str = "line"  # what a line of the stream is in the file
    whole: bool = False  # it was converted in memory, so reading it in parts saves nothing


def as_lines(file: BinaryIO, path: str) -> Stream:
    """Raises SourceError past the limit of size. Reading it raises OSError."""
    file.seek(0)
    start = file.read(4096)
    for magic, module in _PACKERS.items():
        if start and magic.startswith(start):  # the compressor has only just begun
            return Stream(io.BytesIO())
        if start.startswith(magic):
            file = cast(BinaryIO, io.BufferedReader(_Unpacked(file, module)))
            start = file.read(4096)
            break
    is_document = _is_document(decode(start))
    only_returns = b"\n" not in start and b"\r" in start.rstrip(b"\r")
    if not (is_document or only_returns or wide_encoding(start)):
        return Stream(file)
    file.seek(MAX_WHOLE_BYTES)
    if file.read(1):
        raise SourceError(
            f"{path}: is larger than {MAX_WHOLE_BYTES // MIB} MiB, the limit for a log that is not "
            "UTF-8 with one JSON object a line"
        )
    file.seek(0)
    text = decode(file.read())
    if is_document:
        return Stream(io.BytesIO(_one_a_line(text).encode()), "record", whole=True)
    return Stream(io.BytesIO(text.encode()), whole=True)


def _is_document(start: str) -> bool:
    first = _skip(_PREAMBLE, start, 0)
    is_wrapped = _WRAPPER.match(start, first) and "}\n{" not in start
    return bool(is_wrapped or _DOCUMENT.match(start, first))


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _one_a_line(text: str) -> str:
    """The records of an array, or of objects printed over several lines each."""
    wrapper = _WRAPPER.match(text, _skip(_PREAMBLE, text, 0))
    end = wrapper.end() if wrapper else 0
    lines: list[str] = []
    failures = 0
    while (start := _skip(_BETWEEN, text, end)) < len(text):
        if wrapper and text[start] == '"' and "]" in text[end:start]:
            break  # the wrapper's other keys
        try:
            end = _DECODER.raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            failures += 1  # each costs a pass over the text, to work out a line that we do not use
            end = _next_record(text, start) if failures < 100 else len(text)
            if not end:  # still being written, unless it is all there is
                return "".join(lines) or ("[?]\n" if text.rstrip().endswith("]") else "")
        lines.append(text[start:end].replace("\n", " ") + "\n")
    return "".join(lines)


def _next_record(text: str, start: int) -> int:
    """Where a record that opens like the broken one at `start` begins, or 0."""
    opening = re.compile(r'\{\s*"\w*"').match(text, start)
    return max(0, text.find(opening[0] if opening else "{", start + 1))


class _Unpacked(io.RawIOBase):
    """A compressed file that can seek, and that ends where it was cut short."""

    def __init__(self, packed: BinaryIO, module: str) -> None:
        self._packed = packed
        self._module = import_module(module)
        self._rewind()

    def _rewind(self) -> None:
        self._packed.seek(0)
        options = {"closefd": False} if self._module.__name__ == "zstandard" else {}
        self._reader = self._module.open(self._packed, "rb", **options)
        self._offset = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        target = offset + (self._offset if whence == os.SEEK_CUR else 0)
        if target < self._offset:
            self._rewind()
        while self._offset < target and self._take(min(MIB, target - self._offset)):
            pass
        return self._offset

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _take(self, size: int) -> bytes:
        damage = [getattr(self._module, name, zlib.error) for name in ("LZMAError", "ZstdError")]
        try:
            data: bytes = self._reader.read1(size)
        except EOFError:  # the compressor is still writing
            return b""
        except tuple(damage) as error:
            raise OSError("its compressed data is damaged") from error
        self._offset += len(data)
        return data

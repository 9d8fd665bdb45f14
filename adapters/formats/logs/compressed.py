"""Reads a log that is compressed with gzip, bzip2, xz or zstd."""

import io
import os
import zlib
from importlib import import_module
from typing import BinaryIO

from adapters.formats.text import MIB

MODULES = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bz2",
    b"\xfd7zXZ": "lzma",
    b"\x28\xb5\x2f\xfd": "zstandard",
}
MAX_EXPANSION = 500
_ALWAYS_ALLOWED = 16 * MIB
_LINE_BYTES = 64  # even an empty line takes about as long as this many bytes


class Decompressed(io.RawIOBase):
    """A compressed file that can seek, and that ends where it was cut short."""

    def __init__(self, packed: BinaryIO, module: str) -> None:
        self._packed = packed
        self._module = import_module(module)
        self._allowed = _ALWAYS_ALLOWED + MAX_EXPANSION * packed.seek(0, os.SEEK_END)
        self._rewind()

    def _rewind(self) -> None:
        self._packed.seek(0)
        options = {"closefd": False} if self._module.__name__ == "zstandard" else {}
        self._reader = self._module.open(self._packed, "rb", **options)
        self._offset = self._lines = 0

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
        except (*damage, MemoryError) as error:  # its header may ask for gigabytes
            raise OSError("its compressed data is damaged") from error
        self._offset += len(data)
        self._lines += data.count(b"\n")
        if max(self._offset, self._lines * _LINE_BYTES) > self._allowed:
            raise OSError(f"it expands past the limit of {MAX_EXPANSION} times its size")
        return data

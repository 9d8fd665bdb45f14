"""Opens and decodes files as people really save them, and never blocks on one that is none."""

import codecs
import os
import stat
from collections.abc import Hashable
from pathlib import Path
from typing import BinaryIO

from adapters.protocols import SourceError

MIB = 1024 * 1024
MAX_TEXT_BYTES = 8 * MIB

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # starts like the UTF-16 one, so it comes first
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_NOT_FILES = {stat.S_IFDIR: "a folder", stat.S_IFIFO: "a pipe (FIFO)", stat.S_IFSOCK: "a socket"}
_AS_CP1252 = "beliefwatch-cp1252"


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_AS_CP1252, _as_cp1252)


def wide_encoding(start: bytes) -> str | None:
    """The UTF-16 or UTF-32 codec that a file's first bytes call for, if any."""
    for bom, encoding in _BOMS:
        if start.startswith(bom):
            return encoding
    sample = start[:1024].strip(b"\0")  # a crash or a truncation leaves runs of NUL
    if b"\0" not in sample:
        return None
    shift = start[:1024].find(sample) % 2
    even, odd = sample[shift::2].count(0), sample[1 - shift :: 2].count(0)
    if max(even, odd) < max(4 * min(even, odd), len(sample) / 40):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def decode(data: bytes) -> str:
    """The text, with no BOM and with "\\n" for line ends. Bytes that are no UTF-8 are cp1252."""
    encoding = wide_encoding(data)
    text = data.decode(encoding, "replace") if encoding else data.decode("utf-8", _AS_CP1252)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "").strip("\0").removesuffix("\x1a")


def open_file(path: str | Path) -> BinaryIO:
    """Opens a regular file for reading. Raises SourceError, naming it and the cause."""
    try:
        _require_regular(path, os.stat(path))  # merely opening a FIFO would wake its writer
        file = open(path, "rb", opener=_without_blocking)  # noqa: SIM115
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error
    try:
        _require_regular(path, os.fstat(file.fileno()))
    except SourceError:
        file.close()
        raise
    return file


def _without_blocking(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _require_regular(path: str | Path, status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        kind = _NOT_FILES.get(stat.S_IFMT(status.st_mode), "a device")
        raise SourceError(f"{path}: is {kind}, not a file")


def unreadable(path: str | Path, error: Exception) -> SourceError:
    """The error to raise for a failed attempt to open or read."""
    if isinstance(error, FileNotFoundError):
        cause = "is a link to a file that is missing" if os.path.islink(path) else "is missing"
        return SourceError(f"{path}: {cause}")
    cause = getattr(error, "strerror", None) or str(error)
    return SourceError(f"{path}: cannot be read: {cause[:1].lower()}{cause[1:]}")


def read_dated_text(path: str | Path, limit: int = MAX_TEXT_BYTES) -> tuple[str, float]:
    """The text, and the mtime of the very file that it came from."""
    with open_file(path) as file:
        try:
            too_large = os.fstat(file.fileno()).st_size > limit
            data = b"" if too_large else file.read()
            modified_at = os.fstat(file.fileno()).st_mtime
        except OSError as error:
            raise unreadable(path, error) from error
    if too_large:
        raise SourceError(f"{path}: is larger than the limit of {limit / MIB:g} MiB")
    text = decode(data)
    if text.count("\0", 0, 8192) > 8:
        raise SourceError(f"{path}: holds binary data, not text")
    return text.replace("\0", ""), modified_at


def read_text(path: str | Path, limit: int = MAX_TEXT_BYTES) -> str:
    """The decoded content of a file. Raises SourceError, naming it and the cause."""
    return read_dated_text(path, limit)[0]


def file_stamp(path: str | Path) -> Hashable:
    """Changes when the file does, even if its mtime is put back. One stat; never raises."""
    try:
        status = os.stat(path)
    except OSError as error:
        return error.errno
    except ValueError:
        return 0
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

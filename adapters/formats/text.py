"""Opens files without blocking, and turns their bytes into text."""

import math
import os
import re
import stat
from codecs import BOM_UTF8
from collections.abc import Hashable
from pathlib import Path
from typing import BinaryIO

from adapters.protocols import SourceError

MIB = 1024 * 1024
MAX_TEXT_BYTES = 8 * MIB

_ENCODINGS = ["cp1252", "utf_16", "utf_32"]  # the last two need a BOM
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_PADDING = re.compile(rb"\0(?<!\0\0)\0{0,2}(?!\0)")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_NOT_FILES = {stat.S_IFDIR: "a folder", stat.S_IFIFO: "a pipe (FIFO)", stat.S_IFSOCK: "a socket"}
_SQLITE = b"SQLite format 3\0"


def is_wide(data: bytes) -> bool:
    """Whether NULs stand between the first characters, as they do in UTF-16 and UTF-32.

    Without a BOM these are often valid UTF-8 too, and the library cannot tell which is meant.
    """
    return len(_PADDING.findall(data, 0, 4096)) > max(1, min(len(data), 4096) // 500)


def encoding_of(data: bytes) -> str | None:
    """The codec that gives these very bytes again, with a BOM as U+FEFF. None if none fits."""
    wide = is_wide(data)
    if not wide and _is_utf8(data):
        return "utf_8"
    from charset_normalizer import from_bytes  # 2.5 MiB, which few users need

    best = from_bytes(
        data,
        cp_isolation=_WIDE if wide else _ENCODINGS,
        steps=1,
        chunk_size=512 if wide else 0,  # with no sample to judge, the first that fits is taken
        threshold=math.inf,  # beliefs may look like noise and still be text
        preemptive_behaviour=False,
    ).best()
    if best and best.encoding in ("utf_16", "utf_32"):
        return best.encoding + ("_le" if data.startswith(b"\xff") else "_be")
    if best is None or (best.encoding == "cp1252" and _has_a_line_in_utf8(data)):
        return None
    return best.encoding


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _has_a_line_in_utf8(data: bytes) -> bool:
    """Windows-1252 fits nearly any bytes, so one stray byte would garble a whole UTF-8 file."""
    return data.startswith(BOM_UTF8) or any(
        len(_BEYOND_ASCII.findall(line)) > 2 * line.count("\ufffd")
        for line in data.decode(errors="replace").splitlines()
    )


def _why_unreadable(data: bytes) -> str:
    if is_wide(data):
        return "is damaged or binary: it starts like UTF-16 or UTF-32, but is neither"
    lines = enumerate(data.splitlines(), 1)
    line = next((n for n, raw in lines if not _is_utf8(raw)), 1)
    return (
        f"is damaged, binary or in mixed encodings: line {line} is not UTF-8, "
        "and the whole is not Windows-1252. Save it as UTF-8"
    )


def decode(data: bytes, name: str | Path) -> str:
    """The text, with no BOM and with "\\n" for line ends. Raises SourceError, with the name."""
    if (encoding := encoding_of(data)) is None:
        raise SourceError(f"{name}: {_why_unreadable(data)}")
    text = data.decode(encoding)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "").strip("\0").removesuffix("\x1a")


def is_sqlite(start: bytes) -> bool:
    return start.startswith(_SQLITE)


def refuse_sqlite(path: str | Path, start: bytes) -> None:
    if is_sqlite(start):
        raise SourceError(
            f"{path}: holds binary data: it is a SQLite database. Read it with `adapter: sqlite`, "
            "whose queries `beliefwatch init --events FILE` drafts"
        )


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


def read_dated_bytes(path: str | Path, limit: int = MAX_TEXT_BYTES) -> tuple[bytes, float]:
    """The content, and the mtime of the very file that it came from."""
    with open_file(path) as file:
        try:
            too_large = os.fstat(file.fileno()).st_size > limit
            data = b"" if too_large else file.read()
            modified_at = os.fstat(file.fileno()).st_mtime
        except OSError as error:
            raise unreadable(path, error) from error
    if too_large:
        raise SourceError(f"{path}: is larger than the limit of {limit / MIB:g} MiB")
    return data, modified_at


def read_dated_text(path: str | Path, limit: int = MAX_TEXT_BYTES) -> tuple[str, float]:
    data, modified_at = read_dated_bytes(path, limit)
    refuse_sqlite(path, data)
    text = decode(data, path)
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

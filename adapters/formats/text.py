"""Opens files without blocking, and turns their bytes into text."""

import math
import os
import re
import stat
from collections.abc import Hashable
from pathlib import Path
from typing import BinaryIO

from adapters.protocols import SourceError

MIB = 1024 * 1024
MAX_TEXT_BYTES = 8 * MIB

# Left to try every code page, the library misreads short Windows-1252 texts.
_ENCODINGS = ["ascii", "utf_8", "cp1252", "utf_16", "utf_32"]  # the last two need a BOM
_WITHOUT_BOM = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_PADDED = re.compile(rb"[^\0]\0{1,3}[^\0]")
_NOT_FILES = {stat.S_IFDIR: "a folder", stat.S_IFIFO: "a pipe (FIFO)", stat.S_IFSOCK: "a socket"}
_SQLITE = b"SQLite format 3\0"


def is_padded(data: bytes) -> bool:
    """Whether NULs stand between the first characters, as they do in UTF-16 and UTF-32."""
    return _PADDED.search(data, 0, 4096) is not None


def encoding_of(data: bytes) -> str | None:
    """The codec that `decode` reads these bytes in, or None if none fits them all.

    Decoding and encoding with it gives the same bytes again; a BOM is the character U+FEFF.
    """
    from charset_normalizer import from_bytes

    padded = is_padded(data)
    matches = from_bytes(
        data,
        steps=1,
        threshold=math.inf,  # beliefs may look like noise and still be text
        cp_isolation=_ENCODINGS + _WITHOUT_BOM * padded,
        preemptive_behaviour=False,
    )
    best = matches.best()
    fitting = {name for match in matches for name in match.could_be_from_charset}
    if best is None:
        return None
    if best.encoding == "ascii" or ("utf_8" in fitting and not padded):
        return "utf_8"
    if best.encoding in ("utf_16", "utf_32"):
        return best.encoding + ("_le" if data.startswith(b"\xff") else "_be")
    return best.encoding


def decode(data: bytes) -> str:
    """The text, with no BOM and with "\\n" for line ends. A byte that is no text is U+FFFD."""
    text = data.decode(encoding_of(data) or "utf_8", "replace")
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
    refuse_sqlite(path, data)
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

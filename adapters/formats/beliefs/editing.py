"""Writes a belief file for the operator's `restore` and `purge`. The daemon never imports this."""

import contextlib
import fcntl
import os
import re
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from io import FileIO
from pathlib import Path

from adapters.formats.text import MIB, decode, encoding_of, read_dated_bytes
from adapters.protocols import SourceError

_LINE = re.compile(r"(\r\r\n|\r\n|\r|\n)")
_AROUND_THE_TEXT = re.compile(r"(\ufeff?\0*+)(.*?)(\x1a?+(?:(?<!\0)\0++)?)", re.DOTALL)
_PATIENCE = 2.0


def read_bytes(path: str) -> bytes | None:
    """None if the file is missing. Raises SourceError."""
    return read_dated_bytes(path)[0] if os.path.exists(path) else None


def text_of(data: bytes) -> str:
    """Of a damaged file, what a preview can show of it."""
    text = decode(data, "it") if encoding_of(data) else data.decode(errors="replace")
    return text.replace("\0", "")


def respelled(old: bytes, text: str, mend: bool = False) -> bytes | None:
    """The text in that file's encoding, with the very bytes of each line that it already has.

    None if the encoding cannot spell it. To `mend` is to drop the NULs that a crash leaves.
    """
    encoding = encoding_of(old)
    if encoding is None or (mend and "\0" in decode(old, "it")):
        return text.encode() if mend else None
    try:
        around = _AROUND_THE_TEXT.fullmatch(old.decode(encoding))
        assert around
        parts = _LINE.split(around[2])
        body = _with_lines(parts[::2], [*parts[1::2], ""], text_of(old), text)
        whole = f"{around[1]}{body}{around[3]}"
        new = (whole.replace("\0", "") if mend else whole).encode(encoding)
    except (UnicodeError, IndexError):
        return None
    return new if text_of(new) == text else None


def _with_lines(lines: list[str], ends: list[str], old_text: str, text: str) -> str:
    old, new = old_text.split("\n"), text.split("\n")
    start, stop = _common_ends(old, new)
    between = SequenceMatcher(None, old[start : len(old) - stop], new[start : len(new) - stop])
    sources = {n: n for n in range(start)}
    sources |= {len(new) - n: len(old) - n for n in range(1, stop + 1)}
    for _, a, a_end, b, b_end in between.get_opcodes():
        sources.update(
            zip(range(start + b, start + b_end), range(start + a, start + a_end), strict=False)
        )
    usual = max(dict.fromkeys(ends[:-1]), key=ends.count, default="\n")
    out = []
    for number, line in enumerate(new):
        source = sources.get(number, -1)
        out.append(lines[source] if source >= 0 and old[source] == line else line)
        out.append((ends[source] or usual) if number < len(new) - 1 else "")
    return "".join(out)


def _common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items are the same at the start, and how many more at the end."""
    most = min(len(old), len(new))
    start = next((n for n in range(most) if old[n] != new[n]), most)
    return start, next((n for n in range(most - start) if old[~n] != new[~n]), most - start)


@contextlib.contextmanager
def held(path: str, expected: bytes | None) -> Iterator[FileIO | None]:
    """The file as it was previewed, which on Linux nobody else can open until the block ends."""
    try:
        with contextlib.nullcontext() if expected is None else FileIO(path, "r+") as file:
            if file:
                _lease(file, path)
            if (file.readall() if file else read_bytes(path)) != expected:
                raise SourceError(f"{path} changed after the preview; nothing was written")
            yield file
    except OSError as error:
        raise SourceError(f"{error.filename or path} cannot be written: {error.strerror}") from None


def overwrite(file: FileIO, old: bytes, new: bytes) -> None:
    """In place: a new file would lose its links, and what is written through an open descriptor."""
    descriptor = file.fileno()
    if len(new) > len(old):
        try:  # first, so that a full disk leaves the file as it was
            _write(descriptor, new[len(old) :], len(old))
        except OSError:
            os.ftruncate(descriptor, len(old))
            raise
    _write(descriptor, new[: len(old)], 0)
    # Where there is no lease, the agent may have appended meanwhile.
    read, written = max(len(old), len(new)), len(new)
    while appended := os.pread(descriptor, MIB, read):
        _write(descriptor, appended, written)
        read, written = read + len(appended), written + len(appended)
    if written < read:
        os.ftruncate(descriptor, written)
    os.fsync(descriptor)


def create(path: str, data: bytes) -> None:
    """With its folder's owner, so that the agent can write it even if root restored it."""
    target = Path(os.path.realpath(path))
    new_folders = [folder for folder in target.parents if not folder.exists()]
    status = target.parents[len(new_folders)].stat()
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("xb") as file:
        os.fchmod(file.fileno(), status.st_mode & 0o666)
        file.write(data)
    for each in (target, *new_folders):
        with contextlib.suppress(PermissionError):
            os.chown(each, status.st_uid, status.st_gid)


def _write(descriptor: int, data: bytes, place: int) -> None:
    while data:
        written = os.pwrite(descriptor, data, place)
        data, place = data[written:], place + written


def _lease(file: FileIO, path: str) -> None:
    if sys.platform != "linux":
        return
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            # Whoever waits for the file signals us, by default with one that ends the process.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        except BlockingIOError:
            if time.monotonic() < deadline:
                time.sleep(0.02)
                continue
            problem = f"{path} is open in another program, whose write could be lost"
            raise SourceError(f"{problem}; nothing was written") from None
        except OSError:  # another user's file, or a file system that has no leases
            pass
        return

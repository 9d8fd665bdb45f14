"""Follows JSON Lines logs by their content, through rotation, truncation and replacement.

    batch = read_batch(path, position)  # raises SourceError; a first position is Position()
    records, problems = batch.records()  # (line number, object) pairs; or decode batch.lines
    if batch.restarted:  # lines may come again: see adapters.formats.logs.dedupe
        ...
    position = batch.position  # a msgspec Struct, to keep in the cursor
    more = batch.more

`batches` does the same for many files, and for rotated ones, with one position for them all.
"""

import io
import os
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing
from hashlib import blake2s
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

import msgspec
from msgspec.structs import replace

from adapters.formats.beliefs.structured import well_formed
from adapters.formats.logs.records import MAX_LINE_BYTES, Record, decode_line, is_finished
from adapters.formats.logs.streams import Stream, as_lines
from adapters.formats.text import MIB, open_file, unreadable
from adapters.protocols import SourceError

BATCH_BYTES = 2 * MIB

_SAMPLE_BYTES = 4096
_HEAD_LINES = 6
_CRC = 4  # bytes
_ABSENT_MARKS = 8  # a file that is gone may be on its way to another name


class Mark(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """How far one file was read. Names and inodes are reused, so it is known by its content."""

    signature: bytes  # of the file as it then was
    head: bytes = b""  # a checksum for each of its first lines
    anchor: int = 0  # the checksum of the bytes before `offset`
    offset: int = 0
    line: int = 1  # the number of the line at `offset`
    finished: bool = True  # there is no more to read while the signature stays the same
    skipping: bool = False  # `offset` is inside a line that is too long


class Position(msgspec.Struct, frozen=True, omit_defaults=True):
    marks: tuple[Mark, ...] = ()  # under 60 bytes a file


class Batch(msgspec.Struct):
    """Whole lines of one file."""

    position: Position
    path: str
    lines: list[bytes] = []
    first_line: int = 1
    unit: str = "line"
    more: bool = False  # this file, or another, has more to read
    continues: bool = False  # the next batch is of the same file
    restarted: bool = False  # an unknown file is read from its start, after others were
    replaced: bool = False  # with `restarted`: a file that we knew is gone, so this may repeat it
    known_lines: int = 0  # with `restarted`: how many of its first lines a known file began with
    size: int = 0  # in bytes
    too_long: int = 0  # the number of a line that was passed over for its length
    error: str = ""  # why the file cannot be read

    def place(self, line: int) -> str:
        return f"{well_formed(self.path)}, {self.unit} {line}"

    def problems(self) -> list[str]:
        """The lines that are not in `lines` at all, each with its place and cause."""
        cause = f"longer than the limit of {MAX_LINE_BYTES // MIB} MiB"
        return [f"{self.place(self.too_long)}: {cause}"] if self.too_long else []

    def records(self) -> tuple[list[tuple[int, Record]], list[str]]:
        """The objects with their line numbers, and the place and cause of each bad line."""
        records, problems = [], self.problems()
        for number, line in enumerate(self.lines, self.first_line):
            found, problem = decode_line(line)
            records += [(number, record) for record in found]
            if problem:
                problems.append(f"{self.place(number)}: {problem}")
        return records, problems


def read_batch(
    path: str | Path, position: Position | None = None, limit: int = BATCH_BYTES
) -> Batch:
    """The next lines of one file, about `limit` bytes of them. Raises SourceError."""
    position = position or Position()
    with closing(batches([str(path)], position, limit=limit)) as found:
        batch = next(found, Batch(position, str(path)))
    if batch.error:
        raise SourceError(batch.error)
    return batch


def batches(
    paths: Sequence[str],
    position: Position,
    rotated: Collection[str] = (),
    lookalikes: Collection[str] = (),
    limit: int = BATCH_BYTES,
) -> Generator[Batch, None, None]:
    """What is new in these files, in their order. Stop at any batch, and keep its position.

    `rotated` names those of `paths` that are archives of the others, and `lookalikes` those to
    read only if they continue a known file. One that cannot be read gives a batch with an `error`.
    """
    signatures = {}
    for path in paths:
        try:
            with open_file(path) as file:
                signatures[path] = _signature(file)
        except (SourceError, OSError) as error:
            yield _failure(path, position, error)
    finished = {mark.signature for mark in position.marks if mark.finished}
    changed = [path for path, signature in signatures.items() if signature not in finished]
    follower = _Follower(position, set(signatures.values()), limit)
    for path in changed:
        try:
            with open_file(path) as file:
                if path not in lookalikes or follower.knows(file, path):
                    yield from follower.read(file, path, path in rotated, last=path == changed[-1])
        except (SourceError, OSError) as error:
            yield _failure(path, Position(tuple(follower.marks)), error)


def _failure(path: str, position: Position, error: Exception) -> Batch:
    cause = error if isinstance(error, SourceError) else unreadable(path, error)
    return Batch(position, path, error=str(cause))


class _Follower:
    def __init__(self, position: Position, present: set[bytes], limit: int) -> None:
        self.marks = list(position.marks)
        self._present = present
        self._limit = limit
        self._is_first_read = not any(mark.offset for mark in self.marks)

    def knows(self, file: BinaryIO, path: str) -> bool:
        lines = as_lines(file, path).file
        known, cut_short = self._recognise(lines, _read_at(lines, 0, _SAMPLE_BYTES))
        return known is not None and not cut_short

    def read(self, file: BinaryIO, path: str, is_archive: bool, last: bool) -> Iterator[Batch]:
        signature = _signature(file)
        self._present.add(signature)
        stream = as_lines(file, path)
        start = _read_at(stream.file, 0, _SAMPLE_BYTES)
        known, cut_short = self._recognise(stream.file, start)
        if known and known.signature == signature:  # we stopped in the middle of this very file
            cut_short = False
        # It may be a copy under way, and what it gains later is then no news either.
        is_copy = cut_short and is_archive
        if is_copy:
            known = None
        restarted = known is None and any(mark.offset for mark in self.marks)
        replaced = restarted and (cut_short or self._lost_a_file())
        mark = known or Mark(signature)
        if known and known.signature != signature and known.signature in self._present:
            known = None  # that is another file's mark, and this file is a longer copy of it
        before = _read_at(stream.file, max(0, mark.offset - _SAMPLE_BYTES), mark.offset)
        while True:
            batch = Batch(Position(), path, [], mark.line, stream.unit)
            batch.restarted, batch.replaced = restarted, replaced
            batch.known_lines = self._known_lines(start) if restarted else 0
            mark, taken = self._take(stream, mark, batch)
            before = (before + taken[-_SAMPLE_BYTES:])[-_SAMPLE_BYTES:]
            if len(start) < min(mark.offset, _SAMPLE_BYTES):  # it has grown meanwhile
                start = _read_at(stream.file, 0, _SAMPLE_BYTES)
            head = _head(start[: mark.offset])
            mark = replace(mark, signature=signature, head=head, anchor=crc32(before))
            batch.continues = not mark.finished
            batch.more = batch.continues or not last
            # Any file may continue a blank start, such as a table's header leaves.
            is_blank = not (head or mark.skipping) and mark.offset < _SAMPLE_BYTES
            kept = Mark(signature) if (is_copy or is_blank) and mark.finished else mark
            batch.position = self._keep(kept, known, prune=not batch.more)
            del taken
            yield batch
            if mark.finished or _signature(file) != signature:
                return
            known, restarted, replaced = mark, False, False

    def _recognise(self, file: BinaryIO, start: bytes) -> tuple[Mark | None, bool]:
        """The furthest mark that the file continues, and whether it ends before a further one."""
        head = _settled_head(start)
        alike = [
            mark
            for mark in self.marks
            if mark.offset and (head.startswith(mark.head[:-_CRC]) or mark.head.startswith(head))
        ]
        further: list[Mark] = []
        for mark in sorted(alike, key=lambda mark: -mark.offset):
            agrees = head.startswith(mark.head) or mark.head.startswith(head)
            if mark.offset <= len(start):  # its last line may have grown since
                before = start[: mark.offset]
            elif agrees:
                before = _read_at(file, max(0, mark.offset - _SAMPLE_BYTES), mark.offset)
            else:
                continue
            complete = len(before) == min(mark.offset, _SAMPLE_BYTES)
            if complete and crc32(before) == mark.anchor:
                since = self.marks[self.marks.index(mark) :]  # an earlier one was cut back to it
                return mark, any(other in since for other in further)
            if not complete and head and mark.head:
                further.append(mark)
        return None, bool(further)

    def _known_lines(self, start: bytes) -> int:
        head = _settled_head(start)
        heads = [mark.head for mark in self.marks if mark.head[:_CRC] == head[:_CRC]]
        sizes = range(_CRC, len(head) + 1, _CRC)
        return sum(any(other.startswith(head[:size]) for other in heads) for size in sizes)

    def _lost_a_file(self) -> bool:
        return any(mark.offset and mark.signature not in self._present for mark in self.marks)

    def _take(self, stream: Stream, mark: Mark, batch: Batch) -> tuple[Mark, bytes]:
        """Fills the batch. Returns the mark after it, and the last bytes up to there."""
        stream.file.seek(mark.offset)
        data = stream.file.read(self._limit)
        cut = len(data) == self._limit
        lines = io.BytesIO(data).readlines()
        earlier = max(0, len(data) - len(lines[-1]) - _SAMPLE_BYTES) if lines else 0
        data = data[earlier:]  # only its end is needed now, and a whole one is dear to copy
        if cut and not data.endswith((b"\n", b"\0")):  # truncation can leave a vast run of NUL
            ending = stream.file.readline(MAX_LINE_BYTES)
            data, lines[-1] = data + ending, lines[-1] + ending
        rest = lines.pop() if lines and not lines[-1].endswith(b"\n") else b""
        line, skipping = mark.line + len(lines), mark.skipping
        if skipping and lines:
            lines[0], skipping = b"\n", False
        if stream.is_table and rest:
            # The row may be whole, or may grow. A writer that has ended its rows so far will end
            # this one too. Of any other we take it now, and skip it when its line end comes.
            data, cut = data[: -len(rest)], False
            if not skipping and (mark.skipping or self._is_first_read):
                lines.append(rest)
                skipping = True
        elif skipping:
            pass
        elif len(rest) >= MAX_LINE_BYTES:
            batch.too_long, skipping = line, True
        elif is_finished(rest):
            lines.append(rest)
        elif rest := rest.lstrip(b"\0"):
            data = data[: -len(rest)]
            cut = cut and bool(data)
        batch.lines, batch.size = lines, earlier + len(data)
        offset = mark.offset + batch.size
        return replace(mark, offset=offset, line=line, finished=not cut, skipping=skipping), data

    def _keep(self, mark: Mark, instead_of: Mark | None, prune: bool) -> Position:
        self.marks = [
            other
            for other in self.marks
            if other is not instead_of and other.signature != mark.signature
        ]
        self.marks.append(mark)
        if prune:
            absent = [
                old for old in self.marks if old.offset and old.signature not in self._present
            ]
            present = [kept for kept in self.marks if kept.signature in self._present]
            self.marks = absent[-_ABSENT_MARKS:] + present
        return Position(tuple(self.marks))


def _signature(file: BinaryIO) -> bytes:
    """Survives a rename. Holds content too: inode, size and mtime can all recur within a tick."""
    status = os.fstat(file.fileno())
    ends = (os.pread(file.fileno(), 512, start) for start in (0, max(0, status.st_size - 512)))
    facts = f"{status.st_ino} {status.st_size} {status.st_mtime_ns}".encode()
    return blake2s(b"".join((facts, *ends)), digest_size=8).digest()


def _head(start: bytes) -> bytes:
    lines = list(filter(None, (line.strip(b"\0 \t\r") for line in start.split(b"\n"))))
    return b"".join(crc32(line).to_bytes(_CRC) for line in lines[:_HEAD_LINES])


def _settled_head(start: bytes) -> bytes:
    """Without a last line that is still being written."""
    last = start.rpartition(b"\n")[2] if len(start) < _SAMPLE_BYTES else b""
    return _head(start if is_finished(last) else start.removesuffix(last))


def _read_at(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(end - start)

"""The settings of the `files` adapter, and its reader."""

import os
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from adapters.files.beliefs import belief_cautions, read_beliefs
from adapters.files.log import LogReading
from adapters.files.patterns import OWNER, Pattern
from adapters.formats.logs.events import EventParser
from adapters.formats.logs.fields import FieldMap
from adapters.formats.logs.times import EARLIEST
from adapters.formats.text import file_stamp
from adapters.protocols import Context, Paths, Source
from triggers.domain.beliefs import BeliefFile
from triggers.domain.readings import Reading
from triggers.domain.settings import about

_MAX_FOLDERS = 8


class FilesSource(Source, frozen=True, kw_only=True):
    beliefs: Annotated[
        Paths, about("A path, a glob or a list. With {owner} in it, beliefs are kept per owner.")
    ]
    events: Annotated[Paths, about("The log of turns, as JSON or CSV: a path, a glob or a list.")]
    fields: FieldMap = FieldMap()

    def __post_init__(self) -> None:
        if len({OWNER in str(path) for path in self.beliefs}) > 1:
            raise ValueError(f"either every path of `beliefs` holds {OWNER}, or none does")
        if any(OWNER in str(path) for path in self.events):
            raise ValueError(f"`events` cannot hold {OWNER}: use *, and log each event's `owner`")

    def open(self, context: Context) -> "FilesReader":
        return FilesReader(self, context)


class FilesReader:
    __slots__ = ("_beliefs", "_context", "_events", "_fields", "_globs", "_plain", "_unsettled")

    def __init__(self, source: FilesSource, context: Context) -> None:
        self._context = context
        self._fields = source.fields
        self._beliefs = tuple(Pattern(str(path)) for path in source.beliefs)
        self._events = tuple(Pattern(str(path)) for path in source.events)
        self._globs = tuple(pattern for pattern in self._beliefs + self._events if pattern.is_glob)
        self._plain = self._plain_paths()
        self._unsettled = False

    def _plain_paths(self) -> tuple[str, ...]:
        return tuple(each.text for each in self._beliefs + self._events if not each.is_glob)

    def stamp(self) -> Hashable:
        if self._unsettled:
            return None
        stamps = hash(tuple(map(file_stamp, self._plain)))  # one number is quicker to compare
        return (stamps, *map(Pattern.stamp, self._globs)) if self._globs else stamps

    def read(self, cursor: bytes | None) -> Reading:
        beliefs, blind = read_beliefs(self._beliefs)
        files = [file for own in (beliefs or {}).values() for file in own]
        names = sorted({os.path.basename(file.name) for file in files})[:50]
        parser = EventParser(self._fields, self._context.timezone, names, takes_undated=True)
        log = LogReading(self._events, parser, self._fields, cursor, partial(self._seen_at, files))
        reading = log.read()
        # A writer that was not told of a rotation goes on writing to the renamed file.
        self._plain = self._plain_paths() + log.still_written
        self._unsettled = log.awaits_new_file
        reading.beliefs = beliefs
        reading.blind = blind + reading.blind
        reading.cautions += belief_cautions(files)
        return reading

    def _seen_at(self, beliefs: Sequence[BeliefFile], log: str) -> float:
        """Now, unless the log was last written before the beliefs: its turns are no later."""
        now = self._context.now()
        with suppress(OSError):
            written = os.stat(log).st_mtime
            if any(EARLIEST < written < file.modified_at for file in beliefs):
                return min(now, written)
        return now

    def folders(self) -> Sequence[Path]:
        bases = dict.fromkeys(pattern.base for pattern in self._beliefs + self._events)
        return [Path(base) for base in bases][:_MAX_FOLDERS]

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        from adapters.formats.beliefs.git import git_versions

        return git_versions(Path(file.path), file.name)

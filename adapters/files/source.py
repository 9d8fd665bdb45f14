"""The adapter's settings, and the reader that joins its beliefs and its logs."""

import os
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

from adapters.files.beliefs import read_beliefs
from adapters.files.log import LogReading
from adapters.files.patterns import OWNER, Pattern
from adapters.formats.logs.events import EventParser
from adapters.formats.logs.fields import FieldMap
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
    events: Annotated[Paths, about("The JSON Lines log of turns: a path, a glob or a list.")]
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
        stamps = tuple(map(file_stamp, self._plain))
        return (stamps, *map(Pattern.stamp, self._globs)) if self._globs else stamps

    def read(self, cursor: bytes | None) -> Reading:
        beliefs, blind = read_beliefs(self._beliefs)
        names = {
            os.path.basename(file.name) for files in (beliefs or {}).values() for file in files
        }
        parser = EventParser(self._fields, self._context.timezone, sorted(names)[:50])
        log = LogReading(self._events, parser, self._fields, cursor)
        reading = log.read()
        # A writer that was not told of a rotation goes on writing to the renamed file.
        self._plain = self._plain_paths() + log.still_written
        self._unsettled = log.awaits_new_file
        reading.beliefs = beliefs
        reading.blind = blind + reading.blind
        return reading

    def folders(self) -> Sequence[Path]:
        bases = dict.fromkeys(pattern.base for pattern in self._beliefs + self._events)
        return [Path(base) for base in bases][:_MAX_FOLDERS]

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        from adapters.formats.beliefs.git import git_versions

        return git_versions(Path(file.path), file.name)

"""The settings of the `sqlite` adapter, and its reader."""

from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Annotated
from zlib import crc32

import msgspec

from adapters.files.beliefs import belief_cautions, read_beliefs
from adapters.files.patterns import Pattern
from adapters.formats.logs.events import EventParser
from adapters.formats.logs.fields import FieldMap
from adapters.formats.sqlite import database_stamp, read_only, written_at
from adapters.protocols import Context, Paths, Source, SourceError
from adapters.sqlite.beliefs import query_beliefs
from adapters.sqlite.queries import Query
from adapters.sqlite.turns import TurnsReading
from triggers.domain.beliefs import BeliefFile
from triggers.domain.readings import Reading
from triggers.domain.settings import about


class SqliteSource(Source, frozen=True, kw_only=True):
    database: Annotated[Path, about("The SQLite file. It is opened read-only.")]
    turns_query: Annotated[
        str, about("A SELECT that gives id, role and text, and may give ts, session and owner.")
    ]
    beliefs_query: Annotated[
        str, about("A SELECT that gives text, and may give updated_at, key, section and owner.")
    ] = ""
    beliefs: Annotated[Paths, about("Belief files, in place of `beliefs_query`.")] = Paths()
    fields: FieldMap = FieldMap()

    def __post_init__(self) -> None:
        if bool(self.beliefs_query) == bool(self.beliefs):
            raise ValueError("give one of `beliefs_query` and `beliefs`")

    def open(self, context: Context) -> "SqliteReader":
        return SqliteReader(self, context)


class SqliteReader:
    def __init__(self, source: SqliteSource, context: Context) -> None:
        self._source = source
        self._context = context
        self._files = tuple(Pattern(str(path)) for path in source.beliefs)

    def stamp(self) -> Hashable:
        return database_stamp(self._source.database), *map(Pattern.stamp, self._files)

    def read(self, cursor: bytes | None) -> Reading:
        source, zone = self._source, self._context.timezone
        turns = TurnsReading(
            Query(source.database, "turns_query", source.turns_query),
            EventParser(source.fields, zone, takes_undated=True),
            crc32(msgspec.json.encode((source.turns_query, source.fields))),
        )
        with read_only(source.database) as connection:
            reading = turns.read(connection, cursor, self._context.now())
            if source.beliefs_query:
                query = Query(source.database, "beliefs_query", source.beliefs_query)
                modified = written_at(source.database)
                try:
                    reading.beliefs = query_beliefs(connection, query, zone, modified)
                except SourceError as error:
                    reading.blind += (str(error),)
        if self._files:
            reading.beliefs, blind = read_beliefs(self._files)
            reading.blind += blind
            for files in (reading.beliefs or {}).values():
                reading.cautions += belief_cautions(files)
        return reading

    def folders(self) -> Sequence[Path]:
        return [self._source.database.parent, *(Path(each.base) for each in self._files[:7])]

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        from adapters.formats.beliefs.git import git_versions

        return git_versions(Path(file.path), file.name) if file.path else iter(())

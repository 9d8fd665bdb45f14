"""Follows a Hermes home: the memory files, and the new rows of its database."""

import heapq
import math
import os
import re
import sqlite3
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

import msgspec

from adapters.formats.sqlite import database_stamp, tables_of
from adapters.formats.text import file_stamp, open_file
from adapters.hermes.beliefs import FILES, read_beliefs, replayed_versions
from adapters.hermes.chats import Chats
from adapters.hermes.copies import CopyDetector, SessionProgress
from adapters.hermes.install import BUSY, HermesInstall
from adapters.hermes.rows import COLUMNS, MessageRow, calls_of, events_of, open_database
from adapters.local.format_check import FormatCheck
from adapters.local.install import section
from adapters.local.owners import MainOwner
from adapters.protocols import SourceError
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.domain.events import Event, Kind
from triggers.domain.readings import Caution, Reading

BATCH = 2000  # rows; a long read keeps the agent's write-ahead log from shrinking

_RESETS = "('session_reset', 'new_session', 'idle', 'daily', 'suspended')"
_LATEST_SESSION = """
    SELECT id, message_count, EXISTS (SELECT 1 FROM messages WHERE session_id = sessions.id)
    FROM sessions WHERE message_count IS NOT 0 ORDER BY started_at DESC LIMIT 1
"""
_DUMP = re.compile(r"request_dump_(.+)_\d{8}_\d{6}_\d{6}\.json")
_at = attrgetter("at")


class _Cursor(FormatCheck):
    row: int = 0
    newest: float = 0.0
    replaced_at: float = 0.0  # the database was replaced when we had read up to this time
    marks: dict[str, SessionProgress] = {}
    reset_at: float = 0.0
    failed_at: float = 0.0
    main_owner: MainOwner = msgspec.field(default=MainOwner(), name="household")

    def has_messages(self) -> bool:
        return self.newest > 0


class HermesReader:
    def __init__(self, install: HermesInstall, owner_ids: tuple[str, ...] | None) -> None:
        self._install = install
        self._owner_ids = owner_ids
        self._was_busy = False

    def stamp(self) -> Hashable:
        if self._was_busy:
            return None  # a gateway that dies in a turn changes no file
        install = self._install
        paths = (
            *(install.memories / name for name in FILES),
            *(install.folder / name for name in ("config.yaml", "sessions")),
            *(install.status_file, install.pending_writes),
        )
        return database_stamp(install.database), tuple(map(file_stamp, paths))

    def folders(self) -> Sequence[Path]:
        return self._install.folder, self._install.memories

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        versions = []
        with suppress(SourceError), open_database(self._install.database) as database:
            versions = replayed_versions(database, file)
        yield from versions

    def read(self, cursor: bytes | None) -> Reading:
        install = self._install
        if not install.folder.is_dir():
            raise SourceError(f"{install.folder}: is missing, or is not a folder")
        state, born_at = _Cursor.from_json(cursor), None
        reading = Reading(b"")
        try:
            failures = _model_failures(install.folder / "sessions", state.failed_at)
            with open_database(install.database) as database:
                self._read_rows(database, state, failures, reading)
                (born_at,) = database.execute("SELECT min(started_at) FROM sessions").fetchone()
        except SourceError as error:
            state, reading = _Cursor.from_json(cursor), Reading(b"", blind=(str(error),))
        reading.cursor = msgspec.json.encode(state)
        self._was_busy = install.busy()
        reading.holds = (BUSY,) if self._was_busy else ()
        try:
            self._read_memory(born_at or install.folder.stat().st_mtime, reading)
        except SourceError as error:
            reading.blind += (str(error),)
        return reading

    def _read_memory(self, born_at: float, reading: Reading) -> None:
        config = self._install.config()
        reading.beliefs = {SHARED: read_beliefs(self._install.memories, config, born_at)}
        if hold := self._install.standing_hold(config):
            reading.holds += (hold,)
        if provider := section(config, "memory").get("provider"):
            text = f"Hermes also keeps memory in {provider!s:.40}, which is not watched"
            reading.cautions += (Caution("external_memory", text),)

    def _read_rows(
        self, database: sqlite3.Connection, state: _Cursor, failures: list[Event], reading: Reading
    ) -> None:
        if _last_issued_id(database) < state.row:
            state.row, state.replaced_at, state.marks = 0, state.newest, {}
        query = f"SELECT {COLUMNS} FROM messages WHERE id > ? ORDER BY id LIMIT ?"
        rows = [MessageRow(*found) for found in database.execute(query, (state.row, BATCH))]
        reading.more = len(rows) == BATCH
        chats, copies = Chats(database, self._install), CopyDetector(database, state.marks)
        events = []
        for row in rows:
            where = f"{self._install.database}: message {row.id}"
            try:
                if not row.has_known_role:  # it may be the owner's turn
                    raise ValueError(f"its role {row.role!r:.40} is not known")
                if not row.has_known_kind:  # Hermes keeps adding kinds for its own notes
                    kind = f"display_kind {row.display_kind!r:.40}"
                    state.note_unread(f"{where}: its {kind} is not known")
                elif not chats.get(row.session).is_stored:
                    state.note_unread(f"{where}: its session is not in the table sessions")
                else:
                    events += _new_events(database, row, chats, copies, state)
            except ValueError as error:
                reading.skipped += 1
                reading.skipped_example = f"{where}: {error}"
                state.note_unread(reading.skipped_example)
        if not reading.more:
            reading.blind += state.problems() or self._unread_life(database, state)
        state.row = rows[-1].id if rows else state.row
        others = _resets_and_failures(
            database, state, failures, state.newest if reading.more else math.inf
        )
        if events or others:
            state.main_owner = state.main_owner.meet(chats.speakers())
        for event in heapq.merge(events, others, key=_at):
            if event.kind is Kind.REPLY:
                event.model = chats.model(event.session, event.at)
            if speaker := chats.get(event.session).speaker:
                event.owner = state.main_owner.owner(speaker, self._owner_ids)
            if speaker or event.writes_beliefs:
                reading.events.append(event)

    def _unread_life(self, database: sqlite3.Connection, state: _Cursor) -> tuple[str, ...]:
        """Signs that Hermes keeps its messages in a place that we do not read."""
        path = self._install.database
        session, count, is_stored = database.execute(_LATEST_SESSION).fetchone() or ("", 0, True)
        if not is_stored and (count or not state.newest):
            return (f"{path}: session {session} has no rows in the table messages",)
        files = () if state.newest else self._install.folder.glob("sessions/*.jsonl")
        return tuple(f"{file}: is not read, and {path} has no messages" for file in files)[:1]


def _last_issued_id(database: sqlite3.Connection) -> int:
    query = "SELECT max(id) FROM messages"
    if "sqlite_sequence" in tables_of(database):  # it counts deleted rows too
        query += " UNION SELECT seq FROM sqlite_sequence WHERE name = 'messages'"
    return int(max(number or 0 for (number,) in database.execute(query)))


def _new_events(
    database: sqlite3.Connection,
    row: MessageRow,
    chats: Chats,
    copies: CopyDetector,
    state: _Cursor,
) -> list[Event]:
    if not isinstance(row.at, int | float) or not math.isfinite(row.at):
        raise ValueError("the timestamp is not a number")
    events = events_of(row)
    state.note_events(events)
    if not copies.is_new(row, chats.get(row.session)) or row.at <= state.replaced_at:
        return []
    state.newest = max(state.newest, row.at)
    for event in events:
        event.session = row.session
        if event.kind is Kind.COMPACTION:  # it may bear the time of the message that it joined
            event.at = state.marks[row.session].at
        elif event.kind is Kind.TOOL_RESULT and event.tool in ("write_file", "patch"):
            event.writes_beliefs = _answers_belief_write(database, row)
    return events


def _answers_belief_write(database: sqlite3.Connection, result: MessageRow) -> bool:
    found = database.execute(
        "SELECT tool_calls FROM messages WHERE session_id = ? AND timestamp <= ?"
        " AND tool_calls IS NOT NULL ORDER BY timestamp DESC LIMIT 1",
        (result.session, result.at),
    ).fetchone()
    calls = calls_of(found[0]) if found else []
    return any(call.id == result.tool_call_id and call.writes_beliefs for call in calls)


def _resets_and_failures(
    database: sqlite3.Connection, state: _Cursor, failures: list[Event], until: float
) -> list[Event]:
    """Resets and model errors, which leave no message."""
    resets = [
        Event(at, Kind.RESET, session=session)
        for session, at in database.execute(
            "SELECT id, ended_at FROM sessions"
            f" WHERE ended_at > ? AND ended_at <= ? AND end_reason IN {_RESETS}",
            (state.reset_at, until),
        )
    ]
    failures = [failure for failure in failures if failure.at <= until]
    state.reset_at = max([state.reset_at, *map(_at, resets)])
    state.failed_at = max([state.failed_at, *map(_at, failures)])
    return sorted(resets + failures, key=_at)


def _model_failures(folder: Path, after: float) -> list[Event]:
    """Hermes saves the request that it gave up on, and with a debug setting every other too."""
    failures = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError, SourceError):
                if (name := _DUMP.fullmatch(entry.name)) and (at := entry.stat().st_mtime) > after:
                    with open_file(entry.path) as file:
                        if b'"preflight"' not in file.read(512):
                            failures.append(Event(at, Kind.REPLY, session=name[1], failed=True))
    return failures

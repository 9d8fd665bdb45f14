"""Follows a nanobot instance's sessions, which are rewritten whole and carry no ids."""

import os
import re
from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from datetime import tzinfo
from operator import attrgetter
from pathlib import Path

import msgspec

from adapters.formats.beliefs.git import git_versions
from adapters.formats.logs.times import parse_time
from adapters.formats.sqlite import database_stamp, read_only, written_at
from adapters.formats.text import file_stamp
from adapters.local.format_check import FormatCheck, databases_in
from adapters.local.install import section
from adapters.local.owners import MainOwner
from adapters.nanobot.beliefs import belief_names, parse_beliefs, read_beliefs
from adapters.nanobot.events import events_of
from adapters.nanobot.install import NanobotInstall
from adapters.nanobot.sessions import (
    SessionContent,
    StoredMessage,
    StoredSession,
    UnreadRecord,
    hold_of,
    in_force,
)
from adapters.nanobot.storage import DATABASE, SessionStorage, open_sessions, session_files
from adapters.protocols import SourceError
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.domain.events import Event, Kind
from triggers.domain.readings import Caution, Hold, Reading
from triggers.domain.settings import HOUR

BATCH = 5000  # events, after which no further file is begun
REMEMBERED = 200  # sessions; the rest are known by time alone

_DREAM = "dream:"
_HOUSEKEEPING = re.compile(rf"\..*|.*backup.*|.*\.(jsonl|lock|tmp)|{DATABASE}(-\w+)?")
_BACKGROUND = ("heartbeat", "cron:", "subagent:")


class _Position(msgspec.Struct, array_like=True):
    stamp: str = ""
    first: str = ""  # the identity of its first message, which changes at a reset
    last: str = ""  # and of the last one read
    count: int = 0
    at: float = 0.0
    compacted_at: float = 0.0
    hold: Hold | None = None
    trailing: int = 0  # unread records after the last message, which are already counted


class _Cursor(FormatCheck):
    positions: dict[str, _Position] = {}  # least recently changed first
    forgotten_file: float = 0.0  # the newest file time among the sessions that were dropped
    forgotten_message: float = 0.0
    main_owner: MainOwner = msgspec.field(default=MainOwner(), name="household")
    dream_failed: bool = False

    def has_messages(self) -> bool:
        return any(position.at for position in self.positions.values())


class NanobotReader:
    def __init__(
        self, install: NanobotInstall, owner_ids: tuple[str, ...] | None, zone: tzinfo | None
    ) -> None:
        self._install = install
        self._owner_ids = owner_ids
        self._zone = zone
        self._places: tuple[Path, Path] | None = None  # the workspace and the sessions
        self._holds: tuple[Hold, ...] = ()

    def stamp(self) -> Hashable:
        if self._places is None:
            return None
        workspace, sessions = self._places
        paths = [workspace / name for name in (*belief_names(workspace), ".nanobot/workspace-id")]
        try:
            files = hash(frozenset(session_files(sessions)))
        except SourceError:
            return None
        stamps = tuple(map(file_stamp, (self._install.config_path, *paths)))
        databases = [database_stamp(path) for path in sorted(databases_in(sessions))]
        return files, tuple(databases), stamps, in_force(self._holds)

    def folders(self) -> Sequence[Path]:
        try:
            workspace = self._install.workspace()
            return workspace, workspace / "memory", self._install.sessions()
        except SourceError:
            return ()

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        return git_versions(Path(file.path), file.name, parse_beliefs)

    def read(self, cursor: bytes | None) -> Reading:
        self._places = None
        workspace = self._install.workspace()
        state, reading = _Cursor.from_json(cursor), Reading(b"")
        try:
            with open_sessions(self._install.sessions(), self._zone) as storage:
                self._read_sessions(storage, workspace, state, reading)
            self._places = workspace, storage.folder
        except SourceError as error:
            state, reading = _Cursor.from_json(cursor), Reading(b"", blind=(str(error),))
        try:
            reading.beliefs = {SHARED: read_beliefs(workspace)}
        except SourceError as error:
            reading.blind += (str(error),)
        self._name_models([event for event in reading.events if event.kind is Kind.REPLY])
        self._holds = tuple(p.hold for p in state.positions.values() if p.hold)
        reading.holds = in_force(self._holds)
        reading.cautions = tuple(self._cautions(state))
        reading.cursor = msgspec.json.encode(state)
        return reading

    def _read_sessions(
        self, storage: SessionStorage, workspace: Path, state: _Cursor, reading: Reading
    ) -> None:
        stored = storage.sessions()
        files = [file for file in stored if not file.key.startswith(_BACKGROUND)]
        speakers = self._install.speakers([file.key for file in files])
        state.main_owner = state.main_owner.meet(speakers.values())
        for file in files:
            known = state.positions.get(file.key)
            if known.stamp == file.stamp if known else file.modified_at <= state.forgotten_file:
                continue
            if len(reading.events) >= BATCH:
                reading.more = True
                break
            try:
                session = storage.read(file)
            except SourceError as error:
                _pass_over(file, files, error, state, reading)
                continue
            position = known or self._starting_point(storage, session, files, state)
            events = _advance(position, file, session, workspace.name, state, reading)
            state.positions.pop(file.key, None)
            state.positions[file.key] = position
            if file.key.startswith(_DREAM):
                reading.events += _failed_writes(events, state)
                continue
            owner = state.main_owner.owner(speakers[file.key], self._owner_ids)
            for event in events:
                event.session, event.owner = file.key, owner
            reading.events += events
        reading.events.sort(key=attrgetter("at"))
        if not reading.more:
            reading.blind += state.problems() or self._unread_life(storage.folder, stored, state)
        if not (reading.blind or reading.more):  # an unread file must not pass for forgotten
            _forget(state, files)

    def _unread_life(
        self, folder: Path, stored: list[StoredSession], state: _Cursor
    ) -> tuple[str, ...]:
        """Signs that nanobot keeps its chats in a place that we do not read."""
        known_at = max([written_at(folder / DATABASE), *(one.modified_at for one in stored)])
        never_read = not state.understood and not state.has_messages()
        newer = (path for path, at in databases_in(folder).items() if at > known_at)
        others = sorted(folder.iterdir() if never_read else newer)
        signs = [path for path in others if not _HOUSEKEEPING.fullmatch(path.name)]
        signs += self._install.signs_of_use() if never_read else ()
        cause = f"shows that nanobot is in use, but {folder} has no chat that is understood"
        return tuple(f"{path}: {cause}" for path in signs[:1])

    def _starting_point(
        self,
        storage: SessionStorage,
        session: SessionContent,
        files: list[StoredSession],
        state: _Cursor,
    ) -> _Position:
        """A fork in the web UI begins with copies of another session's messages."""
        old = state.forgotten_message
        created = self._created(session)
        if session.lines and session.lines[0].at < created:
            for other in files:
                with suppress(SourceError):
                    start = storage.read(other, most=2)
                    same = start.lines and start.lines[0].identity == session.lines[0].identity
                    if same and self._created(start) < created:
                        old = max(old, created)
                        break
        return _Position(at=old, compacted_at=old)

    def _created(self, session: SessionContent) -> float:
        try:
            return parse_time(session.header.get("created_at"), self._zone)
        except ValueError:
            return 0.0

    def _name_models(self, replies: list[Event]) -> None:
        """Sessions name no model. The usage log does, by time, where nanobot keeps one."""
        if not replies:
            return
        with suppress(SourceError), read_only(self._install.usage_log) as database:
            calls = database.execute(
                "SELECT started_at_ms / 1000.0, model FROM llm_calls"
                " WHERE started_at_ms BETWEEN ? AND ? AND source IN ('user', 'api', 'cron')"
                " ORDER BY started_at_ms",
                ((replies[0].at - HOUR) * 1000, replies[-1].at * 1000),
            ).fetchall()
            for reply in replies:
                index = bisect_right(calls, reply.at, key=lambda call: call[0])
                if index and reply.at - calls[index - 1][0] < HOUR:
                    reply.model = str(calls[index - 1][1])

    def _cautions(self, state: _Cursor) -> Iterator[Caution]:
        if section(self._install.defaults(), "dream").get("enabled") is False:
            text = "nanobot's Dream job is turned off, so only /dream changes its memory"
            yield Caution("dream_disabled", text)
        if state.dream_failed:
            yield Caution("dream_failed", "the model erred in nanobot's last Dream run")


def _advance(
    position: _Position,
    file: StoredSession,
    session: SessionContent,
    workspace: str,
    check: FormatCheck,
    reading: Reading,
) -> list[Event]:
    """Moves the position to the file's end, and returns what lay between."""
    # A checkpoint can be inserted before messages that were already saved.
    messages = [line for line in session.lines if not line.is_checkpoint]
    first = messages[0].identity if messages else ""
    candidates = (*messages[position.count - 1 : position.count], *reversed(messages))
    anchor = next((line.number for line in candidates if line.identity == position.last), 0)
    events = []
    if position.first and first != position.first and not anchor:
        events.append(Event(messages[0].at if messages else file.modified_at, Kind.RESET))

    def is_new(line: StoredMessage) -> bool:
        if line.is_checkpoint:
            return line.at > position.compacted_at
        return line.number > anchor if anchor else line.at > position.at

    fresh = list(filter(is_new, session.lines))
    unread = [record for record in session.unread if record.number > anchor]
    unread = unread[position.trailing if anchor else 0 :]
    events += events_of(fresh, session.summary, workspace)
    if broken := [record.problem for record in unread if record.is_broken]:
        reading.skipped, reading.skipped_example = reading.skipped + len(broken), broken[0]
    records: list[StoredMessage | UnreadRecord] = [*fresh, *unread]
    for record in sorted(records, key=attrgetter("number")):
        if isinstance(record, UnreadRecord):
            check.note_unread(record.problem)
        elif check.unread or check.unprompted or not check.understood:
            check.note_events(events_of([record], "", workspace))

    position.stamp, position.first, position.count = file.stamp, first, len(messages)
    position.last = messages[-1].identity if messages else ""
    position.at = max(position.at, messages[-1].at if messages else 0)
    end = messages[-1].number if messages else 0
    position.trailing = sum(record.number > end for record in session.unread)
    checkpoints = (line.at for line in session.lines if line.is_checkpoint)
    position.compacted_at = max([position.compacted_at, *checkpoints])
    position.hold = hold_of(file, session.header)
    return events


def _pass_over(
    file: StoredSession,
    files: list[StoredSession],
    error: SourceError,
    state: _Cursor,
    reading: Reading,
) -> None:
    """An upgrade shows in the latest conversation. An older file that is broken blinds nobody."""
    if not file.path.exists():
        return
    later = (other for other in files if other.modified_at > file.modified_at)
    if all(other.key.startswith(_DREAM) for other in later) or not os.access(file.path, os.R_OK):
        reading.blind += (str(error),)
    else:
        reading.skipped, reading.skipped_example = reading.skipped + 1, str(error)
        state.positions.setdefault(file.key, _Position()).stamp = file.stamp


def _failed_writes(events: list[Event], state: _Cursor) -> list[Event]:
    """A Dream run is no conversation. It is news only if it tried to write and could not."""
    if replies := [event for event in events if event.kind is Kind.REPLY]:
        state.dream_failed = replies[-1].failed
    writes = [event for event in events if event.writes_beliefs]
    succeeded = any(event.kind is Kind.TOOL_RESULT and not event.failed for event in writes)
    return [] if succeeded else writes


def _forget(state: _Cursor, files: list[StoredSession]) -> None:
    times = {file.key: file.modified_at for file in files}
    for key in state.positions.keys() - times.keys():
        state.positions[key].hold = None
    for key in list(state.positions)[:-REMEMBERED]:
        state.forgotten_file = max(state.forgotten_file, times.get(key, 0))
        state.forgotten_message = max(state.forgotten_message, state.positions.pop(key).at)

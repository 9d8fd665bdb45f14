"""Follows a runtime that appends each conversation to a JSON Lines file of its own.

The runtime's adapter gives the files and a `Dialect`; `follow` gives the new events, once each.
"""

import json
import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from enum import Enum, auto
from hashlib import blake2s
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import msgspec

from adapters.formats.logs.dedupe import Seen
from adapters.formats.logs.records import Record
from adapters.formats.logs.tail import BATCH_BYTES, Batch, Position, read_batch
from adapters.formats.logs.times import parse_time
from adapters.formats.text import file_stamp
from adapters.protocols import SourceError
from triggers.domain.events import Event, Kind
from triggers.domain.readings import Caution, Hold, HoldCause, Reading

MAX_FILES = 500  # the most recently written; an older one is picked up again when it grows
_SPARE_FILES = 100  # remembered although they are gone, or no longer among those
_MAX_TURN_KEYS = 2048
_MAX_OPEN_CALLS = 32
_MAX_TOOL_TEXT = 4000
_GLANCE_BYTES = 64 * 1024  # enough to tell whether a new file is ours at all
_FEW, _MANY = 3, 50
LONGEST_TURN = 1800.0
_FOREIGN_RULES = 1  # raise it when a dialect starts to accept conversations that it left out


class SessionNotes(msgspec.Struct, omit_defaults=True):
    """What is remembered of one transcript from record to record."""

    session: str
    owner: str = ""
    model: str = ""
    version: str = ""  # of the runtime or the format, to name when records are not understood
    at: float = 0.0  # of the last record that had a time
    foreign: bool = False  # not a conversation of this agent: the rest is not read
    working: bool = False  # the agent has not finished its turn
    calls: dict[str, tuple[str, bool]] = {}  # unanswered: the tool, and whether it writes beliefs
    extra: dict[str, str] = {}  # the dialect's own

    def date(self, value: object) -> None:
        with suppress(ValueError):  # a record with no usable time follows the one before it
            self.at = parse_time(value, None)

    def event(self, kind: Kind, text: str = "", event_id: str = "") -> Event:
        return Event(self.at, kind, text, self.session, self.owner, event_id)

    def reply(self, text: str, event_id: str = "", failed: bool = False) -> Event:
        event = self.event(Kind.REPLY, text, event_id)
        event.model, event.failed = self.model, failed
        return event

    def call(self, call_id: str, tool: str, arguments: object, writes: bool) -> Event:
        self.calls = dict([*self.calls.items(), (call_id, (tool, writes))][-_MAX_OPEN_CALLS:])
        text = (
            arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        )
        event = self.event(Kind.TOOL_CALL, text[:_MAX_TOOL_TEXT], call_id)
        event.tool, event.writes_beliefs = tool, writes
        return event

    def result(self, call_id: str, text: str, failed: bool) -> Event:
        event = self.event(Kind.TOOL_RESULT, text[:_MAX_TOOL_TEXT], call_id)
        event.tool, event.writes_beliefs = self.calls.pop(call_id, ("", False))
        event.failed = failed
        return event


class Unknown(Enum):
    TYPE = auto()  # runtimes keep adding record types, so a new one with no role is no error


# A record's events, or None if it is malformed. An event's id must survive a fork.
Dialect = Callable[[Record, SessionNotes], list[Event] | Unknown | None]


class _File(msgspec.Struct, array_like=True):
    notes: SessionNotes
    position: Position = Position()
    stamp: bytes = b""  # of the file when it was last read to its end
    floor: float = 0.0  # events up to this time were already given
    latest: float = 0.0
    strange: int = 0  # records not understood since the last event
    unprompted: int = 0  # replies before any incoming turn; -1 once there was one
    copying: bool = False  # inside a turn that another transcript already gave


class _Cursor(msgspec.Struct):
    files: dict[bytes, _File] = {}
    horizon: float = 0.0  # the newest event of any file that was forgotten
    first: float = 0.0
    turns: list[bytes] = []  # resuming or forking a conversation copies its turns to a new file
    seen: Seen = Seen()
    foreign_rules: int = 0


class Followed(NamedTuple):
    reading: Reading  # without beliefs and holds
    working: list[SessionNotes]  # conversations in the middle of a turn
    first: float  # the time of the earliest event ever read, or 0


def follow(
    transcripts: Mapping[str, Path], cursor: bytes | None, dialect: Dialect, runtime: str
) -> Followed:
    """Reads on in the files, which are given by session id."""
    state = msgspec.msgpack.decode(cursor, type=_Cursor) if cursor else _Cursor()
    if state.foreign_rules != _FOREIGN_RULES:
        state.files = {key: file for key, file in state.files.items() if not file.notes.foreign}
        state.foreign_rules = _FOREIGN_RULES
    reading = Reading(b"")
    current: dict[bytes, Path] = {}
    budget = 4 * BATCH_BYTES
    for modified_at, session, path in newest(transcripts)[::-1]:
        current[key := _digest(session)] = path
        file = state.files.setdefault(key, _File(SessionNotes(session), floor=state.horizon))
        stamp = _digest(repr(file_stamp(path)))
        while file.stamp != stamp and not file.notes.foreign:
            if budget <= 0:
                reading.more = True
                break
            try:
                limit = BATCH_BYTES if file.position.marks else _GLANCE_BYTES
                batch = read_batch(path, file.position, limit)
            except SourceError as error:
                if os.path.lexists(path):  # else it was cleaned up since the listing
                    reading.blind += (str(error),)
                break
            budget -= sum(map(len, batch.lines))
            file.notes.at = file.notes.at or modified_at
            reading.events += _new(_parse(batch, file, dialect, reading), file, state)
            file.stamp = b"" if batch.more else stamp
    _forget(state, current)
    files = [(path, state.files[key]) for key, path in current.items()]
    if not reading.more:
        _check_understood(files, runtime, reading)
    reading.cursor = msgspec.msgpack.encode(state)
    return Followed(reading, [file.notes for _, file in files if file.notes.working], state.first)


def latest_sessions(cursor: bytes) -> list[SessionNotes]:
    """The agent's conversations, the most recently active first."""
    files = msgspec.msgpack.decode(cursor, type=_Cursor).files.values()
    return sorted((file.notes for file in files if file.latest), key=lambda notes: -notes.at)


def busy(working: Iterable[SessionNotes], longest: float = LONGEST_TURN) -> tuple[Hold, ...]:
    """A runtime that was killed never records the end of its turn, so these holds lapse."""
    return tuple(
        Hold(HoldCause.BUSY, "a turn is running or awaits an approval", until, notes.session)
        for notes in working
        if (until := notes.at + longest) > time.time()
    )


def lapsed(holds: Iterable[Hold]) -> int:
    """Belongs in a reader's stamp: a hold that lapses is news, though no file has changed."""
    return sum(hold.until is not None and hold.until <= time.time() for hold in holds)


def newest(transcripts: Mapping[str, Path]) -> list[tuple[float, str, Path]]:
    """The mtime, session and path of those that are followed, newest first."""
    dated = []
    for session, path in transcripts.items():
        with suppress(OSError):
            dated.append((path.stat().st_mtime, session, path))
    return sorted(dated, reverse=True)[:MAX_FILES]


def stamp_of(paths: Iterable[Path]) -> int:
    return hash(frozenset((str(path), file_stamp(path)) for path in paths))


def listing(folder: Path) -> list[Path]:
    """Unlike a glob, does not take a folder that cannot be read for an empty one."""
    try:
        return sorted(folder.iterdir())
    except FileNotFoundError:
        raise SourceError(f"{folder}: is missing") from None
    except OSError as error:
        raise SourceError(f"{folder}: cannot be read: {error.strerror}") from None


def text_at(record: object, key: str) -> str:
    value = record.get(key) if isinstance(record, dict) else None
    return value if isinstance(value, str) else ""


def _digest(text: str) -> bytes:
    return blake2s(text.encode(errors="replace"), digest_size=6).digest()


def _parse(batch: Batch, file: _File, dialect: Dialect, reading: Reading) -> list[Event]:
    file.position = Position(batch.position.marks[-1:])
    if batch.restarted:
        file.floor, file.strange = max(file.floor, file.latest), 0
    records, problems = batch.records()
    file.strange += len(problems)
    events = []
    for line, record in records:
        found = dialect(record, file.notes)
        if file.notes.foreign:
            return []
        if found is None:
            file.strange += 1
            problems.append(f"{batch.place(line)}: a record that is not understood")
        elif isinstance(found, Unknown):
            # Beside a turn that we understood it is bookkeeping. Long after, it may be the talk.
            is_beside = record.get("timestamp") and file.notes.at <= file.latest + LONGEST_TURN
            file.strange += not is_beside
        elif found:
            file.strange, file.latest = 0, max(file.latest, file.notes.at)
            events += found
    reading.skipped += len(problems)
    reading.skipped_example = reading.skipped_example or "".join(problems[:1])
    return events


def _new(events: list[Event], file: _File, state: _Cursor) -> list[Event]:
    for event in events:
        state.first = min(state.first or event.at, event.at)
        if event.kind in (Kind.OWNER, Kind.NUDGE, Kind.AUTOMATION):
            file.unprompted = -1
        elif event.kind is Kind.REPLY and file.unprompted >= 0:
            file.unprompted += 1
    events, state.seen = state.seen.admit([event for event in events if event.at > file.floor])
    known = set(state.turns)
    fresh = []
    for event in events:
        if event.kind in (Kind.OWNER, Kind.NUDGE):
            key = _digest(f"{event.kind} {event.id}")
            file.copying = bool(event.id) and key in known
            if event.id and not file.copying:
                state.turns.append(key)
        if not file.copying:
            fresh.append(event)
    del state.turns[:-_MAX_TURN_KEYS]
    return fresh


def _forget(state: _Cursor, current: Mapping[bytes, Path]) -> None:
    spare = sorted(state.files.keys() - current, key=lambda key: (-state.files[key].latest, key))
    for key in spare[_SPARE_FILES:]:
        state.horizon = max(state.horizon, state.files.pop(key).latest)


def _check_understood(files: list[tuple[Path, _File]], runtime: str, reading: Reading) -> None:
    """An upgrade shows in the newest transcript, however well the older ones were understood."""
    with_events = [(path, file) for path, file in reversed(files) if file.latest]
    enough = _FEW if with_events else 1
    for path, file in reversed(files):
        if file.strange >= (_MANY if file.latest else enough):
            cause = f"{file.strange} records in a row are not understood"
            reading.blind += (f"{path}: {cause}; they are from {_writer(runtime, file)}",)
            return
        if file.latest:
            break
    unprompted = list(takewhile(lambda pair: pair[1].unprompted >= 0, with_events))
    if sum(file.unprompted for _, file in unprompted) >= _FEW:
        path, file = unprompted[0]
        text = f"{path} has replies but no turn that they answer; it is from "
        text += _writer(runtime, file)
        reading.cautions += (Caution("no_owner_turns", text),)
        # A scheduled session can look like this too, but hardly several in a row.
        if len(unprompted) >= min(_FEW, len(with_events)):
            reading.blind += (text,)


def _writer(runtime: str, file: _File) -> str:
    return f"{runtime} {file.notes.version[:40] or '(no version given)'}"

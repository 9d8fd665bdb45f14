"""nanobot's session files: a header line, then one message a line. Each save replaces the file."""

import base64
import json
import os
import time
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from adapters.formats.logs.times import parse_time
from adapters.formats.text import MIB, open_file, unreadable
from adapters.local.install import section
from adapters.protocols import SourceError
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.settings import HOUR

MAX_SESSION_BYTES = 512 * MIB
LONGEST_TURN = HOUR  # a crash leaves the busy mark set until the next turn


class StoredSession(NamedTuple):
    key: str
    path: Path
    modified_at: float
    stamp: str


class StoredMessage(NamedTuple):
    number: int
    at: float
    message: dict[str, Any]

    @property
    def identity(self) -> str:
        """There are no ids, but times are written to the microsecond."""
        return f"{self.message['timestamp']} {self.message['role']}"

    @property
    def is_checkpoint(self) -> bool:
        return self.message.get("_hidden_history") is True


class SessionContent(NamedTuple):
    header: dict[str, Any]
    lines: list[StoredMessage]
    faults: list[tuple[int, str]]  # a line's number, and what is wrong with it


def list_sessions(folder: Path) -> list[StoredSession]:
    """Oldest first. Only stats files."""
    try:
        with os.scandir(folder) as entries:
            found = [_describe(entry) for entry in entries if entry.name.endswith(".jsonl")]
    except OSError as error:
        raise unreadable(folder, error) from error
    return sorted(filter(None, found), key=lambda file: (file.modified_at, file.key))


def read_header(path: Path) -> dict[str, Any]:
    return _header(path, next(_raw_lines(path), b""))


def read_session(path: Path, zone: tzinfo | None, messages: int | None = None) -> SessionContent:
    """Raises SourceError where the file as a whole is not understood."""
    raw_lines = _raw_lines(path)
    session = SessionContent(_header(path, next(raw_lines, b"")), [], [])
    for number, raw in enumerate(raw_lines, start=2):
        try:
            if not raw.isspace() and "_type" not in (record := _decode(raw)):
                session.lines.append(StoredMessage(number, _time_of(record, zone), record))
        except ValueError as error:
            session.faults.append((number, str(error)))
        if len(session.lines) == messages:
            break
    if session.faults and not session.lines:
        number, cause = session.faults[0]
        raise SourceError(f"{path}: no message is understood; line {number}: {cause}")
    return session


def hold_of(file: StoredSession, header: dict[str, Any]) -> Hold | None:
    """Its `until` is only the latest end, and may have passed: see `in_force`."""
    if section(header, "metadata", "webui_recovery").get("status") == "awaiting_user":
        detail = "nanobot is asking whether to resume an interrupted turn"
        return Hold(HoldCause.APPROVAL, detail, session=file.key)
    if section(header, "metadata").get("pending_user_turn"):
        until = file.modified_at + LONGEST_TURN
        return Hold(HoldCause.BUSY, "nanobot is in the middle of a turn", until, file.key)
    return None


def in_force(holds: Iterable[Hold | None]) -> tuple[Hold, ...]:
    return tuple(
        Hold(hold.cause, hold.detail, session=hold.session)
        for hold in holds
        if hold and (hold.until is None or hold.until > time.time())
    )


def _describe(entry: os.DirEntry[str]) -> StoredSession | None:
    stem = entry.name.removesuffix(".jsonl")
    try:
        key = base64.urlsafe_b64decode(stem + "==").decode()
    except ValueError:
        key = stem
    try:
        status = entry.stat()
    except FileNotFoundError:
        return None  # deleted since the folder was listed
    stamp = f"{status.st_size:x}.{status.st_mtime_ns:x}.{status.st_ctime_ns:x}"
    return StoredSession(key, Path(entry.path), status.st_mtime, stamp)


def _raw_lines(path: Path) -> Iterator[bytes]:
    with open_file(path) as file:
        if os.fstat(file.fileno()).st_size > MAX_SESSION_BYTES:
            raise SourceError(f"{path}: is larger than the limit of {MAX_SESSION_BYTES // MIB} MiB")
        try:
            yield from file
        except OSError as error:
            raise unreadable(path, error) from error


def _header(path: Path, raw: bytes) -> dict[str, Any]:
    try:
        header = _decode(raw) if raw else {"_type": "metadata"}
    except ValueError as error:
        raise SourceError(f"{path}: line 1: {error}") from None
    version = header.get("version", header.get("schema_version"))
    if header.get("_type") != "metadata" or version is not None:
        seen = f"_type {header.get('_type')!r:.40}, version {version!r:.40}"
        raise SourceError(f"{path}: line 1: unknown format ({seen}); nanobot 0.3.5's is known")
    return header


def _decode(raw: bytes) -> dict[str, Any]:
    try:
        record = msgspec.json.decode(raw)
    except (ValueError, RecursionError):
        try:  # Python writes NaN and lone surrogates, and editors a BOM
            record = json.loads(raw.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            raise ValueError("not JSON") from None
    if not isinstance(record, dict):
        raise ValueError("not a JSON object")
    return record


def _time_of(record: dict[str, Any], zone: tzinfo | None) -> float:
    if record.get("role") not in ("user", "assistant", "tool", "system"):
        raise ValueError("no known role")
    if "timestamp" not in record or not record.keys() & {"content", "tool_calls"}:
        raise ValueError("no timestamp, or no content")
    return parse_time(record["timestamp"], zone)

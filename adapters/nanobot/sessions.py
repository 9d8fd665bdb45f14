"""Parses a nanobot session, which has the same records in a file and in the database."""

import json
import time
from collections.abc import Iterable
from datetime import tzinfo
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from adapters.formats.logs.times import parse_time
from adapters.formats.text import MIB, decode
from adapters.local.install import section
from adapters.protocols import SourceError
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.settings import HOUR

MAX_SESSION_BYTES = 512 * MIB
LONGEST_TURN = HOUR  # a crash leaves the busy mark set until the next turn
_ROLES = ("user", "assistant", "tool", "system")


class StoredSession(NamedTuple):
    key: str
    path: Path  # its own file, or the database
    modified_at: float
    stamp: str


class StoredMessage(NamedTuple):
    number: int  # rises from 1 or more
    at: float
    message: dict[str, Any]

    @property
    def identity(self) -> str:
        """There are no ids, but times are written to the microsecond."""
        return f"{self.message['timestamp']} {self.message['role']}"

    @property
    def is_checkpoint(self) -> bool:
        return self.message.get("_hidden_history") is True


class UnreadRecord(NamedTuple):
    number: int
    problem: str  # the place and the cause
    is_broken: bool  # else it is no message, and only of a type that we do not know


class SessionContent(NamedTuple):
    header: dict[str, Any]
    lines: list[StoredMessage]
    unread: list[UnreadRecord]

    @property
    def summary(self) -> str:
        """Of the latest compaction."""
        return str(section(self.header, "metadata", "_last_summary").get("text", ""))


def parse_session(
    header: dict[str, Any], records: Iterable[tuple[int, bytes]], place: str, zone: tzinfo | None
) -> SessionContent:
    """`place` and a record's number name it. Raises SourceError if no message is understood."""
    session, size = SessionContent(header, [], []), 0
    for number, raw in records:
        if (size := size + len(raw)) > MAX_SESSION_BYTES:
            raise SourceError(
                f"{place} {number}: is past the limit of {MAX_SESSION_BYTES // MIB} MiB"
            )
        try:
            record = decode_record(raw)
            if record.get("_type") == "provider_state":
                continue
            if "_type" in record or record.get("role") not in _ROLES:
                problem = f"{place} {number}: no known role"
                session.unread.append(UnreadRecord(number, problem, is_broken="role" in record))
            else:
                session.lines.append(StoredMessage(number, _time_of(record, zone), record))
        except ValueError as error:
            session.unread.append(UnreadRecord(number, f"{place} {number}: {error}", True))
    if session.unread and not session.lines:
        raise SourceError(f"{session.unread[0].problem}, and no other message is understood")
    return session


def hold_of(stored: StoredSession, header: dict[str, Any]) -> Hold | None:
    """Its `until` is only the latest end, and may have passed: see `in_force`."""
    if section(header, "metadata", "webui_recovery").get("status") == "awaiting_user":
        detail = "nanobot is asking whether to resume an interrupted turn"
        return Hold(HoldCause.APPROVAL, detail, session=stored.key)
    if section(header, "metadata").get("pending_user_turn"):
        until = stored.modified_at + LONGEST_TURN
        return Hold(HoldCause.BUSY, "nanobot is in the middle of a turn", until, stored.key)
    return None


def in_force(holds: Iterable[Hold | None]) -> tuple[Hold, ...]:
    return tuple(
        Hold(hold.cause, hold.detail, session=hold.session)
        for hold in holds
        if hold and (hold.until is None or hold.until > time.time())
    )


def decode_record(raw: bytes) -> dict[str, Any]:
    """Raises ValueError."""
    try:
        record = msgspec.json.decode(raw)
    except (ValueError, RecursionError):
        try:  # Python writes NaN and lone surrogates, and editors a BOM
            record = json.loads(decode(raw, "it"))
        except (SourceError, ValueError, RecursionError):
            raise ValueError("not JSON") from None
    if not isinstance(record, dict):
        raise ValueError("not a JSON object")
    return record


def _time_of(record: dict[str, Any], zone: tzinfo | None) -> float:
    if "timestamp" not in record or not record.keys() & {"content", "tool_calls"}:
        raise ValueError("no timestamp, or no content")
    return parse_time(record["timestamp"], zone)

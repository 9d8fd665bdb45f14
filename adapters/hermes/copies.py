"""Tells a new message from one that Hermes has stored again under a new id.

| after                   | the copy's time                              | the original |
|-------------------------|----------------------------------------------|--------------|
| /compress               | kept                                         | archived     |
| an automatic compaction | kept, or new and a microsecond from the next | archived     |
| /retry                  | kept                                         | deleted      |
| /branch                 | new, in a child session                      | left         |
"""

import sqlite3
from zlib import crc32

import msgspec

from adapters.hermes.chats import Chat
from adapters.hermes.rows import COLUMNS, MessageRow, calls_of

REMEMBERED = 200  # sessions
_TICK = 3e-6  # rows that are inserted together are stamped 1e-6 apart
_BRANCH_PAUSE = 5.0  # a branch is copied row by row


class SessionProgress(msgspec.Struct, array_like=True):
    """How far one session has been read."""

    row: int = 0
    at: float = 0.0
    rewritten_at: float = 0.0  # rows up to this time were read, and then deleted
    copying: bool = True  # its last row was a copy or a summary, or it has none yet
    unanswered: int = 0  # the checksum of the turn that is open


class CopyDetector:
    """Updates `marks` as it is shown rows in the order of their ids."""

    def __init__(self, database: sqlite3.Connection, marks: dict[str, SessionProgress]) -> None:
        self._database = database
        self._marks = marks
        self._checked: set[str] = set()

    def is_new(self, row: MessageRow, chat: Chat) -> bool:
        mark = self._mark(row.session)
        new = not self._is_copy(row, chat, mark)
        mark.row, mark.at, mark.copying = row.id, max(mark.at, row.at), not new or row.is_summary
        if new and not row.is_summary and row.role in ("user", "assistant"):
            mark.unanswered = _checksum(row) if row.role == "user" else 0
        return new

    def _mark(self, session: str) -> SessionProgress:
        mark = self._marks[session] = self._marks.pop(session, SessionProgress())
        if session not in self._checked:
            self._checked.add(session)
            if not self._any("id = ?", mark.row):
                mark.rewritten_at = mark.at
        if len(self._marks) > REMEMBERED:
            del self._marks[next(iter(self._marks))]
        return mark

    def _is_copy(self, row: MessageRow, chat: Chat, mark: SessionProgress) -> bool:
        if row.at <= mark.rewritten_at:
            return True
        if row.is_summary:  # it may be merged into a kept message, and so share its time
            return self._stood_before(row, chat)
        near = [
            MessageRow(*found)
            for found in self._database.execute(
                f"SELECT {COLUMNS} FROM messages"
                " WHERE session_id IN (?, ?) AND timestamp BETWEEN ? AND ? AND id != ?",
                (row.session, chat.parent, row.at - _TICK, row.at + _TICK, row.id),
            )
        ]
        if any(other.id < row.id and _same_message(other, row) for other in near):
            return True
        if chat.parent and mark.copying and row.at < max(mark.at, chat.started_at) + _BRANCH_PAUSE:
            return self._stood_before(row, chat)
        # The turn that set off a compaction ends its rows, and may not have been stored before.
        if row.role == "user" and not any(other.at > row.at for other in near):
            return mark.copying and mark.unanswered == _checksum(row)
        return any(other.at != row.at for other in near) and self._stood_before(row, chat)

    def _stood_before(self, row: MessageRow, chat: Chat) -> bool:
        """Compaction shortens tool calls and results, so those are known by their ids."""
        value: str | None
        if row.role == "tool":
            condition, value = "tool_call_id = ?", row.tool_call_id
        elif not row.is_summary and (calls := calls_of(row.tool_calls)):
            condition, value = "instr(tool_calls, ?)", f'"{calls[0].id}"'
        else:
            condition, value = "content IS ?", row.content
        earlier = f"session_id IN (?, ?) AND id < ? AND role = ? AND {condition}"
        return self._any(earlier, row.session, chat.parent, row.id, row.role, value)

    def _any(self, condition: str, *values: object) -> bool:
        query = f"SELECT 1 FROM messages WHERE {condition} LIMIT 1"
        return self._database.execute(query, values).fetchone() is not None


def _same_message(earlier: MessageRow, row: MessageRow) -> bool:
    if (earlier.at, earlier.role, earlier.tool_call_id) != (row.at, row.role, row.tool_call_id):
        return False
    # Chat networks give whole seconds, which two messages can share. An unanswered turn is
    # stored again with the next one appended.
    return row.role == "tool" or row.at % 1 != 0 or _opening(row) == _opening(earlier)


def _opening(row: MessageRow) -> tuple[str, list[str]]:
    return row.text.partition("\n\n")[0], [call.id for call in calls_of(row.tool_calls)]


def _checksum(row: MessageRow) -> int:
    return crc32(row.text.encode(errors="replace")) + 1

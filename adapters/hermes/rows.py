"""Parses the rows of Hermes's `messages` table into events."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from adapters.formats.logs.content import text_of
from adapters.formats.sqlite import read_only, require_columns
from adapters.local.install import section
from triggers.domain.events import Event, Kind, is_nudge

COLUMNS = (
    "id, session_id, role, timestamp, content, tool_calls, tool_call_id, tool_name, observed,"
    " display_kind"
)

_NEEDED = {
    "messages": "id session_id role timestamp content tool_calls tool_call_id tool_name"
    " observed? display_kind?",
    "sessions": "id source user_id session_key chat_id chat_type parent_session_id started_at"
    " ended_at end_reason model? message_count?",
    "session_model_usage": "session_id? model? task? first_seen? last_seen?",
}
_ROLES = ("user", "assistant", "tool", "system", "session_meta")
_TYPED_KINDS = (None, "", "steer", "skill_invocation")
_AUTOMATED_KINDS = (
    *("hidden", "internal_notification", "process_complete", "async_delegation_complete"),
    *("auto_continue", "cron_delivery", "model_switch"),
)
_STEERING = re.compile(
    r"\A\s*\[OUT-OF-BAND USER MESSAGE[^\]]*\]\s*|\n\[/OUT-OF-BAND USER MESSAGE\]"
)
_PARTS = "\0json:"
_SUMMARY_STARTS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]", "[PRIOR CONTEXT")
_SUMMARY_MERGED = "COMPACTION SUMMARY BELOW]"
_SUMMARY_END = "--- END OF CONTEXT SUMMARY"
_SKILL_START = "[IMPORTANT: The user has invoked the "
_SKILL_INSTRUCTION = "instruction alongside the skill invocation: "
_AUTOMATION_STARTS = (
    "[IMPORTANT:",
    "[ASYNC DELEGATION",
    "[Continuing toward",
    "[System:",
    "[Your active task list was preserved",
    "Continue from the compressed conversation context above.",
    "You just executed tool calls but returned an empty response.",
    "You've reached the maximum number of tool-calling iterations",
)
# What the gateway puts before the words of the person: notes, times, and others' messages.
_PREAMBLE = re.compile(
    r"(?:\[System note:.{0,2000}?\](?:\n+|\Z)"
    r'|\[Replying to[\w ]{0,30}: ".{0,2000}?"\]\n+'
    r"|\[(?:[A-Z][a-z]{2} )?\d{4}-\d\d-\d\d[ T][^\]\n]{0,40}\]\s*)",
    re.DOTALL,
)
_AFTER_CHANNEL_HISTORY = "\n\n[New message]\n"
_DOCUMENT_STARTS = ("[The user sent a text document", "[Content of ")
_MEMORY_PATH = re.compile(r'"path":\s*"[^"]*memories[/\\]+(?:MEMORY|USER)\.md"')


class MessageRow(NamedTuple):
    id: int
    session: str
    role: str
    at: float
    content: str | None
    tool_calls: str | None
    tool_call_id: str | None
    tool: str | None
    observed: int | None  # group chatter that was not addressed to the agent
    display_kind: str | None

    @property
    def has_known_role(self) -> bool:
        return self.role in _ROLES

    @property
    def has_known_kind(self) -> bool:
        return self.role != "user" or self.display_kind in (*_TYPED_KINDS, *_AUTOMATED_KINDS)

    @property
    def text(self) -> str:
        """Raises ValueError."""
        content = self.content or ""
        if not isinstance(content, str):
            raise ValueError("the content is not text")
        if content.startswith(_PARTS):
            return text_of(_decode(content.removeprefix(_PARTS), "the content"))
        return content

    @property
    def is_summary(self) -> bool:
        return self.role != "tool" and self.text.lstrip().startswith(_SUMMARY_STARTS)


class StoredCall(NamedTuple):
    id: str
    tool: str
    arguments: str

    @property
    def writes_beliefs(self) -> bool:
        edits = self.tool in ("write_file", "patch") and _MEMORY_PATH.search(self.arguments)
        return self.tool == "memory" or bool(edits)


@contextmanager
def open_database(path: Path) -> Iterator[sqlite3.Connection]:
    with read_only(path) as database:
        require_columns(database, path, _NEEDED)
        yield database


def calls_of(tool_calls: str | None) -> list[StoredCall]:
    """Raises ValueError."""
    records = _decode(tool_calls, "tool_calls") if tool_calls else []
    if not isinstance(records, list):
        raise ValueError("tool_calls is not a list")
    calls = []
    for record in map(section, records):
        function = section(record, "function") or record
        arguments = function.get("arguments", "")
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        calls.append(StoredCall(str(record.get("id", "")), str(function.get("name", "")), text))
    return calls


def result_of(text: str) -> dict[str, Any]:
    """A tool's JSON answer. Hermes may append a hint to it."""
    try:
        return section(json.JSONDecoder().raw_decode(text)[0])
    except (ValueError, RecursionError):
        return {}


def events_of(row: MessageRow) -> list[Event]:
    """Without session, owner and model. Raises ValueError for a row that is not understood."""
    text = row.text
    if row.role not in ("user", "assistant", "tool") or row.observed:
        return []
    if row.is_summary:
        return [Event(row.at, Kind.COMPACTION, _summary(text))]
    if row.role == "user":
        kind, said = _incoming(_STEERING.sub("", text))
        typed = row.display_kind in _TYPED_KINDS
        return [Event(row.at, Kind.AUTOMATION if kind is Kind.OWNER and not typed else kind, said)]
    if row.role == "tool":
        result, tool = result_of(text), row.tool or ""
        failed = result.get("success") is False or bool(result.get("error")) or text[:5] == "Error"
        writes = tool == "memory"
        return [
            Event(row.at, Kind.TOOL_RESULT, text, tool=tool, failed=failed, writes_beliefs=writes)
        ]
    replies = [] if row.display_kind == "hidden" else [Event(row.at, Kind.REPLY, text)]
    calls = [
        Event(row.at, Kind.TOOL_CALL, c.arguments, tool=c.tool, writes_beliefs=c.writes_beliefs)
        for c in calls_of(row.tool_calls)
    ]
    if calls and replies:
        calls[0].remark = text
    return calls or replies


def _incoming(text: str) -> tuple[Kind, str]:
    whole = text
    while preamble := _PREAMBLE.match(text):
        text = text[preamble.end() :]
    if is_nudge(text):
        return Kind.NUDGE, text
    if text.startswith(_SKILL_START) and _SKILL_INSTRUCTION in text:
        instruction = text.rpartition(_SKILL_INSTRUCTION)[2]
        return Kind.OWNER, instruction.partition("\n\n[Runtime note:")[0].strip()
    if text.startswith(_AUTOMATION_STARTS) or (whole and not text):
        return Kind.AUTOMATION, whole
    if text.startswith(_DOCUMENT_STARTS):
        return Kind.OWNER, ""  # the file is inlined, and nothing marks where it ends
    return Kind.OWNER, text.rpartition(_AFTER_CHANNEL_HISTORY)[2]


def _summary(text: str) -> str:
    text = text.rpartition(_SUMMARY_MERGED)[2].partition(_SUMMARY_END)[0].strip()
    if text.startswith("[CONTEXT COMPACTION"):
        return text.partition("\n")[2].strip()  # the first line instructs the model
    return text.removeprefix("[CONTEXT SUMMARY]:").strip()


def _decode(text: str, what: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, TypeError, RecursionError):
        raise ValueError(f"{what} is not JSON") from None

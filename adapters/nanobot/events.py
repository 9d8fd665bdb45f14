"""Parses nanobot's stored messages into events."""

import json
import re
from collections.abc import Iterable, Iterator
from posixpath import normpath
from typing import Any

from adapters.formats.logs.content import text_of
from adapters.local.install import section
from adapters.nanobot.beliefs import NAMES, WIKI
from adapters.nanobot.sessions import StoredMessage
from triggers.domain.events import Event, Kind, is_nudge

_WRITING_TOOLS = ("write_file", "edit_file", "apply_patch")
_AUTOMATION_MARKS = (
    *("_automation_turn", "_cron_turn", "_hidden_history", "_session_message"),
    *("_user_shell", "automation_id", "cron_job_id", "session_message"),
)
_TRIGGER_HEADER = "Local trigger received"
# Chat channels put the message that is answered, which is somebody else's, before the text.
_REPLIED_TO = re.compile(r"\A\[Reply to[^:\n]*: .*\](?:\n|\Z)", re.DOTALL)
_NO_REPLY = (
    "[Assistant reply unavailable due to model error.]",
    "Error: Task interrupted before a response",
)


def events_of(lines: Iterable[StoredMessage], summary: str, workspace: str) -> Iterator[Event]:
    """Without session and owner. nanobot keeps the summary of the latest compaction only."""
    lines = list(lines)
    latest = next((line for line in reversed(lines) if line.is_checkpoint), None)
    writes: set[str] = set()  # a call and its result are saved together
    for line in lines:
        message, text = line.message, text_of(line.message.get("content"))
        if message.get("_command"):
            continue
        if line.is_checkpoint:
            yield Event(line.at, Kind.COMPACTION, summary if line is latest else "")
        elif message.get("injected_event") or message.get("_channel_delivery"):
            yield Event(line.at, Kind.AUTOMATION, text)
        elif message["role"] == "user":
            yield _incoming(line, text)
        elif message["role"] == "tool":
            yield Event(
                line.at,
                Kind.TOOL_RESULT,
                text,
                tool=str(message.get("name", "")),
                failed=text.startswith("Error"),
                writes_beliefs=str(message.get("tool_call_id")) in writes,
            )
        elif isinstance(calls := message.get("tool_calls"), list) and calls:
            for call in map(section, calls):
                event = _call(line.at, section(call, "function"), workspace)
                event.remark, text = text, ""
                if event.writes_beliefs:
                    writes.add(str(call.get("id")))
                yield event
        elif message["role"] == "assistant":
            yield Event(line.at, Kind.REPLY, text, failed=text.startswith(_NO_REPLY))


def _incoming(line: StoredMessage, text: str) -> Event:
    if suffix := section(line.message, "_runtime_context").get("suffix"):
        text = text.removesuffix(str(suffix)).rstrip()
    if text.startswith(_TRIGGER_HEADER) and line.message.get("_automation_turn"):
        text = text.partition("\n\n")[2]
    if is_nudge(text):
        return Event(line.at, Kind.NUDGE, text)
    text = _REPLIED_TO.sub("", text)
    automated = any(line.message.get(mark) for mark in _AUTOMATION_MARKS)
    return Event(line.at, Kind.AUTOMATION if automated else Kind.OWNER, text)


def _call(at: float, function: dict[str, Any], workspace: str) -> Event:
    tool, arguments = str(function.get("name", "")), function.get("arguments", "")
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    writes = tool in _WRITING_TOOLS and any(_is_belief(path, workspace) for path in _paths(text))
    return Event(at, Kind.TOOL_CALL, text, tool=tool, writes_beliefs=writes)


def _paths(arguments: str) -> list[str]:
    try:
        parsed = section(json.loads(arguments))
    except (ValueError, RecursionError):
        return []
    edits = parsed["edits"] if isinstance(parsed.get("edits"), list) else [parsed]
    return [normpath(str(section(edit).get("path")).replace("\\", "/")) for edit in edits]


def _is_belief(path: str, workspace: str) -> bool:
    """By the workspace's last name only: the agent may see it under another mount."""
    name = path.rpartition(f"/{workspace}/")[2]
    return name in NAMES or (name.startswith(f"{WIKI}/") and name.endswith(".md"))

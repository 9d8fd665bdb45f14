"""Turns the records of a Codex rollout into events, in its legacy, paginated and flat forms."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from zlib import crc32

from adapters.codex.rollouts import is_in_project, is_subagent
from adapters.codex.writes import SCRIPT_TOOL, BeliefWrites, reports_failure
from adapters.formats.logs.content import text_of
from adapters.formats.logs.records import Record
from adapters.formats.logs.transcripts import SessionNotes, Unknown, text_at
from triggers.domain.events import Event, Kind, is_nudge

_BOOKKEEPING = re.compile(
    "world_state|inter_agent_.*|retained_context|token_.*|thread_.*|item_.*|agent_.*|context_.*|"
    "task_started|turn_aborted|error|.*_(?:begin|end|review_mode)"
)
_ROLES = ("user", "assistant", "developer", "system")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "tool_call")
_RESULTS = ("function_call_output", "custom_tool_call_output", "function_result", "tool_result")
_UNSPOKEN = re.compile("reasoning|agent_message|ghost_snapshot|compaction.*|.*_call|.*_output")
# Codex gives the model its context in the user's role, each piece inside a tag of its own.
_SETUP = re.compile(
    r"\s*+(?:<([\w-]+)[^>]*>.*</\1>\s*\Z|</?image\b[^>]*>\Z|# AGENTS\.md instructions|"
    r"Warning: (?:apply_patch was requested|The maximum number of unified exec))",
    re.DOTALL,
)
_IDE_REQUEST = "## My request for Codex:"
_CUT_SHORT = re.compile(r"\A(?:Warning: truncated output.*\n)?(?:Total output lines:.*\n)?")
_REVIEW = {"enteredreviewmode": True, "exitedreviewmode": False}
_OF_THE_THREAD = ("cwd", "source", "access")  # other notes end with their turn


class CodexDialect:
    def __init__(self, project: Path | None, belief_files: Collection[Path]) -> None:
        self._project = project
        self._writes = BeliefWrites(belief_files)

    def __call__(self, record: Record, notes: SessionNotes) -> list[Event] | Unknown | None:
        notes.date(record.get("timestamp") or record.get("created_at"))
        events = self._events(record, notes)
        if isinstance(events, list) and events:  # a review's prompt is its first event
            notes.extra.pop("review", None)
        return events

    def _events(self, record: Record, notes: SessionNotes) -> list[Event] | Unknown | None:
        kind, payload = text_at(record, "type"), record.get("payload")
        if not isinstance(payload, dict):  # early versions wrote items with no envelope
            if "record_type" in record or "instructions" in record:
                return []
            if kind in ("response_item", "event_msg"):
                return None
            events = self._item(record, notes)
            is_talk = isinstance(events, list) and bool(events)
            notes.foreign = bool(is_talk and self._project and "cwd" not in notes.extra)
            return events
        if kind == "response_item":
            return self._item(payload, notes, is_paginated="ordinal" in record)
        if kind == "event_msg":
            self._note_script_write(payload.get("item"), notes)
            return _event(payload, notes)
        if kind == "compacted":
            return [notes.event(Kind.COMPACTION, text_at(payload, "message"))]
        if kind == "turn_context":
            notes.model = text_at(payload, "model") or notes.model
            is_attended = notes.extra.get("source") != "exec"
            notes.extra["access"] = self._writes.access(payload, is_attended)
        elif kind == "session_meta":
            self._begin(payload, notes)
        elif not _BOOKKEEPING.fullmatch(kind):
            return None if "role" in payload else Unknown.TYPE
        return []

    def _begin(self, meta: Record, notes: SessionNotes) -> None:
        if "cwd" in notes.extra:  # a fork repeats its parent's
            return
        notes.version = text_at(meta, "cli_version")
        notes.extra |= {"cwd": text_at(meta, "cwd"), "source": text_at(meta, "source")}
        is_ours = self._project is None or is_in_project(notes.extra["cwd"], self._project)
        notes.foreign = not is_ours or is_subagent(meta)

    def _item(
        self, item: Record, notes: SessionNotes, is_paginated: bool = False
    ) -> list[Event] | Unknown | None:
        kind, call_id = text_at(item, "type"), text_at(item, "call_id")
        if kind in ("message", "") and "role" in item:
            return _message(item, notes)
        if kind in _CALLS:
            notes.extra.pop("unpaired", None)
            notes.extra.pop("script write", None)
            tool = text_at(item, "name") or text_at(item.get("function"), "name") or kind
            arguments = item.get("arguments") or item.get("input") or item.get("action") or ""
            writes = self._writes.in_call(tool, arguments, notes.extra.get("cwd", ""))
            return [notes.call(call_id, tool, arguments, writes)]
        if kind in _RESULTS:
            output = item.get("output") or item.get("result") or ""
            text = text_of(output) or json.dumps(output, ensure_ascii=False)
            result = notes.result(call_id, text, reports_failure(text.partition("\nOutput:")[0]))
            if result.tool == SCRIPT_TOOL:
                _settle_script_write(result, notes, is_paginated)
            return [result]
        if kind in ("message", ""):
            return None
        if _UNSPOKEN.fullmatch(kind):
            return []
        return None if "role" in item else Unknown.TYPE

    def _note_script_write(self, item: object, notes: SessionNotes) -> None:
        if isinstance(item, dict) and self._writes.in_item(item, notes.extra.get("cwd", "")):
            notes.extra["script write"] = text_at(item, "status")


def _settle_script_write(result: Event, notes: SessionNotes, is_paginated: bool) -> None:
    """A script "completes" even if its command failed, so the command's own record decides."""
    if status := notes.extra.pop("script write", ""):
        result.writes_beliefs, result.failed = True, status != "completed"
    elif result.text.startswith("Script running"):
        result.writes_beliefs = False
    elif result.writes_beliefs:
        # A paginated rollout records each command, except one that the sandbox refused.
        result.failed |= is_paginated or reports_failure(result.text)


def _message(item: Record, notes: SessionNotes) -> list[Event] | None:
    content = item.get("content", item.get("message"))
    if item["role"] not in _ROLES or not isinstance(content, str | list):
        return None
    parts = [text_of(part) for part in (content if isinstance(content, list) else [content])]
    if item["role"] == "assistant":
        notes.extra.pop("unpaired", None)
        return [notes.reply(text)] if (text := text_of(parts)) else []
    # A hook's context. Instructions may show a file with a nudge in it, so only the start counts.
    texts = (_CUT_SHORT.sub("", part).lstrip() for part in parts)
    nudges = [text for text in texts if is_nudge("\n".join(text.split("\n", 2)[:2]))]
    if item["role"] != "user" or (nudges and all(map(_SETUP.match, nudges))):
        return [notes.event(Kind.NUDGE, text, _turn_id(text, notes)) for text in nudges]
    said = text_of([part for part in parts if not _SETUP.match(part)])
    return _turn(said, "item", notes) if said and _is_from_the_owner(item) else []


def _is_from_the_owner(item: Record) -> bool:
    """Newer versions say where each part of a message came from."""
    metadata = item.get("internal_chat_message_metadata_passthrough")
    parts = metadata.get("content_item_metadata") if isinstance(metadata, dict) else None
    return not (isinstance(parts, list) and parts) or any(
        not isinstance(part, dict) or text_at(part.get("provenance"), "type") in ("", "user")
        for part in parts
    )


def _event(event: Record, notes: SessionNotes) -> list[Event] | Unknown:
    kind, item = text_at(event, "type"), event.get("item")
    reviewing = _REVIEW.get((text_at(item, "type") or kind).replace("_", "").lower())
    if reviewing is not None:
        notes.extra["review"] = "begun" if reviewing else ""
    if kind == "user_message":
        is_typed = text_at(event, "kind") not in ("user_instructions", "environment_context")
        return _turn(text_at(event, "message"), "event", notes) if is_typed else []
    if kind == "item_completed" and isinstance(item, dict) and item.get("type") == "UserMessage":
        return _turn(text_of(item.get("content")), "event", notes)
    if kind == "task_started":
        notes.working, notes.extra["turn"] = True, text_at(event, "turn_id")
        notes.extra.pop("erred", None)
    failure = event if kind == "error" else event.get("error") if kind == "task_complete" else None
    events = []
    if failure and "erred" not in notes.extra:
        notes.extra["erred"] = ""
        events.append(notes.reply(text_at(failure, "message"), failed=True))
    if kind in ("task_complete", "turn_aborted"):
        notes.working, notes.calls = False, {}
        notes.extra = {key: notes.extra.get(key, "") for key in _OF_THE_THREAD}
    return events if events or _BOOKKEEPING.fullmatch(kind) else Unknown.TYPE


def _turn(text: str, written_as: str, notes: SessionNotes) -> list[Event]:
    """A turn is written as an event, as an item, or as both in either order."""
    if notes.extra.pop("unpaired", written_as) != written_as:
        return []
    notes.extra["unpaired"] = written_as
    text = text.rpartition(_IDE_REQUEST)[2].strip()
    if notes.extra.get("review"):  # Codex's own prompt to its reviewer
        return [notes.event(Kind.AUTOMATION, text)]
    return [notes.event(Kind.NUDGE if is_nudge(text) else Kind.OWNER, text, _turn_id(text, notes))]


def _turn_id(text: str, notes: SessionNotes) -> str:
    turn = notes.extra.get("turn")
    return f"{turn}:{crc32(text.encode()):x}" if turn else ""

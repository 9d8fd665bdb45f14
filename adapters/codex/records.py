"""The events in the records of a Codex rollout, in its legacy, paginated and flat dialects."""

import json
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from adapters.formats.logs.content import text_of
from adapters.formats.logs.records import Record
from adapters.formats.logs.transcripts import Notes, text_at, written_paths
from triggers.domain.events import Event, Kind, is_nudge

_BOOKKEEPING = ("world_state", "inter_agent_communication_metadata")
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
_FAILURE = re.compile(
    r'^(?:Exit code:|Process exited with code) (?!0\b)|"exit_?[cC]ode": ?(?!0\b)-?\d|'
    r"\A(?:apply_patch verification failed|patch rejected|failed to|exec command rejected)",
    re.MULTILINE,
)


class Records:
    def __init__(self, project: Path | None, belief_files: Collection[Path]) -> None:
        self._project = project
        self._belief_files = {os.path.realpath(path) for path in belief_files}

    def __call__(self, record: Record, notes: Notes) -> list[Event] | None:
        notes.date(record.get("timestamp") or record.get("created_at"))
        kind, payload = record.get("type"), record.get("payload")
        if not isinstance(payload, dict):  # early versions wrote items with no envelope
            if "record_type" in record or "instructions" in record:
                return []
            events = self._item(record, notes)
            notes.foreign = bool(events and self._project and "cwd" not in notes.extra)
            return events
        if kind == "response_item":
            return self._item(payload, notes)
        if kind == "event_msg":
            return _event(payload, notes)
        if kind == "compacted":
            return [notes.event(Kind.COMPACTION, text_at(payload, "message"))]
        if kind == "turn_context":
            notes.model = text_at(payload, "model") or notes.model
        elif kind == "session_meta":
            self._begin(payload, notes)
        elif kind not in _BOOKKEEPING:
            return None
        return []

    def _begin(self, meta: Record, notes: Notes) -> None:
        if "cwd" in notes.extra:  # a fork repeats its parent's
            return
        notes.version = text_at(meta, "cli_version")
        notes.extra["cwd"] = text_at(meta, "cwd")
        elsewhere = self._project is not None and not is_within(notes.extra["cwd"], self._project)
        notes.foreign = elsewhere or is_subagent(meta)

    def _item(self, item: Record, notes: Notes) -> list[Event] | None:
        kind, call_id = text_at(item, "type"), text_at(item, "call_id")
        if kind in ("message", "") and "role" in item:
            return _message(item, notes)
        if kind in _CALLS:
            notes.extra.pop("unpaired", None)
            tool = text_at(item, "name") or text_at(item.get("function"), "name") or kind
            arguments = item.get("arguments") or item.get("input") or item.get("action") or ""
            return [notes.call(call_id, tool, arguments, self._writes(tool, arguments, notes))]
        if kind in _RESULTS:
            output = item.get("output") or item.get("result") or ""
            text = text_of(output) or json.dumps(output, ensure_ascii=False)
            header = text.partition("\nOutput:")[0]
            return [notes.result(call_id, text, _FAILURE.search(header) is not None)]
        return [] if _UNSPOKEN.fullmatch(kind) else None

    def _writes(self, tool: str, arguments: object, notes: Notes) -> bool:
        if isinstance(arguments, str):
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments)
        folder = os.path.join(notes.extra.get("cwd", ""), text_at(arguments, "workdir"))
        return any(
            os.path.realpath(os.path.join(folder, os.path.expanduser(path))) in self._belief_files
            for path in written_paths(tool, arguments)
            if "\0" not in folder + path
        )


def is_subagent(meta: Record) -> bool:
    return isinstance(source := meta.get("source"), dict) and "subagent" in source


def is_within(folder: str, project: Path) -> bool:
    if not os.path.isabs(folder) or "\0" in folder:
        return False
    return Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(project))


def _message(item: Record, notes: Notes) -> list[Event] | None:
    content = item.get("content", item.get("message"))
    if not isinstance(content, str | list):
        return None
    parts = [text_of(part) for part in (content if isinstance(content, list) else [content])]
    if item["role"] == "assistant":
        notes.extra.pop("unpaired", None)
        return [notes.reply(text)] if (text := text_of(parts)) else []
    # A hook's context. Instructions may show a file with a nudge in it, so only the start counts.
    nudges = [part for part in parts if is_nudge("\n".join(part.lstrip().split("\n", 2)[:2]))]
    if item["role"] != "user" or (nudges and all(map(_SETUP.match, nudges))):
        return [notes.event(Kind.NUDGE, text, _turn_id(text, notes)) for text in nudges]
    said = text_of([part for part in parts if not _SETUP.match(part)])
    return _turn(said, "item", notes) if said else []


def _event(event: Record, notes: Notes) -> list[Event]:
    kind, item = event.get("type"), event.get("item")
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
        notes.extra = {"cwd": notes.extra.get("cwd", "")}
    return events


def _turn(text: str, written_as: str, notes: Notes) -> list[Event]:
    """A turn is written as an event, as an item, or as both in either order."""
    if notes.extra.pop("unpaired", written_as) != written_as:
        return []
    notes.extra["unpaired"] = written_as
    text = text.rpartition(_IDE_REQUEST)[2].strip()
    return [notes.event(Kind.NUDGE if is_nudge(text) else Kind.OWNER, text, _turn_id(text, notes))]


def _turn_id(text: str, notes: Notes) -> str:
    turn = notes.extra.get("turn")
    return f"{turn}:{crc32(text.encode()):x}" if turn else ""

"""The folder in which Letta Code's local backend keeps agents and conversations."""

import json
import os
from base64 import urlsafe_b64encode
from collections.abc import Hashable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from adapters.formats.logs.records import Record, decode_line
from adapters.formats.logs.transcripts import listing, text_at
from adapters.formats.text import MIB, file_stamp, open_file, read_text
from adapters.letta.records import tool_calls
from adapters.local.format_check import databases_in
from adapters.protocols import SourceError

TRANSCRIPT = "messages.jsonl"
RECORD = "conversation.json"


class Conversations(NamedTuple):
    transcripts: dict[str, Path]  # by conversation id
    problems: list[str]  # of those that cannot be read
    newest_is_unreadable: bool


def default_root(home: Path, env: Mapping[str, str]) -> Path:
    config = Path(env.get("LETTA_CONFIG_DIR", "").strip() or home / ".letta")
    root = env.get("LETTA_LOCAL_BACKEND_DIR") or config / "lc-local-backend"
    return Path(root).expanduser().absolute()


class BackendFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._objects: dict[Path, tuple[Hashable, Record]] = {}

    def agents(self) -> dict[str, str]:
        """The names of those that people talk to, by id."""
        agents = {}
        for path in listing(self.root / "agents"):
            record = self._object(path) if path.suffix == ".json" else {}
            hidden = record.get("hidden")
            is_subagent = hidden is None and "role:subagent" in str(record.get("tags"))
            if text_at(record, "id") and not (hidden or is_subagent):
                agents[record["id"]] = text_at(record, "name")
        return agents

    def agent_id(self, wanted: str) -> str:
        """Of the agent with that id or name; with neither, of the only one."""
        agents = self.agents()
        matches = [key for key, name in agents.items() if wanted in (key, name, "")]
        if len(matches) == 1:
            return matches[0]
        for path in [] if matches else listing(self.root / "agents"):
            if path.suffix == ".json" and not self._object(path):
                raise SourceError(f"{path}: is not a JSON object, and no other agent matches")
        choices = ", ".join(f"{key} ({name})" for key, name in list(agents.items())[:10]) or "none"
        cause = f"{len(matches)} agents match" if matches else "no agent matches"
        raise SourceError(f"{self.root / 'agents'}: {cause}; set `agent` to one of: {choices}")

    def memory(self, agent_id: str) -> Path:
        return self.root / "memfs" / agent_id / "memory"

    def folders(self) -> list[Path]:
        parent = self.root / "conversations"
        return [folder for folder in listing(parent) if os.path.isdir(folder)]

    def transcript(self, agent_id: str, conversation: str) -> Path:
        key = f"default:{agent_id}" if conversation == "default" else f"conversation:{conversation}"
        name = urlsafe_b64encode(key.encode()).decode().rstrip("=")
        return self.root / "conversations" / name / TRANSCRIPT

    def conversations(self, agent_id: str) -> Conversations:
        """That agent's own. Hidden ones are the work of subagents and reflection."""
        transcripts, problems, newest = {}, [], (0.0, False)
        for folder in self.folders():
            record = self._object(folder / RECORD)
            if record.get("agent_id", agent_id) != agent_id:
                continue
            if record.get("hidden") or record.get("is_subagent"):
                continue
            if not (record.get("last_message_at") or _holds_messages(folder)):
                continue
            if problem := self._problem(folder, record):
                problems.append(problem)
            else:
                transcripts[record["id"]] = folder / TRANSCRIPT
            with suppress(OSError):
                used_at = max(path.stat().st_mtime for path in [folder, *folder.iterdir()])
                newest = max(newest, (used_at, bool(problem)))
        for path, at in databases_in(self.root, self.root / "conversations").items():
            if not transcripts:
                problems.insert(0, f"{path}: is not understood, and no conversation was found")
                newest = at, True
        return Conversations(transcripts, problems, newest[1])

    def _problem(self, folder: Path, record: Record) -> str:
        if not (text_at(record, "id") and text_at(record, "agent_id")):
            return f"{folder / RECORD}: is missing or not JSON, or names no conversation and agent"
        if not os.path.lexists(path := folder / TRANSCRIPT):
            return f"{path}: is missing"
        if record.get("last_message_at") and os.path.isfile(path) and not path.stat().st_size:
            return f"{path}: is empty, although {RECORD} dates a message"
        return ""

    def _object(self, path: Path) -> Record:
        """Letta rewrites these in place, so one that is caught half written keeps its old value."""
        stamp, (known, record) = file_stamp(path), self._objects.get(path, (None, {}))
        if stamp != known:
            with suppress(SourceError, ValueError, RecursionError):
                if isinstance(loaded := json.loads(read_text(path)), dict):
                    unused = ("system", "in_context_message_ids")  # most of the bytes
                    record = {key: value for key, value in loaded.items() if key not in unused}
                    self._objects[path] = stamp, record
        return record


def _holds_messages(folder: Path) -> bool:
    return any(folder.glob("messages*")) or bool(databases_in(folder))


def ends_in_open_call(transcript: Path) -> bool:
    """Whether a tool call has no result yet. Raises SourceError."""
    with open_file(transcript) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 4 * MIB))
        lines = file.readlines()
    answered = set()
    for line in reversed(lines):
        for record in decode_line(line)[0]:
            message = record.get("message", record)
            if text_at(message, "role") == "toolResult":
                answered.add(text_at(message, "toolCallId"))
            elif text_at(message, "role") and record.get("type") != "compaction":
                return any(text_at(call, "id") not in answered for call in tool_calls(message))
    return False

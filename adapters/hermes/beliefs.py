"""Hermes's two memory files, and their earlier versions as the transcript shows them."""

import json
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from adapters.formats.text import read_dated_text
from adapters.hermes.rows import calls_of, result_of
from adapters.local.install import section
from triggers.domain.beliefs import BeliefFile, Entry

_SEPARATOR = "\n§\n"


class _MemoryFile(NamedTuple):
    target: str  # as the memory tool calls it
    limit: int
    switch: str


_MEMORY_FILES = {
    "MEMORY.md": _MemoryFile("memory", 2200, "memory_enabled"),
    "USER.md": _MemoryFile("user", 1375, "user_profile_enabled"),
}
FILES = tuple(_MEMORY_FILES)


def read_beliefs(folder: Path, config: dict[str, Any], born_at: float) -> tuple[BeliefFile, ...]:
    """Hermes creates a file at its first write, so a missing one is an empty memory."""
    memory = section(config, "memory")
    present = [file for file in FILES if (folder / file).exists()]
    files = []
    for file in present or FILES:
        store, name = _MEMORY_FILES[file], f"memories/{file}"
        text, modified_at = read_dated_text(folder / file) if present else ("", born_at)
        limit = memory.get(f"{store.target}_char_limit")
        off = memory.get(store.switch) is False
        files.append(
            BeliefFile(
                name,
                parse_entries(text, name),
                modified_at,
                text,
                str(folder / file),
                dated_by="mtime" if present else "runtime",
                capacity=limit if isinstance(limit, int) and limit > 0 else store.limit,
                dropped=f"memory.{store.switch} is false in config.yaml" if off else "",
                template=not present,
            )
        )
    return tuple(files)


def parse_entries(text: str, name: str) -> tuple[Entry, ...]:
    entries, line = [], 1
    for part in re.split(r"\n[ \t]*§[ \t]*\n", text):  # an editor may pad the separator
        if part.strip():
            entries.append(Entry(part.strip(), file=name, line=line))
        line += part.count("\n") + 2
    return tuple(entries)


def replayed_versions(database: sqlite3.Connection, file: BeliefFile) -> list[BeliefFile]:
    """Newest first. Writes by the background review leave no row, and so are missing here."""
    target = _MEMORY_FILES[file.name.rpartition("/")[2]].target
    entries: list[str] = []
    versions = []
    for at, arguments in _successful_writes(database):
        if (arguments.get("target") or "memory") != target:
            continue
        before = list(entries)
        operations = arguments.get("operations")
        for operation in operations if isinstance(operations, list) and operations else [arguments]:
            _apply(section(operation), entries)
        if entries != before:
            text = _SEPARATOR.join(entries)
            parsed = parse_entries(text, file.name)
            versions.append(BeliefFile(file.name, parsed, at, text, file.path, "transcript"))
    return versions[::-1]


def _successful_writes(database: sqlite3.Connection) -> Iterator[tuple[float, dict[str, Any]]]:
    calls: dict[tuple[str, str], str] = {}
    done = set()
    for session, at, tool_calls, call_id, content in database.execute(
        "SELECT session_id, timestamp, tool_calls, tool_call_id, content FROM messages"
        " WHERE tool_name = 'memory' OR instr(tool_calls, '\"memory\"') ORDER BY id"
    ):
        try:
            calls.update({(session, call.id): call.arguments for call in calls_of(tool_calls)})
            result = result_of(str(content))
            arguments = calls.pop((session, call_id), None)
            # A compaction or a branch stores the same call again.
            if arguments and (call_id, arguments) not in done:
                done.add((call_id, arguments))
                if result.get("success") and not result.get("staged"):
                    yield float(at), section(json.loads(arguments))
        except (ValueError, RecursionError):
            continue


def _apply(operation: dict[str, Any], entries: list[str]) -> None:
    action = operation.get("action")
    content, old = (str(operation.get(key) or "").strip() for key in ("content", "old_text"))
    index = next((i for i, entry in enumerate(entries) if old and old in entry), None)
    if action == "add" and content not in entries:
        entries.append(content)
    elif action in ("replace", "remove") and index is not None:
        entries[index : index + 1] = [content] if action == "replace" else []

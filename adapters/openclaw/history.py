"""Earlier versions of a belief file, replayed from the agent's own reads, writes and edits."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from adapters.formats.beliefs.documents import parse_entries
from adapters.formats.logs.times import parse_time
from adapters.local.install import section
from adapters.openclaw import tools
from adapters.openclaw.config import Json, items, string
from triggers.domain.beliefs import BeliefFile

_MOST_STEPS = 1000


def versions(entries: Iterable[Json], file: BeliefFile, workspace: Path) -> Iterator[BeliefFile]:
    """Newest first, back to the last change that cannot be replayed."""
    known: list[tuple[float, str]] = []
    for at, call, result in sorted(_steps(entries, file.name, workspace), key=lambda s: s[0]):
        if call.get("name") == "read":
            if isinstance(text := section(result, "details").get("content"), str):
                known.append((at, text))
        elif (text := _after(call, known[-1][1] if known else None)) is None:
            known.clear()
        else:
            known.append((at, text))
    for at, text in reversed(known):
        parsed = parse_entries(text, file.name)
        yield BeliefFile(file.name, parsed, at, text, file.path, dated_by="transcript")


def _steps(entries: Iterable[Json], name: str, workspace: Path) -> list[tuple[float, Json, Json]]:
    """Each successful call that shows or changes the whole file, with its time and result."""
    waiting: dict[str, tuple[float, Json]] = {}
    done: deque[tuple[float, Json, Json]] = deque(maxlen=_MOST_STEPS)
    for entry in entries:
        message = section(entry, "message")
        for call in tools.calls(message):
            if _concerns(call, name, workspace):
                try:
                    at = parse_time(entry.get("timestamp"), None)
                except ValueError:
                    continue
                waiting[string(call.get("id"))] = at, call
        step = waiting.pop(string(message.get("toolCallId")) or "?", None)
        if step and not tools.failed(message):
            done.append((*step, message))
    return list({(step[0], string(step[1].get("id"))): step for step in done}.values())  # forks


def _concerns(call: Json, name: str, workspace: Path) -> bool:
    arguments = section(call, "arguments")
    if call.get("name") == "apply_patch":
        return name in string(arguments.get("input")) and tools.writes_beliefs(call, workspace)
    if call.get("name") == "read" and (arguments.get("offset") or arguments.get("limit")):
        return False
    return call.get("name") in ("read", "write", "edit") and (
        tools.named_file(call, workspace) == name
    )


def _after(call: Json, text: str | None) -> str | None:
    arguments = section(call, "arguments")
    if call.get("name") == "write":
        return string(arguments.get("content"))
    if call.get("name") != "edit" or text is None:
        return None
    for edit in map(section, items(arguments.get("edits")) or [arguments]):
        old = string(edit.get("oldText") or edit.get("old_string"))
        if not old or old not in text:
            return None
        text = text.replace(old, string(edit.get("newText") or edit.get("new_string")), 1)
    return text

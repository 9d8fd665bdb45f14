"""Claude Code's memory files: what of them loads, and their versions in the transcripts."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from adapters.formats.beliefs.documents import parse_entries
from adapters.formats.logs.records import Record, decode_line
from adapters.formats.logs.tail import Position, batches
from adapters.formats.logs.times import parse_time
from adapters.formats.logs.transcripts import text_at
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile, Entry

INDEX = "MEMORY.md"
_LOADED_LINES = 200
_LOADED_BYTES = 25_000
_STAMPS = ("modified", "originSessionId")  # front matter that Claude Code sets on every write


def entries_of(text: str, name: str) -> tuple[Entry, ...]:
    last_loaded = _last_loaded_line(text) if Path(name).name == INDEX else None
    return tuple(
        replace(entry, loaded=False)
        if last_loaded is not None and entry.line > last_loaded
        else entry
        for entry in parse_entries(text, name)
        if not (entry.section and entry.section[-1] in _STAMPS)
    )


def _last_loaded_line(text: str) -> int:
    data = text.encode()
    fitting = data.count(b"\n", 0, _LOADED_BYTES) + (len(data) <= _LOADED_BYTES)
    return min(_LOADED_LINES, fitting)


def written_versions(file: BeliefFile, transcripts: Iterable[Path]) -> Iterator[BeliefFile]:
    """The file as each successful Write or Edit left it, newest first."""
    needle = Path(file.path).name.encode()
    writes = []
    for transcript in transcripts:
        for batch in batches([str(transcript)], Position()):
            for line in batch.lines:
                if needle in line and b'"toolUseResult"' in line:
                    writes += [_write(record, file.path) for record in decode_line(line)[0]]
    for at, text in sorted(set(filter(None, writes)), reverse=True):
        with suppress(SourceError):
            entries = entries_of(text, file.name)
            yield BeliefFile(file.name, entries, at, text, file.path, dated_by="transcript")


def _write(record: Record, path: str) -> tuple[float, str] | None:
    result = record.get("toolUseResult")
    if not isinstance(result, dict) or result.get("filePath") != path:
        return None
    if result.get("type") in ("create", "update"):
        text = text_at(result, "content")
    elif (before := text_at(result, "originalFile")) and (old := text_at(result, "oldString")):
        count = -1 if result.get("replaceAll") else 1
        text = before.replace(old, text_at(result, "newString"), count)
    else:
        return None
    try:
        return parse_time(record.get("timestamp"), None), text
    except ValueError:
        return None

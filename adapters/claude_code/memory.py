"""Claude Code's memory files: what of them loads, and their versions in the transcripts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from adapters.formats.beliefs.documents import parse_entries
from adapters.formats.logs.records import Record, decode_line
from adapters.formats.logs.tail import Position, batches
from adapters.formats.logs.times import parse_time
from adapters.formats.logs.transcripts import text_at
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile, Entry
from triggers.domain.readings import Caution

INDEX = "MEMORY.md"
_LOADED_LINES = 200
_LOADED_BYTES = 25_000
_STAMPS = ("modified", "originSessionId")  # front matter that Claude Code sets on every write
# Front matter and block comments are stripped before the index loads, but not from code blocks.
_STRIPPED = re.compile(
    r"\A---[ \t]*\n.*?^---[ \t]*$|^[ ]{0,3}(?P<fence>```|~~~).*?(?:^[ ]{0,3}(?P=fence)|\Z)|"
    r"^[ ]{0,3}<!--.*?(?:-->|(?P<unclosed>\Z))",
    re.DOTALL | re.MULTILINE,
)
_GONE = "\0"
_REFERENCE = re.compile(r"\]\(<?([^()<>#\n]+)|\[\[([^\[\]|#\n]+)|(?<![\w.-])([\w.-]+\.md)\b")
_FILES_NAMED = 5


def entries_of(text: str, name: str) -> tuple[Entry, ...]:
    last_loaded = _last_loaded_line(text) if Path(name).name == INDEX else None
    return tuple(
        replace(entry, loaded=False)
        if last_loaded is not None and entry.line > last_loaded
        else entry
        for entry in parse_entries(text, name)
        if not (entry.section and entry.section[-1] in _STAMPS)
    )


def unlinked(files: Sequence[BeliefFile]) -> tuple[Caution, ...]:
    """Only the index loads at the start, so Claude does not know of a file that it omits."""
    unseen = {file.name: file for file in files if file.name != INDEX and file.entries}
    texts = [file.text for file in files if file.name == INDEX]
    while texts and unseen:
        named = {_stem("".join(found)) for found in _REFERENCE.findall(texts.pop())}
        texts += [unseen.pop(name).text for name in list(unseen) if _stem(name) in named]
    if not unseen:
        return ()
    names = ", ".join(list(unseen)[:_FILES_NAMED])
    more = f" and {len(unseen) - _FILES_NAMED} more" if len(unseen) > _FILES_NAMED else ""
    text = f"{INDEX} does not link {names}{more}, so Claude may never read what is saved there"
    return (Caution("unlinked", text),)


def _stem(reference: str) -> str:
    return unquote(reference).rpartition("/")[2].strip().removesuffix(".md")


def _last_loaded_line(text: str) -> int:
    lines = _STRIPPED.sub(_blanked, text).split("\n")
    count = size = 0
    for number, line in enumerate(lines):
        kept = line.replace(_GONE, "")
        if kept.strip() or (count and kept == line):
            count, size = count + 1, size + len(kept.encode()) + bool(count)
        if count > _LOADED_LINES or size > _LOADED_BYTES:
            return number
    return len(lines)


def _blanked(found: re.Match[str]) -> str:
    """Leaves a mark on each stripped line, so that the others keep their numbers."""
    if found["fence"] or found["unclosed"] is not None:
        return found[0]
    return "\n".join(_GONE * (found[0].count("\n") + 1))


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

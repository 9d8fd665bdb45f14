"""Edits a belief file for the operator's `restore` and `purge`. The daemon never imports this."""

import codecs
import contextlib
import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from adapters.formats.beliefs.documents import parse_entries
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile, Entry

_LONGEST_ENTRY = 200  # lines
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def text_without(file: BeliefFile, unwanted: re.Pattern[str]) -> str | None:
    """The text less the entries that match, or None if that would disturb any other entry."""
    doomed = [entry for entry in file.entries if unwanted.search(entry.text)]
    if not doomed:
        return file.text
    if _texts(file.text, file.name) != _counted(file.entries):
        return None  # a runtime's own format
    kept = _counted(file.entries) - _counted(doomed)
    if file.name.lower().endswith(".json"):
        text = _json_without(file.text, unwanted)
    else:
        text = _lines_without(file, doomed)
    return text if text is not None and _texts(text, file.name) == kept else None


def write_text(path: Path, text: str) -> None:
    """Replaces the file at once, keeping its owner, mode, encoding and line ends."""
    path = Path(os.path.realpath(path))
    try:
        old = path.read_bytes() if path.exists() else b""
        mark, encoding = next(
            (m for m in _BYTE_ORDER_MARKS if old.startswith(m[0])), (b"", "utf-8")
        )
        if "\r\n".encode(encoding) in old:
            text = text.replace("\r\n", "\n").replace("\n", "\r\n")
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".beliefwatch-")
        try:
            with open(descriptor, "wb") as out:
                out.write(mark + text.encode(encoding))
                out.flush()
                _copy_ownership(descriptor, path)
                os.fsync(descriptor)
            os.replace(draft, path)
        except BaseException:
            os.unlink(draft)
            raise
    except OSError as error:
        raise SourceError(f"{path} cannot be written: {error.strerror}") from None


def _copy_ownership(descriptor: int, path: Path) -> None:
    """The agent has to be able to write the file afterwards, even if root restored it."""
    status = (path if path.exists() else path.parent).stat()
    os.fchmod(descriptor, status.st_mode & (0o777 if path.exists() else 0o666))
    if (status.st_uid, status.st_gid) != (os.geteuid(), os.getegid()):
        with contextlib.suppress(PermissionError):
            os.fchown(descriptor, status.st_uid, status.st_gid)


def _counted(entries: Sequence[Entry]) -> Counter[str]:
    return Counter(entry.text for entry in entries)


def _texts(text: str, name: str) -> Counter[str] | None:
    try:
        return _counted(parse_entries(text, name))
    except SourceError:
        return None


def _lines_without(file: BeliefFile, doomed: list[Entry]) -> str | None:
    """An entry knows where it starts. It ends where cutting leaves just the others."""
    lines, wanted = file.text.split("\n"), _counted(file.entries)
    for entry in sorted(doomed, key=lambda entry: -entry.line):
        wanted -= Counter([entry.text])
        cuts = _cuts(lines, entry.line - 1) if entry.line else ()
        cut = next((cut for cut in cuts if _texts("\n".join(cut), file.name) == wanted), None)
        if cut is None:
            return None
        lines = cut
    return "\n".join(lines)


def _cuts(lines: list[str], start: int) -> Iterator[list[str]]:
    for end in range(start + 1, min(len(lines), start + _LONGEST_ENTRY) + 1):
        yield lines[:start] + lines[end:]


def _json_without(text: str, unwanted: re.Pattern[str]) -> str | None:
    def is_doomed(value: Any, key: str | None = None) -> bool:
        shown = value if isinstance(value, str) else json.dumps(value)
        leaf = not isinstance(value, dict | list)
        return leaf and bool(unwanted.search(shown if key is None else f"{key}: {shown}"))

    def pruned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: pruned(item) for key, item in value.items() if not is_doomed(item, key)}
        if isinstance(value, list):
            return [pruned(item) for item in value if not is_doomed(item)]
        return value

    try:
        values = pruned(json.loads(text))
    except ValueError:
        return None
    indent = re.search(r"\n([ \t]+)", text)
    return json.dumps(values, indent=indent[1] if indent else None, ensure_ascii=False) + "\n"

"""Splits a belief file into entries, in the format that its name's suffix says."""

import os
import threading
from collections import OrderedDict
from itertools import islice
from pathlib import Path

from adapters.formats import prose, structured
from adapters.formats.text import read_dated_text
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile, Entry

MAX_ENTRIES = 200_000

_PARSERS = {
    ".json": structured.json_entries,
    ".json5": structured.json_entries,
    ".jsonc": structured.json_entries,
    ".jsonl": structured.json_lines_entries,
    ".ndjson": structured.json_lines_entries,
    ".yaml": structured.yaml_entries,
    ".yml": structured.yaml_entries,
    ".txt": prose.text_entries,
    ".text": prose.text_entries,
}


class _Recent:
    """The files parsed last, of all agents: a busy agent's are read again at each of its turns."""

    def __init__(self, characters: int) -> None:
        self._room = characters
        self._parsed: OrderedDict[tuple[str, str], tuple[Entry, ...]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, text: str, name: str) -> tuple[Entry, ...] | None:
        with self._lock:
            if (text, name) in self._parsed:
                self._parsed.move_to_end((text, name))
            return self._parsed.get((text, name))

    def keep(self, text: str, name: str, entries: tuple[Entry, ...]) -> None:
        with self._lock:
            if (text, name) not in self._parsed:
                self._parsed[text, name] = entries
                self._room -= len(text) + _OVERHEAD
            while self._room < 0 and len(self._parsed) > 1:
                (oldest, _), _ = self._parsed.popitem(last=False)
                self._room += len(oldest) + _OVERHEAD


_OVERHEAD = 200
_RECENT = _Recent(characters=300_000)


def parse_entries(text: str, name: str) -> tuple[Entry, ...]:
    """An unknown suffix is Markdown. Raises SourceError, with the place and the cause."""
    return _parse(text, name, shown_as=name)


def read_belief_file(path: str | Path, name: str) -> BeliefFile:
    """Raises SourceError, with the file, the place and the cause."""
    text, modified_at = read_dated_text(path)
    entries = _RECENT.get(text, name)
    if entries is None:
        entries = _parse(text, name, shown_as=str(path))
        _RECENT.keep(text, name, entries)
    return BeliefFile(name, entries, modified_at, text, os.path.abspath(path))


def _parse(text: str, name: str, shown_as: str) -> tuple[Entry, ...]:
    parse = _PARSERS.get(os.path.splitext(name)[1].lower(), prose.markdown_entries)
    try:
        entries = tuple(islice(parse(text, name), MAX_ENTRIES + 1))
    except RecursionError:
        raise SourceError(f"{shown_as}: {structured.TOO_DEEP}") from None
    except ValueError as error:
        raise SourceError(f"{shown_as}: {error}") from None
    if len(entries) > MAX_ENTRIES:
        raise SourceError(f"{shown_as}: has more than the limit of {MAX_ENTRIES:,} entries")
    return entries

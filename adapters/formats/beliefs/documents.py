"""Splits a belief file into entries, in the format that its name's suffix says."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from hashlib import blake2b
from pathlib import Path

import msgspec

from adapters.formats.beliefs import prose, stores, structured
from adapters.formats.beliefs.limits import within_limits
from adapters.formats.text import MIB, read_dated_text
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile, Entry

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
    """The files parsed last, of all agents: a busy agent's are read again at each of its turns.

    They are kept packed, which takes far less room, so that a whole fleet's fit.
    """

    def __init__(self, room: int) -> None:
        self._room = room
        self._packed: OrderedDict[bytes, bytes] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: bytes) -> tuple[Entry, ...] | None:
        with self._lock:
            if (packed := self._packed.get(key)) is None:
                return None
            self._packed.move_to_end(key)
        return _ENTRIES.decode(packed)

    def keep(self, key: bytes, entries: tuple[Entry, ...]) -> None:
        try:
            packed = msgspec.msgpack.encode(entries)
        except UnicodeEncodeError:  # the file's name is not UTF-8
            return
        with self._lock:
            if key not in self._packed:
                self._packed[key] = packed
                self._room -= len(packed) + _OVERHEAD
            while self._room < 0 and len(self._packed) > 1:
                self._room += len(self._packed.popitem(last=False)[1]) + _OVERHEAD


_OVERHEAD = 200
_ENTRIES = msgspec.msgpack.Decoder(tuple[Entry, ...])
_RECENT = _Recent(room=4 * MIB)


def parse_entries(text: str, name: str) -> tuple[Entry, ...]:
    """An unknown suffix is Markdown. Raises SourceError, with the place and the cause."""
    return _parse(text, name, shown_as=name)


def read_belief_file(path: str | Path, name: str) -> BeliefFile:
    """Raises SourceError, with the file, the place and the cause."""
    text, modified_at = read_dated_text(path)
    key = blake2b(text.encode(errors="replace"), digest_size=16).digest() + os.fsencode(name)
    entries = _RECENT.get(key)
    if entries is None:
        entries = _parse(text, name, shown_as=str(path))
        _RECENT.keep(key, entries)
    return BeliefFile(name, entries, modified_at, text, os.path.abspath(path))


def skipped_lines(file: BeliefFile) -> list[int]:
    """The lines of an MCP memory server's file that the server passes over."""
    is_json = _parser_of(file.name) in (structured.json_entries, structured.json_lines_entries)
    graph = stores.graph_records(file.text) if is_json else None
    return graph[1] if graph else []


def _parser_of(name: str) -> Callable[[str, str], Iterator[Entry]]:
    return _PARSERS.get(os.path.splitext(name)[1].lower(), prose.markdown_entries)


def _parse(text: str, name: str, shown_as: str) -> tuple[Entry, ...]:
    try:
        return tuple(within_limits(_parser_of(name)(text, name), len(text)))
    except RecursionError:
        raise SourceError(f"{shown_as}: {structured.TOO_DEEP}") from None
    except ValueError as error:
        raise SourceError(f"{shown_as}: {error}") from None

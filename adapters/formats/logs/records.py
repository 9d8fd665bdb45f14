"""Decodes one line of a JSON Lines file, as forgivingly as is safe."""

import json
import re
from typing import Any

import msgspec

from adapters.formats.beliefs.structured import well_formed
from adapters.formats.json_text import TOO_MANY_VALUES, has_too_many_values, without_comments
from adapters.formats.text import MIB, decode
from adapters.protocols import SourceError

Record = dict[str, Any]

MAX_LINE_BYTES = 32 * MIB
RAGGED_ROW = "(ragged row)"  # stands for a row of a table that could not be made into a record

_PADDING = " \t\r\n\0\x1a\x1e,"
_OPENING = re.compile(r'\{\s*"\w+"\s*:')
_STRICT = msgspec.json.Decoder(Record)
_LENIENT = json.JSONDecoder(strict=False)


def decode_line(line: bytes) -> tuple[list[Record], str]:
    """The line's objects, and why some of it was not understood, or "".

    A line holds several where a writer left out a line end, or died before it.
    """
    if has_too_many_values(line):
        return [], TOO_MANY_VALUES
    try:
        return [_STRICT.decode(line)], ""
    except (ValueError, RecursionError):
        pass
    line = line.strip(b"\0")
    try:
        text = decode(line, "it").strip(_PADDING)
    except SourceError:
        return [], "not text in one encoding"
    if not text or text.startswith(("#", "//", "```")):
        return [], ""
    if text == RAGGED_ROW:
        return [], "more cells than the header has: put quotes round a text with the separator"
    try:
        return _objects(text), ""
    except RecursionError:
        return [], "nested too deeply"
    except json.JSONDecodeError as error:
        problem = f"not valid JSON at column {error.colno}"
    except ValueError:
        return [], "not a JSON object"
    opening = _OPENING.match(text)
    glued = text.rfind(opening[0], 1) if opening else -1
    for attempt, left in ((without_comments(text), ""), (text[glued:], problem)):
        try:
            return _objects(attempt.strip(_PADDING)), left
        except (ValueError, RecursionError):
            continue
    return [], problem


def _objects(text: str) -> list[Record]:
    records = []
    end = 0
    has_surrogates = "\\ud" in text or "\\uD" in text
    while end < len(text):
        value, end = _LENIENT.raw_decode(text, end)
        if not isinstance(value, dict):
            raise ValueError("not a JSON object")
        if has_surrogates:
            value = _LENIENT.decode(well_formed(json.dumps(value, ensure_ascii=False)))
        records.append(value)
        while end < len(text) and text[end] in _PADDING:
            end += 1
    return records


def is_finished(line: bytes) -> bool:
    """Whether a last line with no line end can be judged, or may yet grow into a record."""
    text = line.strip(b"\0 \t\r\xef\xbb\xbf")
    if not text.startswith(b"{"):
        return bool(text)
    if not text.endswith(b"}"):
        return False
    records, problem = decode_line(line)
    return bool(records) and not problem

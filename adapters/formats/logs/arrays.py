"""Cuts a JSON array of records, or records printed over several lines, into one record a line."""

import re
from collections.abc import Iterator
from typing import TextIO

from adapters.formats.json_text import STRING
from adapters.formats.logs.records import MAX_LINE_BYTES
from adapters.formats.text import MIB
from triggers.domain import lazy


def _nested(depth: int) -> str:
    """Matches an object or an array by its brackets alone, so that nothing is built."""
    inner = f"|{_nested(depth - 1)}" if depth else ""
    return rf'[\[{{](?:[^\[\]{{}}"]++|{STRING}{inner})*+[\]}}]'


_PREAMBLE = lazy.pattern(r"(?:\s++|(?:```|//|#)[^\n]*+)*+")
_DOCUMENT = lazy.pattern(r"\[\s*+(?:[{\]]|\Z|//|#)|\{[ \t]*\n")
_LISTS = "messages|events|history|turns|records|items|data|conversation"
_WRAPPER = lazy.pattern(  # {"session": "s1", "tools": [...], "messages": [
    rf'\{{(?:\s*+"(?!role")\w+"\s*:\s*+(?:{STRING}|[\w.-]++|{_nested(12)})\s*,)*?\s*+'
    rf'"(?:{_LISTS})"\s*:\s*\[(?=\s*+[{{\]])'
)
_RECORD = lazy.pattern(_nested(32), re.DOTALL)
_BETWEEN = lazy.pattern(r"(?:[\s,\[\]}]++|(?:```|//|#)[^\n]*+)*+")
_OPENING = lazy.pattern(r'\{\s*"\w*"')
_MAX_BROKEN = 100  # each costs a pass over the text after it


def is_array(start: str) -> bool:
    first = _skip(_PREAMBLE, start, 0)
    is_wrapped = _WRAPPER.match(start, first) and "}\n{" not in start
    return bool(is_wrapped or _DOCUMENT.match(start, first))


def array_lines(file: TextIO) -> Iterator[str]:
    """Holds only a part of the file at a time."""
    text = file.read(MIB)
    wrapper = _WRAPPER.match(text, _skip(_PREAMBLE, text, 0))
    end = wrapper.end() if wrapper else 0
    broken, found_any = 0, False
    while True:
        start = _skip(_BETWEEN, text, end)
        if wrapper and text[start : start + 1] == '"' and "]" in text[end:start]:
            return  # the wrapper's other keys
        left = len(text) - end
        if record := _RECORD.match(text, start):
            end = record.end()
        elif left < MAX_LINE_BYTES and (more := file.read(max(MIB, left))):
            text, end = text[end:] + more, 0
            continue
        elif start == len(text):
            return
        elif (broken := broken + 1) > _MAX_BROKEN:
            raise ValueError(f"has more than {_MAX_BROKEN} records that are not valid JSON")
        elif not (end := _next_record(text, start)):
            if left >= MAX_LINE_BYTES:
                raise ValueError(f"has a record past the limit of {MAX_LINE_BYTES // MIB} MiB")
            if not found_any and text.rstrip().endswith("]"):
                yield "[?]\n"
            return  # the rest is still being written
        found_any = True
        yield text[start:end].replace("\n", " ") + "\n"


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _next_record(text: str, start: int) -> int:
    """Where a record that opens like the broken one at `start` begins, or 0."""
    opening = _OPENING.match(text, start)
    return max(0, text.find(opening[0] if opening else "{", start + 1))

"""Turns the rows of a CSV log into JSON Lines, each on the line where its row begins."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, TextIO

from adapters.formats.logs.fields import locate
from adapters.formats.logs.records import RAGGED_ROW
from adapters.formats.text import MIB

MAX_ROW_BYTES = 4 * MIB

_NAMED_SO = re.compile(r"\.[ct]sv\b[^/]*$", re.IGNORECASE)
_SEARCHED_LINES = 20  # for the header, which may stand under a title
_MAX_OPEN_LINES = 50  # a quote that is open for longer is a mistake, and no write under way

csv.field_size_limit(MAX_ROW_BYTES)


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(start: str, path: str) -> Header | None:
    """The row with the most names that we know. A file that is named as CSV needs none."""
    if start.lstrip().startswith(("{", "[")):
        return None
    rated = []
    for number, line in enumerate(start.split("\n")[:_SEARCHED_LINES], 1):
        for delimiter in ",;\t|":
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                names = [cell.strip(" \t") for cell in cells]
                known = len(locate(tuple(names), ()))
                if sum(map(bool, names)) > 1 and (known > 1 or _NAMED_SO.search(path)):
                    rank = known if known > 1 else 0, -number, len(names)
                    rated.append((rank, Header(number, delimiter, names)))
    return max(rated)[1] if rated else None


def table_lines(file: TextIO, header: Header) -> Iterator[str]:
    """A last row with no line end gives a line with none."""
    for _ in range(header.line):
        yield "\n" if file.readline(MAX_ROW_BYTES).endswith("\n") else ""
    lines = _Lines(file)
    rows = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    done = 0
    for cells in rows:
        spanned, number = rows.line_num - done, header.line + done + 1
        if not lines.last:  # the file ended inside quotes
            if spanned > _MAX_OPEN_LINES:
                raise ValueError(f"line {number}: a quote is never closed")
            return
        ending = "\n" * spanned if lines.last.endswith("\n") else ""
        if ending or len(cells) >= len(header.names):
            yield _record([cell.strip(" \t") for cell in cells], header) + ending
        done, lines.taken = rows.line_num, 0


def _record(cells: list[str], header: Header) -> str:
    if not any(cells) or cells == header.names or cells == ["```"]:
        return ""
    if any(cells[len(header.names) :]):
        return RAGGED_ROW
    return json.dumps(dict(zip(header.names, cells, strict=False)), ensure_ascii=False)


class _Lines:
    """Feeds the CSV reader, and stops a row that grows past the limit."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self.last = ""
        self.taken = 0  # for the present row

    def __iter__(self) -> Iterator[str]:
        while line := self._file.readline(MAX_ROW_BYTES):
            self.last, self.taken = line, self.taken + len(line)
            if self.taken >= MAX_ROW_BYTES:
                raise ValueError(f"has a row past the limit of {MAX_ROW_BYTES // MIB} MiB")
            yield line
        self.last = ""

"""Cuts what holds a purged text out of a belief file's text, and leaves the rest as it is."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from adapters.formats.beliefs.documents import parse_entries
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile, Entry

Holds = Callable[[str], bool]

PURGED = "[…]"  # in place of a heading, in stored copies

_JSON = (".json", ".json5", ".jsonc", ".jsonl", ".ndjson")
_YAML = (".yaml", ".yml")
_TOKEN = re.compile(
    r'(?P<comment>(?://|#)[^\n]*|/\*.*?\*/)|"(?:[^"\\]|\\.)*+"|[\[\]{},:]|[^\s\[\]{},:"]+', re.S
)
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-{2,})[ \t]*")
_LIST_NUMBER = re.compile(r"^\s*\d+[.)]\s")
_YAML_DASH = re.compile(r" *- +")
_MOST_WRAPPED = 4  # lines that one purged text is looked for across


def is_doomed(entry: Entry, holds: Holds) -> bool:
    """A value goes with its key. An entry under a heading stands without it."""
    has_keys = entry.file.lower().endswith(_JSON + _YAML)
    return holds(entry.text) or (has_keys and any(map(holds, entry.section)))


def text_without(file: BeliefFile, holds: Holds) -> str | None:
    """None if that would disturb another entry. A heading over other entries stays."""
    if not holds(file.text) and not any(is_doomed(entry, holds) for entry in file.entries):
        return file.text
    kept = _texts([entry for entry in file.entries if not is_doomed(entry, holds)])
    for text in _attempts(file, holds):
        left = _parsed(text, file.name)
        # With no other entry left, the headings are read as entries.
        if left is not None and (left == kept or not (kept or any(map(holds, left)))):
            return text
    return None


def stored_text_without(file: BeliefFile, holds: Holds) -> str:
    """Holds none of it. Empty where the text cannot be kept without losing another entry."""
    text = text_without(file, holds)
    if text is None:
        if file.entries and _parsed(file.text, file.name) == _texts(file.entries):
            return ""
        text = "\n".join(_lines_without(file, holds))  # a runtime's own format, or a broken file
        squashed = _squashed(text)
        if any(_squashed(e.text) not in squashed for e in file.entries if not is_doomed(e, holds)):
            return ""
    lines = text.split("\n")
    for number in lines_holding(lines, holds) if holds(text) else ():
        heading = _HEADING.match(lines[number])
        lines[number] = (heading[0] if heading else "") + PURGED
    return "" if holds(text := "\n".join(lines)) else text


def lines_holding(lines: Sequence[str], holds: Holds) -> list[int]:
    """From 0, with all the lines of a text that is wrapped."""
    found: set[int] = set()
    for size in range(1, _MOST_WRAPPED + 1):
        if size > 1 and not holds("\n".join(x for n, x in enumerate(lines) if n not in found)):
            break
        spans = (range(start, start + size) for start in range(len(lines) - size + 1))
        for span in spans:
            if found.isdisjoint(span) and holds("\n".join(lines[span.start : span.stop])):
                found.update(span)
    return sorted(found)


def _texts(entries: Sequence[Entry]) -> Counter[str]:
    return Counter(entry.text for entry in entries)


def _parsed(text: str, name: str) -> Counter[str] | None:
    try:
        return _texts(parse_entries(text, name))
    except SourceError:
        return None


def _attempts(file: BeliefFile, holds: Holds) -> Iterator[str]:
    if file.name.lower().endswith(_JSON):
        yield _json_without(file.text, holds)
    yield "\n".join(_lines_without(file, holds))


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _lines_without(file: BeliefFile, holds: Holds) -> list[str]:
    lines, is_yaml = file.text.split("\n"), file.name.lower().endswith(_YAML)
    kept_starts = {e.line - 1 for e in file.entries if not is_doomed(e, holds)}
    starts = {entry.line - 1 for entry in file.entries}
    cut: set[int] = set()
    for entry in file.entries:
        if 0 < entry.line <= len(lines) and is_doomed(entry, holds):
            cut.update(_span(entry, lines, starts, is_yaml))
    in_use = {title for e in file.entries if not is_doomed(e, holds) for title in e.section}
    holds_heading = not is_yaml and any(map(holds, in_use))
    rest = [number for number in range(len(lines)) if number not in cut]
    for number in (rest[n] for n in lines_holding([lines[n] for n in rest], holds)):
        underlined = _UNDERLINE.fullmatch("".join(lines[number + 1 : number + 2]))
        is_heading = _HEADING.match(lines[number]) or underlined
        if number not in kept_starts and not (is_heading and holds_heading):
            cut.add(number)
            if is_yaml:  # a key takes with it what is left below it
                cut.update(_indented_below(number, lines))
    for number in sorted(cut) if is_yaml else ():
        # The rest of a record needs its dash, or it would join the record before it.
        if (dash := _YAML_DASH.match(lines[number])) and any(
            n not in cut and lines[n].strip() for n in _indented_below(number, lines, dash=True)
        ):
            lines[number] = dash[0].rstrip()
            cut.remove(number)
    return [line for number, line in enumerate(lines) if number not in cut]


def _span(entry: Entry, lines: Sequence[str], starts: set[int], is_yaml: bool) -> range:
    """An entry knows its first line. The next are its own while they go on with its text."""
    first = last = entry.line - 1
    words = _squashed(entry.text)
    for number in range(first + 1, len(lines)):
        part = _squashed(_LIST_NUMBER.sub("", lines[number]))
        if is_yaml and not lines[number].strip():
            continue
        if number in starts or not part or part not in words or _HEADING.match(lines[number]):
            break
        if is_yaml and _indent(lines[number]) <= _indent(lines[first]) and ":" in lines[number]:
            break
        last = number
    return range(first, last + 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _indented_below(number: int, lines: Sequence[str], dash: bool = False) -> range:
    own = None if dash else _YAML_DASH.match(lines[number])
    depth, last = own.end() if own else _indent(lines[number]), number
    for below in range(number + 1, len(lines)):
        if lines[below].strip():
            if _indent(lines[below]) <= depth:
                break
            last = below
    return range(number + 1, last + 1)


@dataclass
class _Member:
    """Of an object or an array: its key and value, as far as they have been read."""

    start: int
    end: int
    key: str | None = None
    value: str = ""
    doomed: bool = False


def _json_without(text: str, holds: Holds) -> str:
    cuts: list[tuple[int, int]] = []
    levels: list[list[_Member]] = [[]]
    begins = True
    for found in _TOKEN.finditer(text):
        token, members = found[0], levels[-1]
        if found["comment"]:
            cuts += [found.span()] * holds(token)
        elif token == ",":
            begins = True
        elif token in ("]", "}") and len(levels) > 1:
            cuts += _cuts_among(levels.pop())
            levels[-1][-1].end, begins = found.end(), False
        elif token == ":" and members:
            members[-1].key = members[-1].value
        else:
            if begins or len(levels) == 1:
                members.append(_Member(*found.span()))
            member, begins = members[-1], token in ("[", "{")
            if begins:
                levels.append([])
                continue
            member.end, member.value = found.end(), _spelled(token)
            member.doomed |= holds(
                member.value if member.key is None else f"{member.key}: {member.value}"
            )
    parts, place = [], 0
    for start, end in sorted(cuts):
        parts.append(text[place:start])
        place = max(place, end)
    return "".join([*parts, text[place:]])


def _spelled(token: str) -> str:
    try:
        return str(json.loads(token, strict=False)) if token[0] == '"' else token
    except ValueError:
        return token


def _cuts_among(members: Sequence[_Member]) -> Iterator[tuple[int, int]]:
    """A member goes with the comma after it, and those at the end with the comma before them."""
    last_kept = max((n for n, member in enumerate(members) if not member.doomed), default=-1)
    for number, member in enumerate(members[: last_kept + 1]):
        if member.doomed:
            yield member.start, members[number + 1].start
    if last_kept < len(members) - 1:
        yield members[last_kept].end if last_kept >= 0 else members[0].start, members[-1].end

"""The entries of JSON, JSON Lines and YAML: one for each leaf value.

Errors are ValueErrors that give the place and the cause, and none of the file's text.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from adapters.formats.beliefs import stores
from adapters.formats.beliefs.limits import check_length, single_spaced
from adapters.formats.json_text import (
    MAX_VALUES,
    TOO_MANY_VALUES,
    has_too_many_values,
    without_comments,
    without_fences,
)
from triggers.domain.beliefs import Entry

MAX_DEPTH = 64
TOO_DEEP = f"is nested more than the limit of {MAX_DEPTH} levels deep"

# The keys that say what a record is about, best first.
_SUBJECTS = ("text", "content", "belief", "fact", "memory", "statement", "key", "name", "title")
_WORDS = re.compile(r"[^\W\d_]{2}")
_SPACE = re.compile(r"[\s,]*")
_FRACTION = re.compile(r"-?\d{1,15}\.\d{1,15}")
_YAML_WORDS = {"null": None, "~": None, "true": True, "false": False}
_DECODER = json.JSONDecoder(strict=False)


class _Scalar(NamedTuple):
    text: str
    line: int


def json_entries(text: str, name: str) -> Iterator[Entry]:
    return _Leaves(name).of_documents(_forgiven_json_values(text))


def json_lines_entries(text: str, name: str) -> Iterator[Entry]:
    return _Leaves(name).of_records(_forgiven_json_values(text))


def _forgiven_json_values(text: str) -> list[tuple[int, object]]:
    if has_too_many_values(text.encode(errors="replace")):
        raise ValueError(TOO_MANY_VALUES)
    if text.count("\n") > 2 * MAX_VALUES:  # a value and a bracket may each have a line
        raise ValueError(f"has more than the limit of {2 * MAX_VALUES:,} lines")
    if graph := stores.graph_records(text):
        return graph[0]
    try:
        return _json_values(text)
    except json.JSONDecodeError:
        try:
            return _json_values(without_comments(without_fences(text)))
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise ValueError(f"{place}: not valid JSON: {error.msg.lower()}") from None


def _json_values(text: str) -> list[tuple[int, object]]:
    """Each top-level value, with the line on which it starts."""
    values = []
    line, counted, end = 1, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", counted, start)
        counted = start
        value, end = _DECODER.raw_decode(text, start)
        values.append((line, stores.without_paging(value)))
    return values


def yaml_entries(text: str, name: str) -> Iterator[Entry]:
    import yaml

    check_length(text)
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    text = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), without_fences(text))
    text = text.replace("\xa0", " ")
    try:
        documents = _compose(yaml.parse(text, loader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        cause = getattr(error, "problem", None) or "it holds a control character"
        raise ValueError(f"{place}not valid YAML: {cause}") from None
    yield from _Leaves(name).of_documents([(0, document) for document in documents])


def _compose(events: Iterable[Any]) -> list[object]:
    """Builds from parser events, which keeps lines, runs no tag and never recurses."""
    stack: list[tuple[str | None, list[object]]] = [(None, [])]
    anchors: dict[str | None, object] = {}
    built = 0
    for event in events:
        value: object
        match type(event).__name__:
            case "MappingStartEvent" | "SequenceStartEvent":
                stack.append((event.anchor, []))
                if len(stack) > MAX_DEPTH + 1:
                    raise ValueError(TOO_DEEP)
                continue
            case "MappingEndEvent":
                anchor, items = stack.pop()
                value = _mapping(items)
                built += max(0, len(value) - len(items))  # what `<<` copied
            case "SequenceEndEvent":
                anchor, value = stack.pop()
            case "ScalarEvent":
                anchor, value = event.anchor, _yaml_scalar(event)
            case "AliasEvent":
                anchor, value = None, anchors.get(event.anchor, f"*{event.anchor}")
            case _:
                continue
        if (built := built + 1) > MAX_VALUES:
            raise ValueError(TOO_MANY_VALUES)
        anchors[anchor] = value
        stack[-1][1].append(value)
    return stack[0][1]


def _yaml_scalar(event: Any) -> _Scalar:
    value = event.value
    if not event.style:
        value = _YAML_WORDS.get(value.lower(), value)
        if _FRACTION.fullmatch(event.value):
            value = float(event.value)
    return _Scalar(_spelled(value), event.start_mark.line + 1)


def _mapping(items: list[object]) -> dict[str, object]:
    merges: dict[int, dict[str, object]] = {}
    repeated: dict[str, list[object]] = {}  # an agent that appends a key again has still written
    for key, value in zip(items[::2], items[1::2], strict=True):
        name = _spelled(key)
        if name == "<<" and isinstance(value, dict):
            merges[id(value)] = value
        else:
            repeated.setdefault(name, []).append(value)
    merged = {key: value for each in reversed(merges.values()) for key, value in each.items()}
    return merged | {name: each if each[1:] else each[0] for name, each in repeated.items()}


def _spelled(value: object) -> str:
    """One spelling for a value, whichever way the file wrote it. Empty for what is no leaf."""
    if isinstance(value, _Scalar):
        return value.text
    if isinstance(value, str):
        return well_formed(single_spaced(value))
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, int | float) else ""


def well_formed(text: str) -> str:
    """Without the half surrogates that JSON escapes allow, and that nothing can store."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _subject(record: dict[str, object]) -> str:
    """What tells a record from the others in its list, wherever it stands in it."""
    for key in _SUBJECTS:
        if text := _spelled(record.get(key)):
            return text[:120]
    texts = [_spelled(value) for value in record.values()]
    # Times and counters change by themselves, and must not make their neighbours look new.
    wordy = [text for text in texts if _WORDS.search(text) and not re.search(r"\d:\d\d", text)]
    longest = max(wordy, key=lambda text: (len(text), text), default="")
    return longest[:120] or _spelled(record.get("id"))


class _Leaves:
    def __init__(self, file: str) -> None:
        self._file = file
        self._visited = 0

    def of_documents(self, documents: list[tuple[int, object]]) -> Iterator[Entry]:
        if len(documents) == 1:
            return self._walk(documents[0][1], (), "", line=0, depth=0, listed=False)
        return self.of_records(documents)

    def of_records(self, records: list[tuple[int, object]]) -> Iterator[Entry]:
        for line, record in records:
            yield from self._walk(record, (), "", line, depth=0, listed=True)

    def _walk(
        self, value: object, keys: tuple[str, ...], anchor: str, line: int, depth: int, listed: bool
    ) -> Iterator[Entry]:
        self._visited += 1
        if depth > MAX_DEPTH:
            raise ValueError(TOO_DEEP)
        if self._visited > MAX_VALUES:  # YAML aliases can make billions from a few lines
            raise ValueError(TOO_MANY_VALUES)
        if isinstance(value, dict) and (known := stores.entries_of_record(value)):
            for entry in known:
                if text := _spelled(entry.text):
                    yield replace(
                        entry, text=text, anchor=_spelled(entry.anchor), file=self._file, line=line
                    )
        elif isinstance(value, dict):
            own = (listed and _subject(value)) or "".join(keys[-1:])
            anchor = f"{anchor}/{own}"[-300:] if own else anchor
            for key, child in value.items():
                self._visited += 1 + len(key) // 100
                yield from self._walk(child, (*keys, _spelled(key)), anchor, line, depth + 1, False)
        elif isinstance(value, list):
            for child in value:
                yield from self._walk(child, keys, anchor, line, depth + 1, listed=True)
        elif text := _spelled(value):
            # A sentence in a list stands alone; "tea" means nothing without its "likes".
            if keys and not (listed and text.count(" ") >= 2):
                text = f"{keys[-1]}: {text}"
            line = value.line if isinstance(value, _Scalar) else line
            yield Entry(text, keys, self._file, line, anchor)

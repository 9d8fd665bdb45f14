"""Takes a text out of any stored value. It knows types, not fields, so new fields need nothing."""

from collections.abc import Collection
from enum import Enum
from functools import cache
from typing import Any, Literal, TypeVar, get_origin

import msgspec
from msgspec.structs import FieldInfo, replace

from adapters.formats.beliefs.cutting import PURGED, is_doomed, lines_holding, stored_text_without
from triggers.domain.beliefs import BeliefFile, Entry
from triggers.text.phrases import Phrases

T = TypeVar("T")

_GONE: Any = object()


class Scrubber:
    """A string that holds the text loses those lines, or goes.

    What goes is left out of its collection, and an optional field returns to its default. A struct
    goes with any field that it requires.
    """

    def __init__(self, text: Phrases, with_turns: Phrases, names: Collection[str]) -> None:
        """`names` identify something, such as an owner, and stay even if they hold the text."""
        self._in_beliefs = text.found_in
        self._holds = with_turns.found_in
        self._names = names

    def record(self, value: T) -> T | None:
        """None if it cannot stand without the text."""
        clean = self._value(value)
        return None if clean is _GONE else clean

    def state(self, value: T) -> T:
        """A struct that must stay: a string that it requires is left empty."""
        clean: T = self._value(value, must_stay=True)
        return clean

    def _value(self, value: Any, must_stay: bool = False) -> Any:
        match value:
            case Enum():
                return value
            case str():
                return self._text(value)
            case Entry():
                return self._entry(value)
            case BeliefFile():
                return self._file(value)
            case msgspec.Struct():
                return self._struct(value, must_stay)
            case dict():
                items = ((self._value(key), self._value(item)) for key, item in value.items())
                return {key: item for key, item in items if key is not _GONE and item is not _GONE}
            case list() | tuple() | set() | frozenset():
                return type(value)(item for item in map(self._value, value) if item is not _GONE)
        return value

    def _struct(self, value: msgspec.Struct, must_stay: bool = False) -> Any:
        changed = {}
        for field in _fields(value.__class__):
            old = getattr(value, field.name)
            new = self._value(old)
            if new is _GONE and not field.required:
                has_factory = field.default is msgspec.NODEFAULT
                new = field.default_factory() if has_factory else field.default
            elif new is _GONE:
                if not must_stay:
                    return _GONE
                new = "" if isinstance(old, str) else self._struct(old, must_stay)
            if new != old:
                changed[field.name] = new
        return replace(value, **changed) if changed else value

    def _text(self, text: str) -> Any:
        if text in self._names or not self._holds(text):
            return text
        lines = text.split("\n")
        cut = set(lines_holding(lines, self._holds))
        rest = "\n".join(line for number, line in enumerate(lines) if number not in cut)
        return rest if rest.strip() and not self._holds(rest) else _GONE

    def _entry(self, entry: Entry) -> Any:
        holds = self._in_beliefs
        if is_doomed(entry, holds) or self._is_former_name(entry.file):
            return _GONE
        if not any(map(holds, (entry.anchor, *entry.section))):
            return entry
        section = tuple(PURGED if holds(title) else title for title in entry.section)
        return replace(entry, section=section, anchor="" if holds(entry.anchor) else entry.anchor)

    def _file(self, file: BeliefFile) -> Any:
        if self._is_former_name(file.name):
            return _GONE
        text = stored_text_without(file, self._in_beliefs)
        return replace(self._struct(replace(file, text=""), must_stay=True), text=text)

    def _is_former_name(self, name: str) -> bool:
        return name not in self._names and self._in_beliefs(name)


@cache
def _fields(kind: type[msgspec.Struct]) -> list[FieldInfo]:
    """Less those with a fixed set of values, which are our own words."""
    return [f for f in msgspec.structs.fields(kind) if get_origin(f.type) is not Literal]

"""Turns plain values into settings, and a failure into a place and a cause."""

import difflib
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
from msgspec import inspect

from adapters.formats.text import read_text
from adapters.protocols import Paths, SourceError
from triggers.settings.rules import Template
from watcher.config.document import Place

T = TypeVar("T")

_TRUTH_WORDS = {"yes": True, "on": True, "no": False, "off": False}
_TYPE_WORDS = {
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`str`": "text",
    "`array`": "a list",
    "`object`": "keys and values",
    "`null`": "nothing",
}


class BadValueError(Exception):
    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(problem)
        self.place = place
        self.problem = problem


class Converter:
    """Reads settings whose paths are relative to one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pulled_in: set[Path] = set()

    def convert(self, values: Any, kind: type[T]) -> T:
        shaped = _shape(values, _type_info(cast(type, kind)), ())
        try:
            return msgspec.convert(shaped, kind, strict=False, dec_hook=self._custom)
        except msgspec.ValidationError as error:
            raise _placed(str(error), shaped) from None

    def _custom(self, kind: Any, value: Any) -> Any:
        if kind is Path:
            return self._path(value)
        if kind is Paths:
            return Paths(map(self._path, value if isinstance(value, list) and value else [value]))
        if kind is Template:
            return self._template(value)
        return kind.parse(value)

    def _path(self, value: Any) -> Path:
        if not isinstance(value, str) or not value.strip() or "\0" in value:
            raise ValueError("must be a path")
        return self.folder / os.path.expanduser(value)

    def _template(self, value: Any) -> Template:
        if not (isinstance(value, str) and re.search(r"\{\{|\{%|\n", value)):
            path = self._path(value)
            self.pulled_in.add(path)
            try:
                value = read_text(path)
            except SourceError as error:
                raise ValueError(str(error)) from None
        from triggers.decide.wording import check_template

        check_template(value)
        return Template(value)


def keys_of(kind: type) -> list[str]:
    info = _type_info(kind)
    return (
        [field.encode_name for field in info.fields] if isinstance(info, inspect.StructType) else []
    )


def unknown(name: str, what: str, known: Iterable[str]) -> str:
    names = sorted(known)
    nearest = difflib.get_close_matches(name.lower().replace("-", "_"), names, 1, 0.55)
    advice = f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(names)}"
    return f"unknown {what} `{name}`; {advice}"


@cache
def _type_info(kind: type) -> inspect.Type:
    return inspect.type_info(kind)


def _shape(value: Any, info: inspect.Type, place: Place) -> Any:
    """Checks keys, and accepts what people write: one item for a list, `yes`, an empty block."""
    if isinstance(info, inspect.Metadata):
        return _shape(value, info.type, place)
    if isinstance(info, inspect.UnionType):
        kinds = [kind for kind in info.types if not isinstance(kind, inspect.NoneType)]
        return _shape(value, kinds[0], place) if len(kinds) == 1 and value is not None else value
    if isinstance(info, inspect.StructType) and isinstance(value, dict):
        fields = {field.encode_name: field.type for field in info.fields}
        for key in value.keys() - fields.keys():
            raise BadValueError((*place, key), unknown(key, "key", fields))
        return {k: _shape(v, fields[k], (*place, k)) for k, v in value.items() if v is not None}
    if isinstance(info, inspect.VarTupleType | inspect.ListType):
        items = value if isinstance(value, list) else [value]
        return [_shape(item, info.item_type, (*place, i)) for i, item in enumerate(items)]
    if isinstance(info, inspect.DictType) and isinstance(value, dict):
        return {key: _shape(item, info.value_type, (*place, key)) for key, item in value.items()}
    if isinstance(info, inspect.LiteralType) and value not in info.values:
        raise BadValueError(place, unknown(str(value), "value", map(str, info.values)))
    if isinstance(info, inspect.BoolType) and isinstance(value, str):
        return _TRUTH_WORDS.get(value.lower(), value)
    if isinstance(info, inspect.IntType) and isinstance(value, str):
        return re.sub(r"(?<=\d)[,_](?=\d{3}\b)", "", value)
    return value


def _placed(message: str, values: Any) -> BadValueError:
    problem, _, path = message.partition(" - at `$")
    place: list[str | int] = []
    named_part = path.partition("[...]")[0]  # msgspec does not say which key of a mapping it was
    for key, index in re.findall(r"\.([^.\[`]+)|\[(\d+)\]", named_part):
        place.append(key or int(index))
        values = values[place[-1]]
    if missing := re.fullmatch(r"Object missing required field (.+)", problem):
        return BadValueError(tuple(place), f"{missing[1]} is missing")
    if problem.startswith("Expected "):
        wanted = problem.partition(", got ")[0].removeprefix("Expected ").replace(" | null", "")
        for name, words in _TYPE_WORDS.items():
            wanted = wanted.replace(name, words)
        problem = f"must be {wanted}"
    named = re.match(r"`?(\w+)", problem)
    if named and isinstance(values, dict) and named[1] in values:
        place.append(named[1])  # a block's own check names the key that it refuses
    return BadValueError(tuple(place), problem)

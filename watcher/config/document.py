"""A YAML file as plain values, which can still say on which line a key is.

Scalars stay text until a setting's type is known, so `id: no` and `22:00` mean what they say.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from adapters.formats.text import read_text
from adapters.protocols import SourceError
from watcher.errors import UserError

Place = tuple[str | int, ...]

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_VARIABLE = re.compile(r"\$(\$)?\{([A-Za-z_]\w*)(?::-([^}]*))?\}")
_MOST_VALUES = 2_000_000  # aliases can multiply a small file
_DEEPEST = 32


class Document:
    def __init__(self, name: str, values: Any = None, text: str = "", expand: bool = True) -> None:
        self.name = name
        self._expands = expand  # environment variables
        self._text = text  # its tree is far larger, so an error builds that again
        self._budget = _MOST_VALUES
        root = yaml.compose(text, _Loader)
        self.values: Any = self._plain(root, ()) if root else values

    @classmethod
    def read(cls, path: Path, expand: bool = True) -> "Document":
        try:
            text = _as_meant(read_text(path))
            _refuse_deep_nesting(text, path)
            return cls(str(path), {}, text, expand)
        except SourceError as error:
            raise UserError(str(error)) from None
        except yaml.MarkedYAMLError as error:
            raise UserError(_syntax_message(path, text, error)) from None
        except yaml.YAMLError as error:
            raise UserError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None

    def error(self, place: Place, problem: str) -> UserError:
        line = self._line(place)
        where = f"{self.name}, line {line}" if line else self.name
        key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in place).lstrip(".")
        return UserError(f"{where}: {key}: {problem}" if key else f"{where}: {problem}")

    def _line(self, place: Place) -> int:
        """The line of that place or of the nearest one around it."""
        node, line = yaml.compose(self._text, _Loader), 0
        for part in place:
            found: Sequence[tuple[yaml.Node, yaml.Node]] = []
            if isinstance(node, yaml.MappingNode):
                found = [pair for pair in node.value if pair[0].value == part]
            elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
                found = [(item, item) for item in node.value[part : part + 1]]
            if not found:
                break
            line, node = found[-1][0].start_mark.line + 1, found[-1][1]
        return line

    def _plain(self, node: yaml.Node, place: Place) -> Any:
        self._budget -= 1
        if self._budget < 0 or len(place) > _DEEPEST:
            raise self.error(place[:3], "its aliases make it too large or too deep")
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*place, i)) for i, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        if node.tag.endswith(":null"):
            return None
        if not self._expands:
            return node.value
        return _VARIABLE.sub(lambda found: self._expand(found, place), node.value)

    def _mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(place, "a key must be plain text; quote a value that has braces")
            if key.value in own:
                raise self.error((*place, key.value), "this key is given twice")
            plain = self._plain(value, (*place, key.value))
            if not key.tag.endswith(":merge"):
                own[key.value] = plain
                continue
            for other in reversed(plain if isinstance(plain, list) else [plain]):
                if not isinstance(other, dict):
                    raise self.error((*place, key.value), "only keys and values can be merged")
                merged |= other
        return merged | own

    def _expand(self, found: re.Match[str], place: Place) -> str:
        escaped, name, fallback = found.groups()
        if escaped:
            return found[0][1:]
        value = os.environ.get(name)
        if value is None and fallback is None:
            raise self.error(place, f"the environment variable {name} is not set")
        return value or fallback or ""


def _as_meant(text: str) -> str:
    """What is copied from a web page brings no-break spaces and code fences along."""
    if "\xa0" in text:
        text = re.sub(r"(?m)(?:^|(?<=[:,-]))[ \xa0]+", lambda found: " " * len(found[0]), text)
    return re.sub(r"(?m)^```\w*$", "", text)


def _refuse_deep_nesting(text: str, path: Path) -> None:
    """The C parser builds its tree by recursion, and would overflow the stack."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise UserError(f"{path}, line {line}: nested more than {_DEEPEST} levels deep")


def _syntax_message(path: Path, text: str, error: yaml.MarkedYAMLError) -> str:
    mark = error.problem_mark or error.context_mark
    number = mark.line if mark else 0
    line = "".join(text.split("\n")[number : number + 1])
    hint = ""
    if re.match(r" *\t", line):
        hint = "; indent with spaces, not tabs"
    elif "${" in line and "flow" in (error.context or ""):
        hint = '; inside { } or [ ], put quotes round "${VARIABLE}"'
    elif error.context and error.context_mark and error.context_mark.line != number:
        hint = f" ({error.context} from line {error.context_mark.line + 1})"
    return f"{path}, line {number + 1}: not valid YAML: {error.problem}{hint}"

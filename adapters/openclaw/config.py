"""OpenClaw's own config: JSON5, with includes and ${VARIABLES}."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from adapters.formats.text import read_text
from adapters.protocols import SourceError

Json = dict[str, Any]

_INCLUDE = "$include"
_MOST_INCLUDES = 10
_VARIABLE = re.compile(r"\$(\$?)\{([A-Z_][A-Z0-9_]*)\}")
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:"(.*?)"|'(.*?)'|([^#\n]*))""", re.MULTILINE
)


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def load(path: Path, files: list[Path], depth: int = 0) -> Any:
    """The content with its includes in place. Adds each file that it reads to `files`."""
    if depth > _MOST_INCLUDES:
        raise SourceError(f"{path}: includes are nested over {_MOST_INCLUDES} deep, or circular")
    files.append(path)
    try:
        return _include(_parse(path), path, files, depth)
    except RecursionError:
        raise SourceError(f"{path}: is nested too deeply") from None


def dotenv(path: Path) -> dict[str, str]:
    try:
        text = read_text(path)
    except SourceError:
        return {}
    return {name: "".join(values).strip() for name, *values in _ASSIGNMENT.findall(text)}


def expand(text: str, env: Mapping[str, str]) -> str:
    """Like OpenClaw, leaves a variable that is not set as it stands."""
    return _VARIABLE.sub(
        lambda found: found[0][1:] if found[1] else env.get(found[2]) or found[0], text
    )


def _parse(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text.strip() or "{}")
    except ValueError:
        import json5  # a hundred times slower, and OpenClaw itself writes plain JSON

        try:
            return json5.loads(text)
        except ValueError as error:
            # The parser's message can quote the file, which holds tokens.
            line = re.match(r"<string>:(\d+)", str(error))
            place = f"{path}, line {line[1]}" if line else path
            raise SourceError(f"{place}: is not valid JSON5") from None


def _include(value: Any, path: Path, files: list[Path], depth: int) -> Any:
    if isinstance(value, list):
        return [_include(item, path, files, depth) for item in value]
    if not isinstance(value, dict):
        return value
    own = {k: _include(v, path, files, depth) for k, v in value.items() if k != _INCLUDE}
    if _INCLUDE not in value:
        return own
    merged: Any = {}
    for name in items(value[_INCLUDE]) or [value[_INCLUDE]]:
        merged = _merge(merged, load(path.parent / str(name), files, depth + 1))
    return _merge(merged, own) if own else merged


def _merge(base: Any, over: Any) -> Any:
    if isinstance(base, dict) and isinstance(over, dict):
        return {**base, **{key: _merge(base.get(key), value) for key, value in over.items()}}
    if isinstance(base, list) and isinstance(over, list):
        return base + over
    return over

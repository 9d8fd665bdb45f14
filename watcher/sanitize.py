"""What all output passes through: no secret shows, and no text acts on a terminal or a log."""

import html
import re
from functools import lru_cache
from typing import Any

import msgspec

_CONTROLS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
# Programs address things by these, and an id may look as random as a key.
_NAMES = frozenset({"id", "agent", "owner", "session", "model", "file", "name", "code", "config"})
_PAGE_TEXT = re.compile(r"(?s:<style.*?</style>)|(?:(?<=>)([^<]+)|(?<= title=\")([^\"]+))")
_SHORT = 300


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def shown(text: str) -> str:
    return printable(_masked(text))


def one_line(text: str) -> str:
    return shown(" ".join(text.split()))


def masked_json(value: Any) -> bytes:
    return msgspec.json.encode(_masked_value(msgspec.to_builtins(value)))


def masked_page(page: str) -> str:
    """Masks the text of escaped HTML, and leaves its links and forms working."""
    return _PAGE_TEXT.sub(_masked_node, page)


def _masked_node(found: re.Match[str]) -> str:
    text = html.unescape(found[1] or found[2] or "")
    masked = _masked(text)
    return found[0] if masked == text else html.escape(masked)


def _masked_value(value: Any) -> Any:
    if isinstance(value, str):
        return _masked(value)
    if isinstance(value, dict):
        return {
            key: item if key in _NAMES and isinstance(item, str) else _masked_value(item)
            for key, item in value.items()
        }
    return list(map(_masked_value, value)) if isinstance(value, list | tuple) else value


def _masked(text: str) -> str:
    return _conceal_short(text) if len(text) <= _SHORT else _conceal(text)


def _conceal(text: str) -> str:
    from triggers.text.secrets import conceal  # its patterns take a while to compile

    return conceal(text)


_conceal_short = lru_cache(maxsize=4096)(_conceal)

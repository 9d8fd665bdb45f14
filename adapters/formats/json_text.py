"""Helpers for JSON as people and models write it, shared by belief files and logs."""

import re

MAX_VALUES = 500_000  # a value of two bytes can take a hundred in memory
TOO_MANY_VALUES = f"has more than the limit of {MAX_VALUES:,} keys and values"
STRING = r'"(?:[^"\\]++|\\.)*+"'

_COMMENT = re.compile(rf"({STRING}?)|(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({STRING}?)|,(?=\s*+[\]}}])", re.DOTALL)
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_TOKEN = rf'(?:{STRING}?|[\[{{]|[^\s"\[\]{{}},:]++)'
_TOO_MANY = re.compile(rf"(?:[\s\]}},:]*+{_TOKEN}){{{MAX_VALUES + 1}}}+".encode(), re.DOTALL)


def has_too_many_values(data: bytes) -> bool:
    """Counts them without building any."""
    return len(data) > MAX_VALUES and _TOO_MANY.match(data) is not None


def without_fences(text: str) -> str:
    """Without the Markdown fence that a model puts round what it writes. Lines stay in place."""
    return _FENCE.sub("", text) if text.lstrip().startswith("```") else text


def without_comments(text: str) -> str:
    """JSON as editors allow it, made strict. Places stay as they were."""

    def blank(found: re.Match[str]) -> str:
        return found[1] or "\n".join(" " * len(line) for line in found[0].split("\n"))

    return _TRAILING_COMMA.sub(blank, _COMMENT.sub(blank, text))

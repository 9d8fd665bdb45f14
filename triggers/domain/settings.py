"""The base of every block of settings, and the units that they are written in."""

import re
from typing import Any, Self

import msgspec

MINUTE = 60.0
HOUR = 3600.0
DAY = 86400.0

_UNITS = {
    "ms": 0.001,
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), MINUTE),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), HOUR),
    **dict.fromkeys(("d", "day", "days"), DAY),
    **dict.fromkeys(("w", "week", "weeks"), 7 * DAY),
}
_PART = re.compile(r"\s*(\d{1,9}(?:\.\d+)?)\s*([a-z]+)")
_LONGEST = 100 * 365 * DAY


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A block of the config file. `__post_init__` may raise ValueError to refuse a value.

    Fields may be plain types, nested Settings, tuples, dicts, `pathlib.Path` (resolved against
    the config file), or any class with a `parse` class method.
    """


def about(description: str, **limits: Any) -> msgspec.Meta:
    """Describes a setting, for the JSON Schema that editors show."""
    return msgspec.Meta(description=description, **limits)


class Duration(float):
    """Seconds, written as 90s, 15m, 1h30m or 3 days."""

    @classmethod
    def parse(cls, value: object) -> Self:
        text = str(value).strip().lower()
        if text == "0":
            return cls(0)
        parts = _PART.findall(text)
        if not parts or _PART.sub("", text) or any(unit not in _UNITS for _, unit in parts):
            raise ValueError(f"{value!r} is not a duration; write it like 30s, 15m, 6h or 3d")
        seconds = sum(float(amount) * _UNITS[unit] for amount, unit in parts)
        if seconds > _LONGEST:
            raise ValueError(f"{value!r} is longer than 100 years")
        return cls(seconds)

    def __str__(self) -> str:
        for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE)):
            if self >= size and self % size == 0:
                return f"{self / size:.0f}{unit}"
        return f"{self:.3f}".rstrip("0").rstrip(".") + "s"


class Share(float):
    """A part of one, written as 15% or 0.15."""

    @classmethod
    def parse(cls, value: object) -> Self:
        text = str(value).strip()
        try:
            share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            share = -1.0
        if not 0 <= share <= 1:
            raise ValueError(f"{value!r} is not a share; write it like 15% or 0.15")
        return cls(share)

    def __str__(self) -> str:
        return f"{self * 100:g}%"

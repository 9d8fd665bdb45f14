"""Zones, quiet hours, and times put into words."""

import re
from datetime import UTC, datetime, tzinfo
from typing import Self
from zoneinfo import ZoneInfo

from triggers.domain.settings import DAY, HOUR, MINUTE

_SPAN = re.compile(r"(\d{1,2})(?::(\d\d))?\s*(?:-|–|to)\s*(\d{1,2})(?::(\d\d))?")
_MINUTES_A_DAY = 24 * 60


class Zone(str):
    __slots__ = ()

    @classmethod
    def parse(cls, value: object) -> Self:
        try:
            ZoneInfo(str(value))
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{value!r} is not a time zone; write it like Europe/Lisbon") from None
        return cls(value)

    @property
    def info(self) -> tzinfo:
        return ZoneInfo(str(self))


class QuietHours(str):
    """A span of the wall clock, which may pass midnight."""

    __slots__ = ()

    @classmethod
    def parse(cls, value: object) -> Self:
        hours = cls("-".join(map(str, value)) if isinstance(value, list) else str(value).strip())
        start, end = hours._minutes()
        if start == end:
            raise ValueError(f"{value!r} starts and ends at the same time")
        return hours

    def ends(self, now: float, zone: tzinfo | None) -> float | None:
        """When the quiet hours that hold at `now` end, or None outside them."""
        start, end = self._minutes()
        at = now
        # Walking real minutes is right on the days when the wall clock skips or repeats an hour.
        while True:
            local = local_time(at, zone)
            into = (local.hour * 60 + local.minute - start) % _MINUTES_A_DAY
            left = (end - start) % _MINUTES_A_DAY - into
            if left <= 0:
                return None if at == now else at
            at = (at // MINUTE + min(left, 15 - local.minute % 15)) * MINUTE

    def _minutes(self) -> tuple[int, int]:
        found = _SPAN.fullmatch(self)
        numbers = [int(part or 0) for part in found.groups()] if found else []
        if not numbers or max(numbers[::2]) > 24 or max(numbers[1::2]) > 59:
            raise ValueError(f"{str(self)!r} is not a span of hours; write it like 22:00-07:00")
        start, end = numbers[0] * 60 + numbers[1], numbers[2] * 60 + numbers[3]
        return start % _MINUTES_A_DAY, end % _MINUTES_A_DAY


def local_time(at: float, zone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(at, UTC).astimezone(zone)


def day(at: float, zone: tzinfo | None) -> str:
    return local_time(at, zone).date().isoformat()


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat().replace("+00:00", "Z")


def span(seconds: float) -> str:
    """Whole units, rounded down: "21 days"."""
    for unit, size, least in (("day", DAY, 2), ("hour", HOUR, 2), ("minute", MINUTE, 1)):
        if seconds >= least * size:
            return counted(int(seconds // size), unit)
    return counted(max(0, int(seconds)), "second")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

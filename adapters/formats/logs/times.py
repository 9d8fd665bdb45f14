"""Times as logs spell them."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

EARLIEST = 1e8  # 1973: a smaller number is a counter or a duration
LATEST = 1e10  # 2286

_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:[eE]\+?\d{1,2})?")
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, 9)
}
# CST, IST and BST each name several zones, and are left out.
_OFFSETS = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
_OFFSETS |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_CLOCK = re.compile(
    r"(?:(?<=\d)t|(?<![\d+]))(?<!/\d\d)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?"
    r"\s*(?:([ap])\.?m\b\.?)?\s*(?:(?:utc|gmt)?\s*([+-])(\d\d?):?(\d\d)?\b(?: [a-z]{3,5}\b)?)?"
)
_FILLER = re.compile(r"\(.*\)|\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|on|of)\b")
_WORD = re.compile(r"(\d+)(?:st|nd|rd|th)?|([^\W\d]+)")
_ADVICE = "write it like 2026-04-07T09:30:00Z, or as epoch seconds"


def parse_time(value: object, zone: tzinfo | None) -> float:
    """Unix seconds. A time that names no zone is in `zone`, or else in this machine's.

    Takes ISO 8601, epoch seconds to nanoseconds, and dates with a month's name or in an order
    that leaves no doubt. Raises ValueError, whose text repeats no words of the value.
    """
    try:
        if isinstance(value, str):
            seconds = _from_text(value.strip(), zone)
        elif isinstance(value, int | float) and not isinstance(value, bool):
            seconds = _from_epoch(value)
        elif isinstance(value, datetime):
            seconds = _seconds(value, zone)
        elif isinstance(value, date):
            seconds = _from_text(value.isoformat(), zone)
        else:
            raise ValueError(f"the time is neither text nor a number; {_ADVICE}")
    except (OverflowError, OSError):
        seconds = LATEST
    if not EARLIEST <= seconds < LATEST:
        raise ValueError(f"the time is not between 1973 and 2286; {_ADVICE}")
    return seconds


def _from_epoch(number: float) -> float:
    for per_second in (1, 1000, 1000_000):
        if number < LATEST * per_second:
            return number / per_second
    return number / 1e9


def _seconds(moment: datetime, zone: tzinfo | None) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()


def _from_text(text: str, zone: tzinfo | None) -> float:
    if len(text) > 100:
        raise ValueError(f"the time is not understood; {_ADVICE}")
    if _NUMBER.fullmatch(text):
        if len(text) not in (8, 14) or not text.isdigit() or text[:2] not in ("19", "20"):
            return _from_epoch(float(text))
        text = f"{text[:8]}T{text[8:] or '00'}"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _from_words(text.lower())
    return _seconds(moment, zone)


def _from_words(text: str) -> datetime:
    since_midnight, zone = timedelta(), None
    if named := re.search(r"\[[\w/+-]+\]$", text):  # Java: 09:30+02:00[Europe/Paris]
        text = text[: named.start()]
    if clock := _CLOCK.search(text):
        since_midnight, zone = _clock(clock)
        text = f"{text[: clock.start()]} {text[clock.end() :]}"
    parts = []
    for number, word in _WORD.findall(_FILLER.sub(" ", text)):
        if word in _OFFSETS:
            zone = zone or timezone(timedelta(hours=_OFFSETS[word]))
        elif word not in ("年", "月", "日"):
            parts.append(number or word)
    year, month, day = _date(parts, dotted=bool(re.search(r"\d\. ?\d+\. ?\d", text)))
    try:
        return datetime(year, month, day, tzinfo=zone) + since_midnight
    except ValueError:
        raise ValueError("the time names a day that does not exist") from None


def _clock(found: re.Match[str]) -> tuple[timedelta, tzinfo | None]:
    hour, minute, second = (int(part or 0) for part in found.group(1, 2, 3))
    fraction, half, sign, zone_hours, zone_minutes = found.group(4, 5, 6, 7, 8)
    if hour > (12 if half else 24) or minute > 59 or second > 60 or int(zone_hours or 0) > 14:
        raise ValueError("the time names an hour that does not exist")
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    elapsed = timedelta(hours=hour, minutes=minute, seconds=second + float(f"0.{fraction or 0}"))
    if not sign:
        return elapsed, None
    offset = timedelta(hours=int(zone_hours), minutes=int(zone_minutes or 0))
    return elapsed, timezone(-offset if sign == "-" else offset) if offset else UTC


def _date(parts: list[str], dotted: bool) -> tuple[int, int, int]:
    months = [_MONTHS[part] for part in parts if part in _MONTHS]
    numbers = [part for part in parts if part.isdecimal()]
    years = [number for number in numbers if len(number) == 4]
    rest = [int(number) for number in numbers if len(number) <= 2]
    if len(parts) != 3 or len(years) != 1 or len(months) + len(rest) != 2 or not rest:
        raise ValueError(f"the time is not understood; {_ADVICE}")
    year = int(years[0])
    if months:
        return year, months[0], rest[0]
    first, second = rest
    if parts[0] == years[0] or (second > 12 and not dotted):
        return year, first, second
    if dotted or first > 12 or first == second:
        return year, second, first
    raise ValueError(f"{first:02}/{second:02}/{year} could be day or month first; {_ADVICE}")

"""Finds the files that a log may have been rotated into."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

import msgspec

_PACKED = r"(\.(?:gz|bz2|xz|zst))?"
_ROTATED = re.compile(rf"[._-](?:(\d[\dTZ_.:-]*)|old|prev){_PACKED}|\.(?:gz|bz2|xz|zst)")
_INFIXED = r"(?:\.\d+|[._-]\d{4}-?\d\d-?\d\d[\dTZ_.:-]*)"  # events.2026-04-07.jsonl


class Family(msgspec.Struct):
    archives: list[str] = []  # named as rotation names them; oldest first
    lookalikes: list[str] = []  # named alike; only their content can show that they were the log


def families(logs: Iterable[str]) -> dict[str, Family]:
    listings: dict[str, list[str]] = {}
    found = {}
    for log in logs:
        folder, name = os.path.split(log)
        if folder not in listings:
            listings[folder] = _names(folder)
        found[log] = _family(folder, name, listings[folder])
    return found


def _names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder or os.curdir))
    except OSError:
        return []  # reading the log itself says why


def _family(folder: str, name: str, names: list[str]) -> Family:
    stem, suffix = os.path.splitext(name)
    archives, lookalikes = [], []
    for other in _starting_with(stem, names):
        path = os.path.join(folder, other)
        if other.startswith(name):
            if rotated := _ROTATED.fullmatch(other, len(name)):
                archives.append((_age(rotated), path))
            elif other[len(name) :][:1] in tuple("._-~"):
                lookalikes.append(path)
        elif re.fullmatch(_INFIXED + re.escape(suffix) + _PACKED, other[len(stem) :]):
            lookalikes.append(path)
    return Family([path for _, path in sorted(archives)], lookalikes)


def _starting_with(stem: str, names: list[str]) -> Iterator[str]:
    index = bisect_left(names, stem)
    while index < len(names) and names[index].startswith(stem):
        yield names[index]
        index += 1


def _age(rotated: re.Match[str]) -> tuple[int, list[int]]:
    """Dates count up, and logrotate's numbers count down."""
    numbers = [int(number) for number in re.findall(r"\d+", rotated[1] or "")]
    if len(numbers) == 1 and numbers[0] < 100_000:
        return 1, [-numbers[0]]
    return 2 if numbers else 0, numbers

"""Finds a purged text however it is formatted, and recognises it later without keeping it."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

import msgspec

from triggers.domain.events import Event, Kind

_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\[nrt]")
_TAG_OR_LINK_TARGET = re.compile(r"</?[a-zA-Z][^<>]{0,200}>|(?<=\])\([^()\s]{0,500}\)")
_MARKS = re.compile(r"[*~`\[\]\\\u00ad\u200b-\u200f\u2060\ufeff]+")
_GAPS = re.compile(r"[\s_.>|\-\u2010-\u2015]+")
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def plain(text: str) -> str:
    """Without case, emphasis and escapes, and with one space for whatever joins two words."""
    text = html.unescape(_ESCAPE.sub(_unescaped, text))
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_QUOTES)
    return _GAPS.sub(" ", _MARKS.sub("", text.casefold()))


def _unescaped(found: re.Match[str]) -> str:
    if found[0][1] != "u":
        return " "
    return bytes.fromhex(found[0].replace("\\u", "")).decode("utf-16-be", "replace")


def _readings(text: str) -> Iterator[str]:
    """A tag, a link's target or a backslash may hold the text, or may stand in the middle of it."""
    untagged = (_TAG_OR_LINK_TARGET.sub(gap, text) for gap in ("", " "))
    for each in {text, text.replace("\\", ""), *untagged}:
        yield plain(f" {each} ")


class Phrases:
    def __init__(self, *texts: str) -> None:
        self.plain = tuple(plain(text.strip()) for text in texts)
        self._answers: dict[str, bool] = {}  # versions and states repeat their entries

    def found_in(self, text: str) -> bool:
        if (answer := self._answers.get(text)) is None:
            answer = any(phrase in each for each in _readings(text) for phrase in self.plain)
            if len(text) < 2000:
                self._answers[text] = answer
        return answer

    def records(self, until: float, salt: bytes) -> "tuple[Purged, ...]":
        return tuple(Purged(until, p[0], len(p), salt, _hash(p, salt)) for p in self.plain)


class Purged(msgspec.Struct, frozen=True):
    """Tells whether a text holds a purged one. Of that it keeps only the first character."""

    until: float  # what the owner says after this is news again
    first: str
    length: int
    salt: bytes
    hash: bytes

    def found_in(self, reading: str) -> bool:
        start = -1
        while (start := reading.find(self.first, start + 1)) >= 0:
            if _hash(reading[start : start + self.length], self.salt) == self.hash:
                return True
        return False


def is_purged(text: str, at: float, purged: Sequence[Purged]) -> bool:
    """Whether something said at that time must not be stored again."""
    records = [record for record in purged if at <= record.until]
    return bool(records) and any(r.found_in(each) for each in _readings(text) for r in records)


def blank_purged(events: Iterable[Event], purged: Sequence[Purged]) -> None:
    """Such events still count. Our own nudges keep their text, which is never stored from here."""
    for event in events if purged else ():
        if event.kind is not Kind.NUDGE and is_purged(event.text, event.at, purged):
            event.text = ""


def _hash(text: str, salt: bytes) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=8, salt=salt).digest()

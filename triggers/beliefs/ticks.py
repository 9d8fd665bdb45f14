"""Tells an entry that ticks, such as a counter or a status, from a belief that was corrected."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto

import msgspec

from triggers.beliefs.changes import identity
from triggers.domain.beliefs import Diff, Entry
from triggers.domain.settings import DAY
from triggers.text.words import digest, fold, terms

_REMEMBERED = 8 * DAY  # so that a weekly job is noticed
_SLOTS_KEPT = 2000
_VALUE_WORDS = 4
_NUMBER = re.compile(r"\b(?=[a-f-]{0,40}\d)[\da-f-]{7,}\b|\d+(?:[.,:/-]\d+)*")  # or an id in hex
_DIGITS = re.compile(r"\d+")
_LABELLED = re.compile(r"([^:：]{1,60})(?:: |：)(.+)", re.DOTALL)
_PLURAL = re.compile(r"(?<=[a-z])s\b")
# What an agent counts of its own work. These tick from the first time.
_BOOKKEEPING = re.compile(
    r"(?<![a-z])(?:message|msg|heartbeat|turn|tick|token|uptime|counter|interaction|conversation"
    r"|iteration|invocation|revision|(?:chat|session|run|cycle|request)[ _]?(?:count|handled|total)"
    r"|total (?:chat|session|run|cycle|request)|last[ _](?:seen|active|chat|session))(?![a-z])"
)


class Ticks(msgspec.Struct, omit_defaults=True):
    """A slot is what stays of an entry when its value is rewritten."""

    rewrites: dict[int, tuple[int, float]] = {}  # by slot: how many times running, and when last
    in_doubt: set[int] = set()  # the slots whose first rewrites are all that has moved the clock


class Rewrite(Enum):
    COUNTS = auto()
    COUNTS_AGAIN = auto()  # the same doubt goes on, so it would be taken back with the last
    TICKS = auto()
    TICKED_BEFORE = auto()  # the changes that were in doubt were ticks too


def judge(ticks: Ticks, diff: Diff, said: Sequence[str], at: float) -> Rewrite:
    """Whether a change counts.

    A number ticks from its second change running, unless the owner `said` it, and a short value
    from its third. The changes before that are then taken back.
    """
    earlier = {
        slot: n for slot, (n, last) in ticks.rewrites.items() if abs(at - last) < _REMEMBERED
    }
    rewrites = {slot: ticks.rewrites[slot] for slot in earlier}
    pairs, ticking, doubtful = list(_pairs(diff)), set(), set()
    is_news = not len(pairs) == len(diff.added) == len(diff.removed)
    for slot, old, new in pairs:
        times, is_number = earlier.get(slot, 0), slot == _shape(new)
        if _told(old, new, said) if is_number else terms(old.text) < terms(new.text):
            is_news = True
            continue
        rewrites[slot] = (times + 1, at)
        if (times >= 1 or _is_bookkeeping(new)) if is_number else times >= 2:
            ticking.add(slot)
        else:
            doubtful.add(slot)
    ticks.rewrites = dict(list(rewrites.items())[-_SLOTS_KEPT:])
    before = ticks.in_doubt
    if is_news or doubtful:
        ticks.in_doubt = set() if is_news else doubtful
        goes_on = not is_news and before and before <= doubtful | ticking
        return Rewrite.COUNTS_AGAIN if goes_on else Rewrite.COUNTS
    ticks.in_doubt = before - ticking
    return Rewrite.TICKED_BEFORE if before and not ticks.in_doubt else Rewrite.TICKS


def _pairs(diff: Diff) -> Iterator[tuple[int, Entry, Entry]]:
    """Each slot with its old and its new entry: first by their words, then by their label."""
    added, removed = list(diff.added), list(diff.removed)
    for slot_of in (_shape, _label):
        before: dict[int | None, list[Entry]] = {}
        for entry in removed:
            before.setdefault(slot_of(entry), []).append(entry)
        unpaired = []
        for new in added:
            if (slot := slot_of(new)) is not None and before.get(slot):
                yield slot, before[slot].pop(), new
            else:
                unpaired.append(new)
        added, removed = unpaired, [entry for entries in before.values() for entry in entries]


def steady_identity(entry: Entry) -> str:
    """As `identity`, but the same for each reading of the agent's own counters."""
    return str(_shape(entry)) if _is_bookkeeping(entry) else identity(entry)


def _numberless(entry: Entry) -> str:
    return _PLURAL.sub("", _NUMBER.sub("0", fold(entry.text)))


def _shape(entry: Entry) -> int:
    return digest(repr((entry.section, _numberless(entry))))


def _label(entry: Entry) -> int | None:
    found = _LABELLED.fullmatch(entry.text)
    is_short = found and len(found[2].split()) <= _VALUE_WORDS
    return digest(repr((entry.section, entry.anchor, found[1]))) if found and is_short else None


def _is_bookkeeping(entry: Entry) -> bool:
    text = _numberless(entry)
    return "0" in text and len(text.split()) <= 6 and _BOOKKEEPING.search(text) is not None


def _told(old: Entry, new: Entry, said: Iterable[str]) -> bool:
    """Whether one turn has a new number, and a word of the entry."""
    numbers = set(_DIGITS.findall(new.text)) - set(_DIGITS.findall(old.text))
    return any(
        not numbers.isdisjoint(_DIGITS.findall(turn)) and _starts(turn) & _starts(new.text)
        for turn in said
    )


def _starts(text: str) -> set[str]:
    return {term[:4] for term in terms(text) if not term[0].isdigit()}

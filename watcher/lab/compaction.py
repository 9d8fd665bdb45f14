"""Measures how many of the owner's statements a compaction kept, by comparing English words."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec

from triggers.domain.events import CONTEXT_ENDS, Event, Kind
from triggers.domain.patterns import Exclusions
from triggers.matching.lookup import Lookup
from triggers.matching.matcher import compare_claims
from triggers.text.masking import quotable
from triggers.text.words import fold, sentences, terms
from watcher.lab.attribution import mentions

_NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|without|avoid\w*|dislike\w*|refus\w+|forbid\w*|ban\w{0,3})\b|n't\b"
)
_EXCEPTION = re.compile(r"\b(?:except\w*|unless|apart from|other than|only|but|excluding)\b")
_KINDS = (
    ("exception", re.compile(r"\b(?:except|unless|apart from|other than)\b")),
    ("negation", re.compile(r"\bnever\b|(?:^|\b(?:i|we|please) )(?:don't|do not|can't|cannot)\b")),
    ("constraint", re.compile(r"\b(?:always|must|at most|at least|no more than|make sure)\b")),
    (
        "fact",
        re.compile(
            r"\b(?:my(?: [\w']+){1,2}|i|we) (?:is|am|are|ha(?:s|ve)|lives?|works?|owns?)\b|\bi'm\b"
        ),
    ),
)
_QUALIFIERS = {"negation": _NEGATION, "exception": _EXCEPTION}
_SESSIONS, _TURNS, _CHARACTERS = 64, 100, 1000
_MOST_COMPARED = 8
_LEFT_VERBATIM = 4  # runtimes keep the newest turns beside the summary


class Fidelity(msgspec.Struct, frozen=True):
    """One real compaction."""

    at: float
    kinds: dict[str, tuple[int, int]]  # statements kept, and made
    lost: list[tuple[float, str]]  # a few, masked


def marker_survives(marker: str, kind: str, text: str) -> bool:
    """A "not" or an "except" must survive with the thing that it is about."""
    return any(mentions(part, marker) and _qualified(kind, part) for part in sentences(text))


class CompactionWatch:
    """Keeps recent owner turns in memory, and analyses them only when a compaction comes."""

    def __init__(self, exclude: Exclusions = ()) -> None:
        self._exclude = exclude
        self._said: dict[tuple[str, str], deque[tuple[float, str]]] = {}

    def take(self, events: Iterable[Event], beliefs: Callable[[str], list[str]]) -> list[Fidelity]:
        """What has been saved among an owner's `beliefs` is not lost."""
        found = []
        for event in events:
            if event.kind is Kind.OWNER:
                key = event.owner, event.session
                said = self._said.pop(key) if key in self._said else deque(maxlen=_TURNS)
                self._said[key] = said  # now the last to be dropped
                said.append((event.at, event.text[:_CHARACTERS]))
                if len(self._said) > _SESSIONS:
                    del self._said[next(iter(self._said))]
            elif event.kind in CONTEXT_ENDS:
                for owner, session in list(self._said):
                    if session != event.session or event.owner not in ("", owner):
                        continue
                    turns = list(self._said.pop((owner, session)))[:-_LEFT_VERBATIM]
                    if event.kind is Kind.COMPACTION and event.text and turns:
                        found.append(self._check(event, turns, beliefs(owner)))
        return [fidelity for fidelity in found if fidelity.kinds]

    def _check(
        self, compaction: Event, turns: list[tuple[float, str]], beliefs: Sequence[str]
    ) -> Fidelity:
        parts = [*sentences(compaction.text), *beliefs]
        lookup = Lookup.of_texts(parts)
        kinds: dict[str, tuple[int, int]] = {}
        lost = []
        for at, text in turns:
            for kind, statement in _statements(text):
                kept = _survives(statement, kind, parts, lookup)
                survived, made = kinds.get(kind, (0, 0))
                kinds[kind] = survived + kept, made + 1
                if not kept and quotable(text, self._exclude):
                    lost.append((kind == "fact", at, quotable(statement) or ""))
        return Fidelity(compaction.at, kinds, [(at, text) for _, at, text in sorted(lost)[:3]])


def _statements(text: str) -> Iterator[tuple[str, str]]:
    for sentence in sentences(text):
        kind = next((kind for kind, cue in _KINDS if cue.search(fold(sentence))), None)
        if kind and not sentence.endswith("?") and 2 <= len(terms(sentence)) <= 15:
            yield kind, sentence


def _survives(statement: str, kind: str, parts: list[str], lookup: Lookup) -> bool:
    said = lookup.read(statement)
    return any(
        _qualified(kind, parts[place]) and compare_claims(said, lookup.texts[place]).holds
        for place in lookup.near(said, _MOST_COMPARED)
    )


def _qualified(kind: str, text: str) -> bool:
    return kind not in _QUALIFIERS or _QUALIFIERS[kind].search(fold(text)) is not None

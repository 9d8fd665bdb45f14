"""A bounded set of the turns most worth quoting, however long the log is."""

import re
from collections import Counter
from collections.abc import Sequence

import msgspec

from triggers.domain.events import Event, Kind
from triggers.domain.patterns import Exclusions
from triggers.domain.settings import HOUR
from triggers.text.authorship import own_words
from triggers.text.masking import shorten
from triggers.text.salience import weigh
from triggers.text.sampling import STEP_BUDGET, allowance, sample
from triggers.text.words import digest, words

CAPACITY = 48
_AFTER_TRIM = 40
_NEWEST = 8  # always kept, so that a repeated nudge has something new to quote
_FEWEST = 4  # however small an owner's share of a step, their nudge needs something to quote
_STRETCHES = 8
_CUES = ("I ", "I'", "my ", "My ", "我", "私")
_NUMBER = re.compile(r"\d+")
_PAUSE = HOUR
_OPENING_FACTOR = 1.2  # people open a conversation with their news
_OBSERVATION_BONUS = 3.0  # the user's own code thought it worth logging


class Candidate(msgspec.Struct, array_like=True, gc=False):
    at: float
    text: str  # masked
    weight: float
    shape: int  # equal for turns that differ only in their numbers
    said_before: tuple[float, ...] = ()
    session: str = ""
    logged: bool = False  # an observation


class Candidates(msgspec.Struct, omit_defaults=True):
    candidates: list[Candidate] = []
    sampled: bool = False  # some turns were counted, but not analysed
    sampled_until: float = 0.0
    latest: tuple[float, ...] = ()  # the times of the last two turns


def offer(
    kept: Candidates,
    turns: Sequence[Event],
    exclude: Exclusions,
    share: int = STEP_BUDGET,
) -> None:
    if not turns:
        return
    size = min(allowance(len(turns)), max(share, _FEWEST - len(kept.candidates)))
    if len(turns) > size:
        kept.sampled, kept.sampled_until = True, max(kept.sampled_until, turns[-1].at)
    for place in _sample(turns, size):
        if candidate := _candidate(turns[place], exclude):
            before = (*kept.latest, *(turn.at for turn in turns[max(0, place - 2) : place]))[-2:]
            if len(before) < 2 or candidate.at - before[0] >= _PAUSE:
                candidate.weight = round(candidate.weight * _OPENING_FACTOR, 3)
            _add(kept, candidate)
    kept.latest = (*kept.latest, *(turn.at for turn in turns[-2:]))[-2:]
    if len(kept.candidates) > CAPACITY:
        _trim(kept)


def forget_until(kept: Candidates, at: float) -> None:
    kept.candidates = [candidate for candidate in kept.candidates if candidate.at > at]
    if kept.sampled_until <= at:
        kept.sampled, kept.sampled_until = False, 0.0


def stretches(candidates: Sequence[Candidate], count: int) -> list[int]:
    """For each candidate, which of `count` equal parts of their whole time it lies in."""
    first = min(candidate.at for candidate in candidates)
    span = max(candidate.at for candidate in candidates) - first or 1.0
    return [min(count - 1, int((c.at - first) / span * count)) for c in candidates]


def _sample(turns: Sequence[Event], size: int) -> list[int]:
    places = set(sample([turn.text for turn in turns], _CUES, size))
    observation = Kind.OBSERVATION
    if len(turns) > size and observation in {turn.kind for turn in turns}:
        logged = [place for place, turn in enumerate(turns) if turn.kind is observation]
        if len(logged) < len(turns) / 2:
            places.update(logged[i] for i in sample([turns[p].text for p in logged], (), size // 2))
    return sorted(places)


def _candidate(turn: Event, exclude: Exclusions) -> Candidate | None:
    own = own_words(turn.text, exclude)
    weight = weigh(own)
    if turn.kind is Kind.OBSERVATION and own.strip():
        weight += _OBSERVATION_BONUS
    if not weight:
        return None
    text = shorten(own)
    shape = digest(" ".join(word for word in words(text) if not word[0].isdigit()))
    return Candidate(
        turn.at, text, weight, shape, session=turn.session, logged=turn.kind is Kind.OBSERVATION
    )


def _add(kept: Candidates, new: Candidate) -> None:
    numbers = _NUMBER.findall(new.text)
    for known in kept.candidates:
        if known.shape == new.shape and _NUMBER.findall(known.text) == numbers:
            *earlier, known.at = sorted({*known.said_before, known.at, new.at})
            known.session = new.session if known.at == new.at else known.session
            known.said_before = (*earlier[:1], *earlier[1:][-3:])
            return
    kept.candidates.append(new)


def _trim(kept: Candidates) -> None:
    """A candidate counts for less the more of its shape, or of its time, outrank it."""
    ranked = sorted(kept.candidates, key=lambda c: (c.weight, c.at), reverse=True)
    of_shape: Counter[int] = Counter()
    of_stretch: Counter[int] = Counter()
    worth = []
    for candidate, stretch in zip(ranked, stretches(ranked, _STRETCHES), strict=True):
        repeat = 0.2 if of_shape[candidate.shape] else 1.0
        worth.append(candidate.weight * repeat * 0.9 ** of_stretch[stretch])
        of_shape[candidate.shape] += 1
        of_stretch[stretch] += 1
    newest = set(sorted(range(len(ranked)), key=lambda i: ranked[i].at)[-_NEWEST:])
    best = sorted(range(len(ranked)), key=lambda i: (i in newest, worth[i]))[-_AFTER_TRIM:]
    kept.candidates = sorted((ranked[i] for i in best), key=lambda c: c.at)

"""Picks the quotes of one nudge from the candidates."""

from collections.abc import Callable, Collection, Sequence

import msgspec
from msgspec.structs import replace

from triggers.domain.beliefs import Entry
from triggers.domain.events import Quote
from triggers.domain.patterns import Exclusions
from triggers.evidence.candidates import Candidate, Candidates, stretches
from triggers.matching.matches import match_by_words
from triggers.text.masking import is_excluded
from triggers.text.salience import is_correction
from triggers.text.words import terms, words

_NEGATIONS = frozenset({"not", "no", "never", "don't", "can't", "isn't", "doesn't", "longer"})
_SAME_STRETCH, _SAME_SHAPE, _KNOWN = 0.9, 0.02, 0.2  # what is left of a turn's worth


class _Option(msgspec.Struct):
    candidate: Candidate
    terms: frozenset[str]
    stretch: int
    worth: float
    corrects: bool


def choose(
    kept: Candidates,
    count: int,
    entries: Sequence[Entry],
    already_quoted: Collection[float],
    exclude: Exclusions,
    may_repeat: Callable[[str], bool] = lambda session: True,
) -> list[Quote]:
    """In time order. Each pick lowers the worth of the turns that are like it or near it."""
    fresh = [
        candidate
        for candidate in kept.candidates
        if not any(at in already_quoted for at in (candidate.at, *candidate.said_before))
        and may_repeat(candidate.session)
        and not is_excluded(candidate.text, exclude)
    ]
    if not fresh or count <= 0:
        return []
    fresh = discounted(Candidates(fresh), known(fresh, entries)).candidates
    options = [
        _Option(each, terms(each.text), stretch, each.weight, is_correction(each.text))
        for each, stretch in zip(fresh, stretches(fresh, count), strict=True)
    ]
    chosen: list[Candidate] = []
    while options and len(chosen) < count:
        best = max(options, key=lambda option: (option.worth, option.candidate.at))
        chosen.append(best.candidate)
        options = [
            option for option in options if option is not best and not _repeats(option, best)
        ]
        for option in options:
            option.worth *= _left_after(option, best)
    return [Quote(c.at, c.text, c.session) for c in sorted(chosen, key=lambda c: c.at)]


def known(candidates: Sequence[Candidate], entries: Sequence[Entry]) -> tuple[int, ...]:
    """The places of those that an entry holds."""
    if not entries:
        return ()
    matches = match_by_words([c.text for c in candidates], [entry.text for entry in entries])
    return tuple(place for place, m in enumerate(matches) if m.is_sure and not m.conflicts)


def discounted(kept: Candidates, places: Collection[int]) -> Candidates:
    """What is already known is worth less."""
    candidates = [
        replace(each, weight=each.weight * _KNOWN) if place in places else each
        for place, each in enumerate(kept.candidates)
    ]
    return replace(kept, candidates=candidates)


def _is_negated(text: str) -> bool:
    return not _NEGATIONS.isdisjoint(words(text))


def _repeats(option: _Option, picked: _Option) -> bool:
    return option.terms == picked.terms and (
        _is_negated(option.candidate.text) == _is_negated(picked.candidate.text)
    )


def _left_after(option: _Option, picked: _Option) -> float:
    left = _SAME_STRETCH if option.stretch == picked.stretch else 1.0
    if option.candidate.shape == picked.candidate.shape:
        return left * _SAME_SHAPE
    if option.corrects and option.candidate.at > picked.candidate.at:
        return left
    shared = len(option.terms & picked.terms) / max(1, len(option.terms))
    return left * max(_KNOWN, 1 - shared**2)

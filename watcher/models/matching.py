"""Matches statements with texts: a search for the nearest few, which the cross-encoder reads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from triggers.matching.claims import Claim, all_terms
from triggers.matching.features import weight
from triggers.matching.lookup import Lookup
from triggers.matching.matcher import Likelihoods, same_words
from triggers.matching.matches import Match, as_match, mostly, reads_as_english
from watcher.models.embedder import Embedder, Vectors

Compare = Callable[[list[tuple[str, str]]], list[Likelihoods]]

_MOST_READ = 3  # texts for each statement, since reading is most of the cost
_LEAST_NEARNESS, _BEHIND_THE_NEAREST = 0.2, 0.45
_ORDINARY, _STANDS_OUT = 6, 0.15  # the rank of an unrelated text, and a clear lead over that
_MOST_BY_WORDS = 8
_SHARED_WORDS, _SHARED_ATTRIBUTE = 0.25, 0.25  # what each adds to a cosine
_LEAST = Likelihoods(holding=0.5, conflict=0.7)  # chosen on development data
_SHORT = 240  # characters


class _Candidate(NamedTuple):
    place: int
    pair: tuple[str, str]  # what is read of the statement, and of the text
    is_always_read: bool  # or only while no text surely holds the statement


class _Search(NamedTuple):
    equal: list[int]  # the places of the texts that have the statement's own words
    candidates: list[_Candidate]


def match_all(
    embedder: Embedder,
    compare: Compare,
    statements: Sequence[str],
    texts: Sequence[str],
    wanted: Sequence[Sequence[bool]] | None = None,
) -> list[Match]:
    """A statement is taken to be later than the texts. For `wanted`, see `match_among`."""
    searches, readable = _search(embedder, statements, texts), mostly(reads_as_english, texts)
    if wanted is not None:
        searches = _narrowed(compare, searches, wanted)
    return [
        as_match(found, readable and reads_as_english(statement), _LEAST)
        for statement, found in zip(statements, _read(compare, searches), strict=True)
    ]


def _search(embedder: Embedder, statements: Sequence[str], texts: Sequence[str]) -> list[_Search]:
    lookup = Lookup.of_texts(texts)
    all_said = [lookup.read(statement) for statement in statements]
    starts = np.cumsum([0, *map(len, lookup.texts), *map(len, all_said)]).tolist()
    places = np.repeat(np.arange(len(texts)), [len(text) for text in lookup.texts])
    vectors = embedder.embed([claim.text for text in (*lookup.texts, *all_said) for claim in text])
    searches = []
    for number, said in enumerate(all_said, len(texts)):
        cosines = vectors[starts[number] : starts[number + 1]] @ vectors[: len(places)].T
        nearness = np.zeros(len(texts), np.float32)
        np.maximum.at(nearness, places, cosines.max(axis=0, initial=0))
        for place in lookup.near(said, _MOST_BY_WORDS):
            nearness[place] += _in_common(said, lookup.texts[place])
        nearest: list[int] = np.flatnonzero(nearness > 0.99).tolist()
        equal = [place for place in nearest if same_words(said, lookup.texts[place])]
        nearness[equal] = 0
        candidates: list[_Candidate] = []
        for place, stands_out in _nearest(nearness):
            own = cosines[:, starts[place] : starts[place + 1]]
            pair = _passage(said, own.max(1)), _passage(lookup.texts[place], own.max(0))
            candidates.append(_Candidate(place, pair, stands_out or not candidates))
        searches.append(_Search(equal, candidates))
    return searches


def _read(compare: Compare, searches: list[_Search]) -> list[dict[int, Likelihoods]]:
    """In two rounds for all statements, since the model is quicker with many pairs at once."""
    all_found = [dict.fromkeys(search.equal, Likelihoods(1.0)) for search in searches]
    for always in True, False:
        asked = [
            (found, candidate)
            for found, search in zip(all_found, searches, strict=True)
            if always or not _is_settled(found)
            for candidate in search.candidates
            if candidate.is_always_read == always
        ]
        answers = compare([candidate.pair for _, candidate in asked]) if asked else []
        for (found, candidate), answer in zip(asked, answers, strict=True):
            if always or not _is_settled(found):
                found[candidate.place] = answer
    return all_found


def _is_settled(found: dict[int, Likelihoods]) -> bool:
    return any(each.surely_holds for each in found.values())


def _narrowed(
    compare: Compare, searches: list[_Search], wanted: Sequence[Sequence[bool]]
) -> list[_Search]:
    """Reads the wanted texts, and leaves out the others where they cannot change their outcome.

    Another text can be a surer holder, or can end the reading before a wanted one is reached.
    """
    narrow = [
        _Search(search.equal, [each for each in search.candidates if is_wanted[each.place]])
        for search, is_wanted in zip(searches, wanted, strict=True)
    ]
    for number, found in enumerate(_read(compare, narrow)):
        match = as_match(found, True, _LEAST)
        if any(wanted[number][place] for place in match.holders) or any(
            each.place in match.conflicts and not each.is_always_read
            for each in narrow[number].candidates
        ):
            narrow[number] = searches[number]
    return narrow


def _in_common(said: Sequence[Claim], text: Sequence[Claim]) -> float:
    """Vectors miss rare words, and that "moved to Ghent" is about where one lives."""
    ours, theirs = all_terms(said), all_terms(text)
    shared = weight(ours & theirs) / (min(weight(ours), weight(theirs)) + 0.5)
    same_attribute = any(a.slots.keys() & b.slots.keys() for a in said for b in text)
    return _SHARED_WORDS * shared + _SHARED_ATTRIBUTE * same_attribute


def _nearest(nearness: Vectors) -> list[tuple[int, bool]]:
    """The places to read, and whether each is still worth it once a holder is known."""
    least = max(_LEAST_NEARNESS, nearness.max(initial=0) - _BEHIND_THE_NEAREST)
    order: list[int] = np.argsort(-nearness, kind="stable")[:_ORDINARY].tolist()
    clear = _STANDS_OUT + (nearness[order[-1]] if len(order) == _ORDINARY else 0)
    return [(p, bool(nearness[p] >= clear)) for p in order[:_MOST_READ] if nearness[p] >= least]


def _passage(text: Sequence[Claim], nearness: Vectors) -> str:
    """All of a short text, and of a long one the two sentences that are nearest to the other."""
    if all(claim.text in text[0].text for claim in text):  # the first claim is the whole text
        return text[0].text
    is_short = sum(len(claim.text) for claim in text) <= _SHORT
    chosen = np.argsort(-nearness, kind="stable")[: None if is_short else 2]
    return " ".join(text[number].text for number in sorted(chosen))

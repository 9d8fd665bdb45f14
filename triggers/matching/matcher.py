"""Compares a statement with a text, by a small fitted network over their features."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import exp, log
from operator import mul
from typing import NamedTuple

from triggers.matching import weights
from triggers.matching.claims import Claim, all_terms, claims
from triggers.matching.features import Features, weight, word_features

# Calling a held fact missing nags a healthy agent, and a false conflict has a true entry replaced.
HOLDS, SURELY_HOLDS, CONFLICTS = 0.25, 0.6, 0.85
_UNSURE = 0.5
_LEAST_SHARED = 0.2
_LEAST_COVERED, _LEAST_COVERED_BY_ONE = 0.3, 0.4  # of a statement's weight; by one shared term
_DOUBTS = ["opposed", "clash", "text order", "text number left"] + [
    f"{side} {doubt}"
    for side in ("said", "text")
    for doubt in ("unsure", "hearsay", "long ago", "person left", "opens with a name", "ends")
]


class Likelihoods(NamedTuple):
    """Probabilities that the text holds the statement, and that the statement makes it wrong."""

    holding: float = 0.0
    conflict: float = 0.0

    @property
    def holds(self) -> bool:
        return self.holding >= HOLDS and not self.conflicts

    @property
    def surely_holds(self) -> bool:
        """For callers to whom a wrong "held" is the worse error."""
        return self.holding >= max(SURELY_HOLDS, self.conflict)

    @property
    def conflicts(self) -> bool:
        return self.conflicts_at(CONFLICTS)

    def conflicts_at(self, least: float) -> bool:
        return self.conflict >= least and self.conflict > self.holding


def compare(statement: str, text: str) -> Likelihoods:
    """By words alone. Where order matters, the statement is the later of the two."""
    return compare_claims(claims(statement), claims(text))


def compare_claims(said: Sequence[Claim], text: Sequence[Claim]) -> Likelihoods:
    if same_words(said, text):
        return Likelihoods(1.0)
    rows = list(pair_features(said, text))
    found = best(map(_network(weights.TABLE).score, rows), rows)
    if found.holding > _UNSURE and not covers(text, said):
        return found._replace(holding=_UNSURE)
    return found


def covers(text: Sequence[Claim], said: Sequence[Claim]) -> bool:
    """Whether the text has enough of a sentence of the statement to hold it for sure.

    By the network alone, "Thanks, Ana!" would hold any long statement that names Ana.
    """
    return any(_covers(theirs, ours) for ours in said for theirs in text)


def _covers(theirs: Claim, ours: Claim) -> bool:
    shared = ours.terms & theirs.terms
    least = _LEAST_COVERED if len(shared) > 1 else _LEAST_COVERED_BY_ONE
    return weight(shared) >= least * weight(ours.terms) or _share_an_attribute(ours, theirs)


def best(scores: Iterable[Sequence[float]], rows: Iterable[Features]) -> Likelihoods:
    """Of two texts, from a network's two probabilities for each pair of their sentences."""
    scored = map(_overruled, scores, rows)
    return Likelihoods(*map(max, zip(*scored, strict=True)))


def _overruled(scored: Sequence[float], features: Features) -> Likelihoods:
    """What must hold whatever the weights are."""
    holding, conflict = scored
    if _is_contained(features):
        holding, conflict = max(holding, SURELY_HOLDS), min(conflict, HOLDS)
    elif features.get("text unsure", 0) > 0.5 and not features["both unsure"]:
        holding = 0.0  # to ask about a thing, or to wish for it, is not to say it
    if features.get("said cannot replace") or features.get("said unsure", 0) > 0.5:
        conflict = 0.0
    elif features.get("clash of value") or (features.get("clash") and holding < SURELY_HOLDS):
        holding, conflict = min(holding, HOLDS / 2), max(conflict, CONFLICTS)
    return Likelihoods(min(holding, _UNSURE) if features["opposed"] else holding, conflict)


def _is_contained(features: Features) -> bool:
    """Whether the text has all the words of the statement, and nothing turns their sense."""
    met = features.get("said met", 0)
    return met > 0.99 and features["several shared"] > 0 and not any(map(features.get, _DOUBTS))


def same_words(said: Sequence[Claim], text: Sequence[Claim]) -> bool:
    ours, theirs = ([claim.text.casefold() for claim in side] for side in (said, text))
    return bool(ours) and ours == theirs


def pair_features(said: Sequence[Claim], text: Sequence[Claim]) -> Iterator[Features]:
    """Of the pairs that may be about the same thing."""
    whole = weight(all_terms(said))
    for ours in said:
        for theirs in text:
            if _overlap(ours, theirs):
                found = word_features(ours, theirs)
                found["part of the statement"] = log(weight(ours.terms) / whole) / 2
                yield found


def _overlap(ours: Claim, theirs: Claim) -> bool:
    fewest = min(len(ours.terms), len(theirs.terms))
    shared = weight(ours.terms & theirs.terms)
    return shared >= _LEAST_SHARED * fewest or _share_an_attribute(ours, theirs)


def _share_an_attribute(ours: Claim, theirs: Claim) -> bool:
    return bool(theirs.slots) and not ours.slots.keys().isdisjoint(theirs.slots)


class _Network:
    """One hidden layer of rectified units. A feature that the table lacks counts for nothing."""

    def __init__(self, table: str) -> None:
        rows = (line.split(":") for line in table.strip().splitlines())
        self._rows = {name: [int(n) / 100 for n in numbers.split()] for name, numbers in rows}
        self._outputs = self._rows.pop("-> holding"), self._rows.pop("-> conflict")

    def score(self, features: Features) -> tuple[float, ...]:
        present = {name: v for name, v in features.items() if v and name in self._rows}
        values = [1.0, *present.values()]
        columns = zip(*map(self._rows.__getitem__, ("bias", *present)), strict=True)
        hidden = [1.0, *[max(0.0, sum(map(mul, values, column))) for column in columns]]
        return tuple(1 / (1 + exp(min(50, -sum(map(mul, hidden, row))))) for row in self._outputs)


_network = cache(_Network)

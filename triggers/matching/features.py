"""The numbers that describe a pair of claims. What each counts for is in `weights`."""

from collections.abc import Iterable
from itertools import pairwise
from math import log

from triggers.matching.amounts import CALENDAR
from triggers.matching.attributes import is_single
from triggers.matching.claims import LIKE, Claim
from triggers.matching.clashes import clash, may_replace, other_value, strangers
from triggers.matching.weights import COMMON_TERMS

Features = dict[str, float]

_RARITY = {term: weight for weight, listed in COMMON_TERMS.items() for term in listed.split()}


def weight(terms: Iterable[str]) -> float:
    """A rare term counts 1, and a common one less."""
    return sum([_RARITY.get(term, 1.0) for term in terms])


def word_features(said: Claim, text: Claim) -> Features:
    shared = said.terms & text.terms
    total = weight(shared) or 1.0
    ours, theirs = shared & said.denied, shared & text.denied
    found: Features = {
        "shared": log(1 + weight(shared - said.numbers)),
        "several shared": len(shared - said.numbers - {LIKE}) >= 2,
        "none shared": not shared - said.numbers,
        "both deny": bool(ours and theirs),
        "both unsure": weight(shared & said.unsure & text.unsure) / total,
        "opposed": bool(ours) != bool(theirs),
        "said cannot replace": not may_replace(said, text),
        "swap": swaps(said, text),
        "same terms": said.terms - said.numbers == text.terms - text.numbers,
        "other person": bool(said.others - text.others and text.others - said.others),
        "same name": bool(shared & (said.names | text.names)),
        "other name": bool(said.names - shared and text.names - shared),
        "same person": bool(said.others & text.others),
        "same number": bool(said.numbers & shared),
        "other number": bool(said.numbers - shared and text.numbers - shared),
    }
    for unit in said.amounts.keys() & text.amounts.keys():
        kind = "time" if unit in CALENDAR else "price" if unit == "money" else "count"
        if not said.amounts[unit].isdisjoint(text.amounts[unit]):
            found["same amount"] = 1
        else:
            found[f"other {kind}"] = 1
    for attribute in said.slots.keys() & text.slots.keys():
        if not other_value(said, text, attribute):
            found["same value"] = 1
        else:
            found["other single value" if is_single(attribute) else "other value"] = 1
    if not found["said cannot replace"] and (form := clash(said, text)):
        found["clash"] = found[f"clash of {form}"] = 1
    return found | _side("said", said, text, shared) | _side("text", text, said, shared)


def _side(side: str, claim: Claim, other: Claim, shared: frozenset[str]) -> Features:
    """What of one claim the other has, and what it lacks."""
    met = shared | _akin(claim.terms - shared - claim.numbers, other.terms - shared)
    people = strangers(claim, other)
    met |= (claim.others - people) & claim.terms
    left, order = claim.terms - met, list(claim.words)
    topic, total = claim.terms - claim.numbers, weight(met) or 1.0
    found: Features = {
        "length": log(len(order)) / 2,
        "met": weight(met) / weight(order),
        "topic met": weight(met & topic) / (weight(topic) or 1.0),
        "clause met": max(weight(met & c) / (weight(c) + 0.5) for c in claim.clause_terms),
        "left": min(weight(left - claim.numbers - claim.unsure), 3) / 2,
        "one left": len(left - claim.numbers) == 1,
        "rare left": any(term not in _RARITY for term in left - claim.numbers),
        "first met": order[0] in met,
        "last met": order[-1] in met,
        "opens with a name": order[0] in left and order[0] not in _RARITY and _leads(claim),
        "name left": bool(claim.names & left),
        "number left": bool(claim.numbers & left),
        "person left": bool(people),
        "person leads": not people.isdisjoint(order[:2]),
        "unsure": weight(met & claim.unsure) / total,
        "left unsure": bool(left) and left <= claim.unsure,
        "denies": weight(met & claim.denied) / total,
        "denies else": bool(claim.denied) and not met & claim.denied,
        "ends": weight(met & claim.ended) / (weight(claim.ended) or 1.0),
        "ends else": bool(claim.ended) and not met & claim.ended,
        "denial met": bool(claim.denied) and claim.denied <= met,
        "labelled": ": " in claim.text,
    }
    return {f"{side} {name}": value for name, value in found.items() if value} | {
        f"{side} {cue}": 1 for cue in claim.cues
    }


def _akin(ours: frozenset[str], theirs: frozenset[str]) -> set[str]:
    """Forms that the stems keep apart, as "drinker" and "drink"; but a viola is no violin."""
    starts = {term[:4]: term for term in theirs if len(term) >= 4}
    return {
        term
        for term in ours
        if (other := starts.get(term[:4]))
        and (term.startswith(other[:6]) or other.startswith(term))
    }


def swaps(said: Claim, text: Claim) -> bool:
    """Whether the two have different terms in the same place, as "plays oboe" and "plays flute"."""

    def gaps(claim: Claim, other: Claim) -> set[tuple[str, bool]]:
        return {
            (known, first in other.terms)
            for first, second in pairwise(claim.words)
            if len(known_terms := {first, second} & other.terms) == 1
            for known in known_terms
        }

    return not gaps(said, text).isdisjoint(gaps(text, said))


def _leads(claim: Claim) -> bool:
    """Whether it reads like "Lena plays ...", with a subject and then a verb."""
    first, second, *_ = *claim.text.split(" ", 2), ""
    return first.istitle() and not first.endswith(("s", ":")) and second.endswith(("s", "ed"))

"""The numbers that describe a pair of claims. What each counts for is in `weights`."""

from collections.abc import Callable, Iterable
from math import log

from triggers.matching.amounts import CALENDAR
from triggers.matching.attributes import is_single
from triggers.matching.claims import Claim
from triggers.matching.weights import COMMON_TERMS

Features = dict[str, float]
Similarity = Callable[[str, str], float]  # the cosine of two texts that `parts` listed

_RARITY = {term: weight for weight, listed in COMMON_TERMS.items() for term in listed.split()}
_MOST_WORDS, _MOST_CLAUSES = 16, 4


def weight(terms: Iterable[str]) -> float:
    """A rare term counts 1, and a common one less."""
    return sum([_RARITY.get(term, 1.0) for term in terms])


def word_features(said: Claim, text: Claim) -> Features:
    shared = said.terms & text.terms
    total = weight(shared) or 1.0
    ours, theirs = shared & said.denied, shared & text.denied
    found: Features = {
        "shared": log(1 + weight(shared - said.numbers)),
        "both deny": bool(ours and theirs),
        "both unsure": weight(shared & said.unsure & text.unsure) / total,
        "opposed": bool(ours) != bool(theirs),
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
    return found | _side("said", said, text, shared) | _side("text", text, said, shared)


def other_value(said: Claim, text: Claim, attribute: str) -> bool:
    """As "I moved to York" against "Lives in Leeds", but not "I live in Headingley, Leeds"."""
    new, old = said.slots[attribute], text.slots[attribute]
    # New York is not New Orleans, but a blue Skoda may be the Skoda estate.
    alike = new <= old or new <= text.terms or (attribute == "car" and bool(new & old))
    return not (alike or old <= said.terms - said.denied)


def _side(side: str, claim: Claim, other: Claim, shared: frozenset[str]) -> Features:
    """What of one claim the other has, and what it lacks."""
    stems = {term[:4] for term in other.terms - other.numbers}
    met = shared | {term for term in claim.terms - claim.numbers if term[:4] in stems}
    left, order = claim.terms - met, list(claim.words)
    topic, total = claim.terms - claim.numbers, weight(met) or 1.0
    found: Features = {
        "length": log(len(order)) / 2,
        "met": weight(met) / weight(order),
        "topic met": weight(met & topic) / (weight(topic) or 1.0),
        "clause met": max(weight(met & c) / (weight(c) + 0.5) for c in claim.clause_terms),
        "left": min(weight(left - claim.numbers - claim.unsure), 3) / 2,
        "rare left": any(term not in _RARITY for term in left - claim.numbers),
        "first met": order[0] in met,
        "last met": order[-1] in met,
        "opens with a name": order[0] in left and order[0] not in _RARITY and _leads(claim),
        "name left": bool(claim.names & left),
        "number left": bool(claim.numbers & left),
        "person left": bool(claim.others - other.others),
        "person leads": bool((claim.others - other.others).intersection(order[:2])),
        "unsure": weight(met & claim.unsure) / total,
        "left unsure": bool(left) and left <= claim.unsure,
        "denies": weight(met & claim.denied) / total,
        "denies else": bool(claim.denied) and not met & claim.denied,
        "ends": weight(met & claim.ended) / (weight(claim.ended) or 1.0),
        "labelled": ": " in claim.text,
    }
    return {f"{side} {name}": value for name, value in found.items() if value} | {
        f"{side} {cue}": 1 for cue in claim.cues
    }


def _leads(claim: Claim) -> bool:
    """Whether it reads like "Lena plays ...", with a subject and then a verb."""
    first, second, *_ = *claim.text.split(" ", 2), ""
    return first.istitle() and not first.endswith(("s", ":")) and second.endswith(("s", "ed"))


def parts(claim: Claim) -> list[str]:
    """The texts whose similarities `model_features` asks for."""
    return [*_spans(claim), *_words(claim).values()]


def model_features(said: Claim, text: Claim, similarity: Similarity) -> Features:
    ours, theirs = _words(said), _words(text)
    table = {
        (a, b): 1.0 if a == b else similarity(ours[a], theirs[b]) for a in ours for b in theirs
    }
    unshared = (cosine for (a, b), cosine in table.items() if a not in theirs and b not in ours)
    found = {
        "cosine": 2 * similarity(said.text, text.text),
        "clause cosine": 2 * max(similarity(a, b) for a in _spans(said) for b in _spans(text)),
        "left cosine": 2 * max(unshared, default=0.5),
    }
    best = {a: max((table[a, b] for b in theirs), default=0.0) for a in ours}
    found |= _aligned("said", said, text, best, similarity)
    best = {b: max((table[a, b] for a in ours), default=0.0) for b in theirs}
    return found | _aligned("text", text, said, best, lambda b, a: similarity(a, b))


def _aligned(
    side: str, claim: Claim, other: Claim, best: dict[str, float], similarity: Similarity
) -> Features:
    """How near the other claim comes to each word, by `best` of its words and as a whole."""
    if not best:
        return {}
    # The words that carry a sentence are those that its vector leans to.
    carries = {t: max(0.05, similarity(claim.words[t], claim.text)) for t in best}
    echoed = {t: similarity(claim.words[t], other.text) for t in best}
    shares = {t: carries[t] * _RARITY.get(t, 1.0) for t in best}
    total, chief = sum(shares.values()), max(shares, key=shares.__getitem__)
    return {
        f"{side} aligned": 2 * sum(shares[t] * best[t] for t in best) / total,
        f"{side} chief word": 2 * best[chief],
        f"{side} worst word": 4 * max(shares[t] * (1 - best[t]) for t in best),
        f"{side} not echoed": 4 * max(carries[t] - echoed[t] for t in best),
        f"{side} echoed": 4 * sum(shares[t] * (echoed[t] - carries[t]) for t in best) / total,
    }


def _spans(claim: Claim) -> list[str]:
    return [claim.text, *(c for c in claim.clauses[:_MOST_CLAUSES] if " " in c)]


def _words(claim: Claim) -> dict[str, str]:
    return dict(
        [item for item in claim.words.items() if item[0] not in claim.numbers][:_MOST_WORDS]
    )

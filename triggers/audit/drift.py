"""Compares the beliefs with facts that the user knows to be true."""

import re
from collections.abc import Sequence

from triggers.audit.claims import Claim, claims
from triggers.audit.compare import confirms, contradicts, other_value, share
from triggers.audit.index import Belief, Index, index_of
from triggers.domain.beliefs import Entry
from triggers.matching.attributes import ATTRIBUTES, attribute_of
from triggers.text.words import is_unspaced, names, terms, words

_LABELLED = re.compile(r"([^:：\n]{1,60})(?:: |：)(.+)", re.DOTALL)
_ENDS_IN_A_NAME = re.compile(r"\b(?!(?:The|An?|In|Dr) )[A-Z][a-z]{0,20} $")
_YES, _NO = (["true"], ["yes"]), (["false"], ["no"])


def differing(truth: Sequence[Entry], entries: Sequence[Entry]) -> list[Entry]:
    """The true facts that the beliefs miss or get wrong."""
    index = index_of(entries)
    verbatim: dict[str, list[Entry]] = {}
    for entry in entries:
        verbatim.setdefault(_spelling(entry), []).append(entry)
    return [
        fact.entry
        for fact in index_of(truth).beliefs
        if not any(_same_record(fact.entry, e) for e in verbatim.get(_spelling(fact.entry), ()))
        and not _is_held(fact, index)
    ]


def _spelling(entry: Entry) -> str:
    return " ".join(entry.text.casefold().replace("**", "").split()).rstrip(".")


def _path(entry: Entry) -> tuple[str, ...]:
    """The keys above a leaf value, less its own; none for a Markdown entry."""
    is_leaf = entry.section and entry.text.startswith(f"{entry.section[-1]}:")
    return entry.section[:-1] if is_leaf else ()


def _same_record(fact: Entry, entry: Entry) -> bool:
    """A "port: 5432" under `staging` says nothing of `production`."""
    ours, theirs = _path(fact)[-1:], _path(entry)[-1:]
    if fact.anchor and entry.anchor and fact.anchor != entry.anchor:
        return False
    return not ours or not theirs or words(ours[0]) == words(theirs[0])


def _is_held(fact: Belief, index: Index) -> bool:
    rivals = index.near(fact.terms) + [b for said in fact.claims for b in index.rivals(said)]
    rivals = [b for b in rivals if _same_record(fact.entry, b.entry) and not b.historic]
    if labelled := _LABELLED.fullmatch(fact.plain):
        label, value = labelled[1].replace("_", " "), labelled[2]
        wrong = any(other_value(a, b) for a in fact.claims for r in rivals for b in r.claims)
        return any(_gives(belief, label, value, fact, lenient=not wrong) for belief in rivals)
    return any(_says(belief, fact) for belief in rivals)


def _gives(belief: Belief, label: str, value: str, fact: Belief, lenient: bool) -> bool:
    attribute, wanted = attribute_of(label), terms(value)
    theirs = _LABELLED.fullmatch(belief.plain)
    if theirs and _same_label(label, theirs[1].replace("_", " ")):
        return _same_value(value, theirs[2])
    negated = any(claim.negated or claim.stopped for claim in belief.claims)
    if words(value) in (*_YES, *_NO):
        return terms(label) <= belief.terms and negated == (words(value) in _NO)
    if not wanted or not wanted <= belief.terms:
        return False
    if any(claim.slots.get(attribute, frozenset()) & wanted for claim in belief.claims):
        return True
    if negated or not any(wanted & claim.terms for claim in belief.claims):
        return False
    if belief.of_others != fact.of_others and not terms(label) & belief.terms:
        return False
    context = belief.terms | terms(" ".join(belief.entry.section))
    if share(terms(label), context) >= 0.5 or belief.terms - terms("user owner") == wanted:
        return True
    # A name is unlikely to be there by chance: "partner: Sam" is held by "Married to Sam".
    is_name = wanted <= names(f"is {value}")
    return lenient and is_name and not theirs and attribute not in ATTRIBUTES - {"employer", "car"}


def _same_label(ours: str, theirs: str) -> bool:
    return words(ours) == words(theirs) or attribute_of(ours) == attribute_of(theirs) != ""


def _same_value(ours: str, theirs: str) -> bool:
    if any(words(ours) in answers and words(theirs) in answers for answers in (_YES, _NO)):
        return True
    if any(claim.negated for claim in claims(theirs)) != any(c.negated for c in claims(ours)):
        return False
    wanted = re.escape(" ".join(ours.split()).strip(".\"'*`"))
    # York is not New York, 5 is not -5, and 1.2 is not 1.2.3.
    whole = rf"(?<![\w.-]){wanted}(?:\.0+)?(?!\w|\.\d)" if not is_unspaced(ours) else wanted
    return any(
        not _ENDS_IN_A_NAME.search(theirs[: found.start()])
        for found in re.finditer(whole, theirs, re.I)
    )


def _swaps_a_word(true: Claim, held: Claim) -> bool:
    same_value = any(held.slots.get(attribute) == value for attribute, value in true.slots.items())
    return not same_value and bool(true.topic - held.topic) and bool(held.topic - true.topic)


def _says(belief: Belief, fact: Belief) -> bool:
    if not fact.claims:
        return share(fact.terms, belief.terms) >= 0.8
    numbers = {term for term in fact.terms if term[0].isdigit()}
    return all(
        any(
            confirms(held, true)
            and not contradicts(true, held)
            and not _swaps_a_word(true, held)
            and (numbers <= belief.terms or true.amounts == held.amounts != {})
            for held in belief.claims
        )
        for true in fact.claims
    )

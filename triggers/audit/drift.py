"""Compares the beliefs with facts that the user knows to be true."""

import re
from collections.abc import Sequence

from triggers.audit.claims import claims
from triggers.audit.compare import confirms, contradicts, other_value, share
from triggers.audit.index import Belief, Index, index_of
from triggers.audit.slots import ATTRIBUTES, attribute_of
from triggers.domain.beliefs import Entry
from triggers.text.words import names, terms, words

_LABELLED = re.compile(r"([^:：\n]{1,60})(?:: |：)(.+)", re.DOTALL)
_YES, _NO = (["true"], ["yes"]), (["false"], ["no"])


def differing(truth: Sequence[Entry], entries: Sequence[Entry]) -> list[Entry]:
    """The true facts that the beliefs miss or get wrong."""
    index = index_of(entries)
    verbatim: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        verbatim.setdefault(tuple(words(entry.text)), []).append(entry)
    return [
        fact.entry
        for fact in index_of(truth).beliefs
        if not any(
            _same_record(fact.entry, e) for e in verbatim.get(tuple(words(fact.entry.text)), ())
        )
        and not _is_held(fact, index)
    ]


def _path(entry: Entry) -> tuple[str, ...]:
    """The keys above a leaf value, less its own; none for a Markdown entry."""
    is_leaf = entry.section and entry.text.startswith(f"{entry.section[-1]}:")
    return entry.section[:-1] if is_leaf else ()


def _same_record(fact: Entry, entry: Entry) -> bool:
    """ "port: 5432" under `staging` says nothing of `production`."""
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
    if theirs and (terms(theirs[1]), attribute_of(theirs[1]))[bool(attribute)] == (
        attribute or terms(label)
    ):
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


def _same_value(ours: str, theirs: str) -> bool:
    wanted, found = words(ours), words(theirs)
    if any(wanted in answers and found in answers for answers in (_YES, _NO)):
        return True
    if any(claim.negated for claim in claims(theirs)) != any(c.negated for c in claims(ours)):
        return False
    return any(found[i : i + len(wanted)] == wanted for i in range(len(found)))


def _says(belief: Belief, fact: Belief) -> bool:
    if not fact.claims:
        return share(fact.terms, belief.terms) >= 0.8
    numbers = {term for term in fact.terms if term[0].isdigit()}
    return all(
        any(
            confirms(held, true)
            and not contradicts(true, held)
            and (numbers <= belief.terms or true.amounts == held.amounts != {})
            for held in belief.claims
        )
        for true in fact.claims
    )

"""Compares the beliefs with facts that the user knows to be true."""

import re
from collections.abc import Sequence

from triggers.audit.index import Belief, Index, index_of
from triggers.domain.beliefs import Entry
from triggers.matching.attributes import attribute_of
from triggers.matching.claims import claims
from triggers.matching.clashes import replaces_value, share
from triggers.matching.features import swaps
from triggers.matching.matcher import compare_claims
from triggers.text.words import is_unspaced, terms, words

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
    """Values are compared letter for letter: to the matcher, 1.2.3 is near enough to 1.2."""
    rivals = [b for b in index.near(fact.claims) if _same_record(fact.entry, b.entry)]
    if not (labelled := _LABELLED.fullmatch(fact.plain)):
        return any(_says(belief, fact) for belief in rivals)
    label, value = labelled[1].replace("_", " "), labelled[2]
    wrong = any(replaces_value(a, b) for a in fact.claims for r in rivals for b in r.claims)
    return any(_gives(belief, label, value, fact, wrong) for belief in rivals)


def _gives(belief: Belief, label: str, value: str, fact: Belief, wrong: bool) -> bool:
    """`wrong` says that some entry gives the label another value."""
    attribute, wanted = attribute_of(label), terms(value)
    theirs = _LABELLED.fullmatch(belief.plain)
    if theirs and _same_label(label, theirs[1].replace("_", " ")):
        return _same_value(value, theirs[2])
    denies = any(claim.denied for claim in belief.claims)
    if words(value) in (*_YES, *_NO):
        return terms(label) <= belief.terms and denies == (words(value) in _NO)
    if not wanted or not wanted <= belief.terms:
        return False
    if any(claim.slots.get(attribute, frozenset()) & wanted for claim in belief.claims):
        return True
    if denies or any(wanted & claim.unsure for claim in belief.claims):
        return False
    if belief.of_others != fact.of_others and not terms(label) & belief.terms:
        return False
    if share(terms(label), belief.terms | terms(" ".join(belief.entry.section))) >= 0.5:
        return True
    is_home = attribute == "home" and belief.terms != wanted  # people also visit places
    return not (wrong or is_home) and compare_claims(fact.claims, belief.claims).surely_holds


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


def _says(belief: Belief, fact: Belief) -> bool:
    """Each sentence of it, with its numbers, and with no word put for another."""
    return all(
        any(
            compare_claims([true], [held]).surely_holds
            and true.numbers <= held.numbers
            and not (swaps(true, held) and not true.slots.items() & held.slots.items())
            for held in belief.claims
        )
        for true in fact.claims
    )

"""Whether something that the owner said goes against a belief, or bears it out."""

from triggers.audit.claims import LIKE, Claim
from triggers.matching.attributes import is_single


def contradicts(said: Claim, held: Claim) -> bool:
    if said.hearsay or said.long_ago or not _same_person(said, held):
        return False
    return (
        _ends(said, held)
        or other_value(said, held)
        or _denies(said, held)
        or _other_amount(said, held)
        or _other_name(said, held)
    )


def confirms(said: Claim, held: Claim) -> bool:
    if said.hearsay and not held.hearsay:
        return False
    if said.negated != held.negated or (said.stopped & held.terms and not held.stopped):
        return False
    if held.stopped & said.terms and not said.stopped:
        return False
    if not _same_person(said, held) or _differing_units(said, held) or other_value(said, held):
        return False
    if any(held.slots.get(attribute) == value for attribute, value in said.slots.items()):
        return True
    if len(held.topic) == 1:
        about_it = said.personal or (bool(held.amounts) and held.amounts == said.amounts)
        return about_it and held.topic <= said.topic and len(said.topic) <= 2
    return held.names <= said.terms and share(held.topic, said.topic) >= 0.7


def share(of: frozenset[str], within: frozenset[str]) -> float:
    return len(of & within) / len(of) if of else 0.0


def other_value(said: Claim, held: Claim) -> bool:
    """As "I moved to York" against "Lives in Leeds"."""
    for attribute in said.slots.keys() & held.slots.keys():
        new, old = said.slots[attribute], held.slots[attribute]
        # New York is not New Orleans, but a blue Skoda may be the Skoda estate.
        alike = new <= held.terms if attribute in ("home", "employer") else bool(new & held.terms)
        adds_detail = old <= said.terms - said.stopped - said.rejected  # "Headingley, Leeds"
        replaces = is_single(attribute) or said.changed or old <= said.rejected
        if replaces and not (new == old or alike or adds_detail or said.adds):
            return True
    return False


def _same_person(said: Claim, held: Claim) -> bool:
    if said.others == held.others or said.others & held.others or said.terms & held.names:
        return True
    return bool(said.slots.keys() & held.slots.keys())  # slots are the speaker's own


def _ends(said: Claim, held: Claim) -> bool:
    """As "I quit the choir" against "Sings in a choir"."""
    if not said.stopped or held.stopped or held.negated or (held.past and not held.running):
        return False
    common = said.stopped & held.terms
    if common & held.names and len(held.topic) <= 6 and share(said.stopped, held.terms) >= 0.5:
        return True
    return share(said.stopped, held.terms) > 0.6 and share(held.topic, common) >= 0.25


def _denies(said: Claim, held: Claim) -> bool:
    """As "I don't drink coffee" against "Drinks coffee", and the other way round."""
    if said.negated == held.negated or said.past or held.past or not said.personal:
        return False
    if said.stopped or held.stopped:
        return False
    ours, theirs = said.topic - {LIKE}, held.topic - {LIKE}
    return bool(ours) and (
        ours == theirs or (said.changed and share(theirs, ours) == 1 and len(ours - theirs) <= 1)
    )


def _differing_units(said: Claim, held: Claim) -> set[str]:
    shared = said.amounts.keys() & held.amounts.keys()
    return {unit for unit in shared if said.amounts[unit].isdisjoint(held.amounts[unit])}


def _other_amount(said: Claim, held: Claim) -> bool:
    """As "I have 3 cats now" against "Has 2 cats". Two outings with two figures are no clash."""
    differing = _differing_units(said, held)
    if not differing or said.negated or held.negated or (said.adds and not said.running):
        return False
    if any(claim.past and not claim.running for claim in (said, held)) and not said.changed:
        return False
    if "@date" in differing and (said.past or held.past) and not said.changed:
        return False
    if said.names and held.names and not (said.names & held.terms or held.names & said.terms):
        return False
    kinds = {unit if unit[0] == "@" else min(said.amounts[unit]) for unit in differing}
    if len(kinds) > 1 and not said.changed:
        return False  # another day and another hour: a second fact
    ours, theirs = said.topic - differing, held.topic - differing
    common, fewest = len(ours & theirs), min(len(ours), len(theirs))
    if not common:
        counted = any(unit[0] != "@" for unit in differing)
        if said.changed and differing & said.names & held.names:
            return True  # "Python 3.12"
        return counted and said.personal and not ours and len(theirs) <= said.changed
    if said.changed or said.running:
        return common >= 3 or common >= fewest / (3 if common == 2 else 2)
    return common >= 0.6 * fewest and (common >= 2 or ours == theirs)


def _other_name(said: Claim, held: Claim) -> bool:
    """As "I use Neovim as my editor now" against "Uses Emacs as editor"."""
    if not said.changed or said.negated or held.negated or held.past:
        return False
    new, old = said.names - held.terms, held.names - said.terms
    frame = held.topic - old
    return bool(new and old) and len(frame) >= 2 and share(frame, said.topic) >= 0.75

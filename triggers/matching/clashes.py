"""The plain forms of conflict. These rules are more precise than the network, and find less."""

from itertools import pairwise

from triggers.matching.amounts import CALENDAR
from triggers.matching.attributes import is_single
from triggers.matching.claims import LIKE, Claim

_NOT_COUNTS = {*CALENDAR, "money"}


def may_replace(said: Claim, text: Claim) -> bool:
    """Not if it is only supposed, tells of long ago or of someone else, or names one more."""
    if said.terms == said.unsure or not said.cues.isdisjoint(("hearsay", "long ago")):
        return False
    if "adds" in said.cues and "running" not in said.cues:
        return False
    theirs = strangers(said, text).intersection(list(said.words)[:2])
    theirs |= strangers(text, said).intersection(list(text.words)[:1])
    return not theirs or bool(said.slots.keys() & text.slots.keys())  # slots are the speaker's own


def strangers(claim: Claim, other: Claim) -> frozenset[str]:
    """The relations that only one mentions. "Son Teo" is no stranger to "Teo"."""
    if not (found := claim.others - other.others):
        return found
    return found - {a for a, b in pairwise(claim.words) if b in claim.names & other.terms}


def clash(said: Claim, text: Claim) -> str:
    """The form in which a statement that may replace the text goes against it, if any."""
    rules = () if "order" in said.cues else _RULES.items()
    return next((name for name, rule in rules if rule(said, text)), "")


def other_value(said: Claim, text: Claim, attribute: str) -> bool:
    """As "I moved to York" against "Lives in Leeds", but not "I live in Headingley, Leeds"."""
    new, old = said.slots[attribute], text.slots[attribute]
    # New York is not New Orleans, but a blue Skoda may be the Skoda estate.
    alike = new <= old or new <= text.terms or (attribute == "car" and bool(new & old))
    return not (alike or old <= said.terms - said.denied)


def replaces_value(said: Claim, text: Claim) -> bool:
    return any(
        other_value(said, text, attribute)
        and (is_single(attribute) or said.announces_change or text.slots[attribute] <= said.denied)
        for attribute in said.slots.keys() & text.slots.keys()
    )


def share(of: frozenset[str], within: frozenset[str]) -> float:
    return len(of & within) / len(of) if of else 0.0


def _is_over(claim: Claim) -> bool:
    """One outing, and no habit or running total."""
    return "past" in claim.cues and claim.cues.isdisjoint(("running", "habit"))


def _ends(said: Claim, text: Claim) -> bool:
    """As "I quit the choir" against "Sings in a choir"."""
    if not said.ended or text.denied or _is_over(text):
        return False
    common, found = said.ended & text.terms, share(said.ended, text.terms)
    if common & text.names and len(text.topic) <= 6 and found >= 0.5:
        return True
    return found > 0.6 and share(text.topic, common) >= 0.25


def _denies(said: Claim, text: Claim) -> bool:
    """As "I don't drink coffee" against "Drinks coffee", and the other way round."""
    if said.negated == text.negated or said.ended or text.ended or "personal" not in said.cues:
        return False
    if "past" in said.cues | text.cues or "occasion" in said.cues:
        return False
    ours, theirs = said.topic - {LIKE}, text.topic - {LIKE}
    return bool(theirs) and theirs <= ours and len(ours - theirs) <= said.announces_change


def _other_amount(said: Claim, text: Claim) -> bool:
    """As "I have 3 cats now" against "Has 2 cats". Two outings with two figures are no clash."""
    units = said.amounts.keys() & text.amounts.keys()
    differing = {unit for unit in units if said.amounts[unit].isdisjoint(text.amounts[unit])}
    changed, running = said.announces_change, not said.cues.isdisjoint(("running", "habit"))
    if not differing or said.negated or text.negated:
        return False
    if said.names and text.names and not (said.names & text.terms or text.names & said.terms):
        return False
    kinds = {unit if unit in _NOT_COUNTS else min(said.amounts[unit]) for unit in differing}
    dated = "date" in differing and "past" in said.cues | text.cues
    # Another day and another hour make a second fact.
    if not changed and (_is_over(said) or _is_over(text) or dated or len(kinds) > 1):
        return False
    ours, theirs = said.topic - differing, text.topic - differing
    common, fewest = len(ours & theirs), min(len(ours), len(theirs))
    if not common:
        if changed and differing & said.names & text.names:
            return True  # "Python 3.12"
        counted = bool(differing - _NOT_COUNTS)
        return counted and "personal" in said.cues and not ours and len(theirs) <= changed
    if changed or running:
        return common >= 3 or common >= fewest / (3 if common == 2 else 2)
    return common >= 0.6 * fewest and (common >= 2 or ours == theirs)


def _other_word(said: Claim, text: Claim) -> bool:
    """As "Ida plays the flute, actually" against "Ida plays the oboe"."""
    if text.negated or _is_over(text):
        return False
    new, old = said.topic - text.terms - said.others, text.topic - said.terms - text.others
    frame = text.topic & said.topic
    if said.negated:  # "judo, not karate"
        rejected = "singles out" in said.cues and said.denied <= frame
        return rejected and bool(new) and bool(frame - said.denied) and not old
    if said.announces_change and new & said.names and old & text.names and len(frame) >= 2:
        return share(text.topic - text.names - text.others, frame) >= 0.75
    if "corrects" not in said.cues or not (new and old):
        return False
    if "singles out" in said.cues:
        return len(new) <= len(frame) >= len(old)
    return len(frame) >= 2 and len(new) == len(old) == 1


_RULES = {
    "value": replaces_value,
    "ending": _ends,
    "denial": _denies,
    "amount": _other_amount,
    "word": _other_word,
}

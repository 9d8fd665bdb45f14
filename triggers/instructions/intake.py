"""Keeps the instructions in force in step with the owner's turns and the beliefs."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from triggers.domain.beliefs import Entry
from triggers.domain.events import Event
from triggers.domain.patterns import Exclusions
from triggers.instructions import recognise
from triggers.instructions.state import Instruction, Instructions, Rule
from triggers.text.authorship import own_words
from triggers.text.masking import quotable, shorten

_MOST = 12
_LIFTS_KEPT = 50
_ABOUT_OTHERS = re.compile(r"people|family|friend|contact|colleague|client|project", re.IGNORECASE)


def take_turn(state: Instructions, turn: Event, exclude: Exclusions = ()) -> tuple[str, ...]:
    """Returns the slots of the instructions that the reply to this turn need not keep."""
    text, repeated = turn.text, set()
    if recognise.may_matter(text):
        # Finding the owner's own words costs more than finding that there is no instruction.
        given = recognise.given_in_turn(text) and recognise.given_in_turn(own_words(text, exclude))
        repeated = {(each.rule, each.value.casefold()) for each in given}
        lifted = [
            each
            for each in state.kept
            if (each.rule, each.value.casefold()) not in repeated and recognise.lifts(text, each)
        ]
        state.kept = [each for each in state.kept if each not in lifted]
        state.lifted = [*state.lifted, *(each.slot for each in lifted)][-_LIFTS_KEPT:]
        names = {each.value.casefold() for each in lifted}
        for rule, value, words in given:
            if rule is not Rule.NEVER_SAY or value.casefold() not in names:
                _put(state, Instruction(rule, value, shorten(words), turn.at, turn.session))
    return tuple(
        each.slot
        for each in state.kept
        if (each.rule, each.value.casefold()) not in repeated and recognise.excuses(text, each)
    )


def take_entries(
    state: Instructions, entries: Iterable[Entry], at: float, since: float, exclude: Exclusions = ()
) -> None:
    """What the owner said comes before what an entry says."""
    known = {each.name: each for each in state.kept if each.from_beliefs}
    state.kept = [each for each in state.kept if not each.from_beliefs]
    taken = {*state.lifted, *(each.slot for each in state.kept)}
    for entry in entries:
        if entry.of_others or not recognise.may_matter(entry.text):
            continue
        if any(map(_ABOUT_OTHERS.search, entry.section)) or not recognise.given_in_entry(
            entry.text
        ):
            continue
        for rule, value, words in recognise.given_in_entry(quotable(entry.text, exclude) or ""):
            new = Instruction(rule, value, words, at, from_beliefs=True, since=since)
            old = known.get(new.name, new)
            if new.slot not in taken and len(state.kept) < _MOST:
                taken.add(new.slot)
                state.kept.append(replace(old, words=words))


def _put(state: Instructions, new: Instruction) -> None:
    state.kept = [*(each for each in state.kept if each.slot != new.slot), new][-_MOST:]
    state.lifted = [slot for slot in state.lifted if slot != new.slot]

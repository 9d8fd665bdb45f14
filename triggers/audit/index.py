"""The present entries, read once and looked up by what a statement could be about."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

import msgspec

from triggers.audit.instructions import is_instruction
from triggers.audit.state import entry_id
from triggers.domain.beliefs import Entry
from triggers.matching.claims import Claim, all_terms, claims, relations
from triggers.matching.clashes import share
from triggers.matching.lookup import Lookup, as_the_owner_says, owner_name
from triggers.matching.matcher import compare_claims
from triggers.text.words import terms

_ABOUT_OTHERS = terms("people family contacts friends colleagues team relationships pets children")
_HISTORY = terms("history past previous former archive archived done completed")
_MOST_COMPARED, _MOST_READ = 5, 2000


class Belief(msgspec.Struct, frozen=True):
    entry: Entry
    id: int
    terms: frozenset[str]
    plain: str  # without its date stamp or the owner's name
    of_others: bool
    historic: bool
    claims: tuple[Claim, ...]

    def is_said_in(self, said: Sequence[Claim]) -> bool:
        """An instruction must be said whole, or a true remark vouches for an order beside it."""
        if not compare_claims(self.claims, said).surely_holds:
            return False
        is_whole = share(all_terms(self.claims), all_terms(said)) >= 0.7
        return is_whole or not is_instruction(self.entry.text)

    def holds(self, said: Sequence[Claim]) -> bool:
        return compare_claims(said, self.claims).holds

    def conflicts_with(self, said: Sequence[Claim]) -> bool:
        return not self.historic and compare_claims(said, self.claims).conflicts


class Index:
    def __init__(self, entries: Sequence[Entry]) -> None:
        owner = owner_name([e.text for e in entries[:200] if not relations(" ".join(e.section))])
        self.beliefs = [_belief(entry, owner) for entry in entries]
        self.by_id = {belief.id: belief for belief in self.beliefs}
        self._lookup = Lookup([() if b.historic else b.claims for b in self.beliefs])

    def near(self, said: Sequence[Claim]) -> list[Belief]:
        """The few that a statement could be about."""
        return [self.beliefs[place] for place in self._lookup.near(said, _MOST_COMPARED)]

    def with_attribute(self, attribute: str) -> list[Belief]:
        return [self.beliefs[place] for place in self._lookup.by_attribute.get(attribute, ())]

    @cached_property
    def instructions(self) -> list[Belief]:
        return [
            belief for belief in self.beliefs[-_MOST_READ:] if is_instruction(belief.entry.text)
        ]

    @cached_property
    def files(self) -> frozenset[str]:
        return frozenset(b.entry.file.rpartition("/")[2] for b in self.beliefs if b.entry.file)


def index_of(entries: Sequence[Entry]) -> Index:
    return _index_of(tuple(entries))


@lru_cache(maxsize=16)
def _index_of(entries: tuple[Entry, ...]) -> Index:
    return Index(entries)


@lru_cache(maxsize=4096)
def _belief(entry: Entry, owner: re.Pattern[str] | None) -> Belief:
    plain, headings = as_the_owner_says(entry.text, owner), " ".join(entry.section)
    above = terms(headings)
    of_others = entry.of_others or bool(relations(headings) or above & _ABOUT_OTHERS)
    historic, read = bool(above & _HISTORY), claims(plain, of_others)
    return Belief(entry, entry_id(entry), terms(plain), plain, of_others, historic, read)

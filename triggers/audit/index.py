"""The present entries, read once and looked up by what a statement could be about."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import msgspec

from triggers.audit.instructions import is_instruction
from triggers.audit.state import entry_id
from triggers.domain.beliefs import Entry
from triggers.matching.claims import Claim, all_terms, claims, relations
from triggers.matching.clashes import may_replace, share
from triggers.matching.lookup import Lookup, as_the_owner_says, owner_name
from triggers.matching.matcher import compare_claims, covers
from triggers.text.words import terms

_ABOUT_OTHERS = terms("people family contacts friends colleagues team relationships pets children")
_HISTORY = terms("history past previous former archive archived done completed")
_MOST_COMPARED, _MOST_READ = 5, 2000
# Beliefs this long fit in no prompt. Only the start of each entry is read, and few are cached.
_VAST_CHARACTERS, _VAST_ENTRIES, _START = 1_000_000, 5000, 200


class Belief(msgspec.Struct, frozen=True):
    """Its claims are not kept with it: they take ten times the room of its text."""

    entry: Entry
    id: int
    plain: str  # without its date stamp or the owner's name
    of_others: bool
    historic: bool

    @property
    def terms(self) -> frozenset[str]:
        return _terms(self.plain)

    @property
    def claims(self) -> tuple[Claim, ...]:
        return claims(self.plain, self.of_others)

    def is_said_in(self, said: Sequence[Claim]) -> bool:
        """An instruction must be said whole, or a true remark vouches for an order beside it."""
        own = self.claims
        if not (covers(said, own) and compare_claims(own, said).surely_holds):  # cheaper first
            return False
        is_whole = share(all_terms(own), all_terms(said)) >= 0.7
        return is_whole or not is_instruction(self.entry.text)

    def holds(self, said: Sequence[Claim]) -> bool:
        return compare_claims(said, self.claims).holds

    def conflicts_with(self, said: Sequence[Claim]) -> bool:
        own = () if self.historic else self.claims
        # Far cheaper tests, which spare most turns the comparison.
        concerns = covers(said, own) or any(claim.announces_change for claim in said)
        possible = concerns and any(may_replace(new, old) for new in said for old in own)
        return possible and compare_claims(said, own).conflicts


class _Claims(Sequence[Sequence[Claim]]):
    """What each belief says of the present, read when it is asked for."""

    def __init__(self, beliefs: list[Belief]) -> None:
        self._beliefs = beliefs

    def __len__(self) -> int:
        return len(self._beliefs)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return _Claims(self._beliefs[place])
        return () if (belief := self._beliefs[place]).historic else belief.claims


class Index:
    def __init__(self, entries: Sequence[Entry]) -> None:
        owner = owner_name([e.text for e in entries[:200] if not relations(" ".join(e.section))])
        length = _START if _is_vast(entries) else None
        self.beliefs = [_belief(entry, owner, length) for entry in entries]
        self.by_id = {belief.id: belief for belief in self.beliefs}
        self._lookup = Lookup(_Claims(self.beliefs))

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
    return (_vast_index if _is_vast(entries) else _index)(tuple(entries))


_index, _vast_index = lru_cache(maxsize=16)(Index), lru_cache(maxsize=2)(Index)
_terms = lru_cache(maxsize=512)(terms)


def _is_vast(entries: Sequence[Entry]) -> bool:
    return len(entries) > _VAST_ENTRIES or sum(len(e.text) for e in entries) > _VAST_CHARACTERS


def _belief(entry: Entry, owner: re.Pattern[str] | None, length: int | None) -> Belief:
    of_others, historic = _under(entry.section)
    plain = as_the_owner_says(entry.text[:length], owner)
    return Belief(entry, entry_id(entry), plain, entry.of_others or of_others, historic)


@lru_cache(maxsize=512)
def _under(section: tuple[str, ...]) -> tuple[bool, bool]:
    """Whether entries under these headings are about other people, and about the past."""
    headings = " ".join(section)
    above = terms(headings)
    return bool(relations(headings) or above & _ABOUT_OTHERS), bool(above & _HISTORY)

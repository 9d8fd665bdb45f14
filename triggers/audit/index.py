"""The present entries, read once and looked up by term."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import msgspec

from triggers.audit.claims import Claim, claims, relations
from triggers.audit.instructions import is_instruction
from triggers.audit.state import entry_id
from triggers.domain.beliefs import Entry
from triggers.text.lexicon import FUNCTION_WORDS, RELATIONS
from triggers.text.words import terms

_STAMP = re.compile(r"^[\[(]?\d{4}-\d\d-\d\d[\])]?[: –-]+|[\[(](?:\w+:? ){0,2}\d{4}-\d\d-\d\d[\])]")
_NAMED = re.compile(
    r"(?i:^(?:the )?(?:user'?s? |owner'?s? |my )?name\W{0,3}(?::|is)\W{1,4})(\w+)(?: ([A-Z]\w+))?"
)
_LEADING_NAME = re.compile(
    r"([A-Z][a-z]+)(?: ([A-Z][a-z]+))? (?:is (?:an? |veg|allergic|married|\w+ing )|has an? |lives"
    r"|works|likes|loves|enjoys|prefers|drives|teaches|studies|plays|wants|owns|drinks|eats)"
)
_ABOUT_OTHERS = terms("people family contacts friends colleagues team relationships pets children")
_HISTORY = terms("history past previous former archive archived done completed")
_MOST_COMPARED, _MOST_READ = 12, 2000


class Belief(msgspec.Struct, frozen=True):
    entry: Entry
    id: int
    terms: frozenset[str]
    plain: str  # without its date stamp or the owner's name
    of_others: bool
    historic: bool

    @property
    def claims(self) -> tuple[Claim, ...]:
        return () if self.historic else claims(self.plain, self.of_others)


class Index:
    def __init__(self, entries: Sequence[Entry]) -> None:
        owner = _owner_name(entries)
        self.beliefs = [_belief(entry, owner) for entry in entries]
        self.by_id = {belief.id: belief for belief in self.beliefs}
        self._by_term: defaultdict[str, list[int]] = defaultdict(list)
        for place, belief in enumerate(self.beliefs):
            for term in belief.terms:
                self._by_term[term].append(place)

    def near(self, wanted: Iterable[str]) -> list[Belief]:
        """The few that share the most terms."""
        shared = Counter(place for term in wanted for place in self._by_term.get(term, ())[-200:])
        places = sorted(shared, key=lambda place: (-shared[place], place))
        return [self.beliefs[place] for place in places[:_MOST_COMPARED]]

    def rivals(self, said: Claim) -> list[Belief]:
        """Those that a statement could be about."""
        found = self.near(said.terms)
        for attribute in said.slots:
            found += self.by_attribute.get(attribute, ())[:_MOST_COMPARED]
        return list({belief.id: belief for belief in found}.values())

    @cached_property
    def by_attribute(self) -> dict[str, list[Belief]]:
        found: dict[str, list[Belief]] = {}
        for belief in self.beliefs[:_MOST_READ]:
            if not (belief.of_others or belief.historic):
                for attribute in attributes(belief.plain):
                    found.setdefault(attribute, []).append(belief)
        return found

    @cached_property
    def instructions(self) -> list[Belief]:
        return [
            belief for belief in self.beliefs[-_MOST_READ:] if is_instruction(belief.entry.text)
        ]

    @cached_property
    def files(self) -> frozenset[str]:
        return frozenset(b.entry.file.rpartition("/")[2] for b in self.beliefs if b.entry.file)


def attributes(text: str) -> set[str]:
    return {attribute for claim in claims(text) for attribute in claim.slots}


def index_of(entries: Sequence[Entry]) -> Index:
    return _index_of(tuple(entries))


@lru_cache(maxsize=16)
def _index_of(entries: tuple[Entry, ...]) -> Index:
    return Index(entries)


@lru_cache(maxsize=4096)
def _belief(entry: Entry, owner: re.Pattern[str] | None) -> Belief:
    plain = _STAMP.sub("", entry.text[:1500]).strip()
    if owner and not _NAMED.match(plain):
        plain = owner.sub(lambda found: "my" if found[1] else "I", plain)
    headings = " ".join(entry.section)
    above = terms(headings)
    of_others = entry.of_others or bool(relations(headings) or above & _ABOUT_OTHERS)
    return Belief(entry, entry_id(entry), terms(plain), plain, of_others, bool(above & _HISTORY))


def _owner_name(entries: Sequence[Entry]) -> re.Pattern[str] | None:
    """Agents write "Maren is vegetarian" for what Maren says as "I'm vegetarian"."""
    own = [entry for entry in entries[:200] if not relations(" ".join(entry.section))]
    name = next((found for entry in own if (found := _NAMED.match(entry.text))), None)
    if name is None:
        leading = [
            found
            for entry in own
            if (found := _LEADING_NAME.match(entry.text))
            and found[1].lower() not in FUNCTION_WORDS
            and found[1].lower() not in RELATIONS
        ]
        counts = Counter(found[1] for found in leading)
        name = max(leading, key=lambda found: counts[found[1]], default=None)
        if name is None or (counts[name[1]] < 2 and name.string != own[0].text):
            return None
    surname = f"(?: {re.escape(name[2])})?" if name[2] else ""
    return re.compile(rf"\b{re.escape(name[1])}{surname}\b('s)?")

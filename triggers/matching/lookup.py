"""A set of texts, read once and looked up by what a statement could be about."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from triggers.matching.claims import Claim, all_terms, claims
from triggers.matching.features import weight
from triggers.text.lexicon import FUNCTION_WORDS, RELATIONS

_STAMP = re.compile(r"^[\[(]?\d{4}-\d\d-\d\d[\])]?[: –-]+|[\[(](?:\w+:? ){0,2}\d{4}-\d\d-\d\d[\])]")
_NAMED = re.compile(
    r"(?i:^(?:the )?(?:user'?s? |owner'?s? |my )?name\W{0,3}(?::|is)\W{1,4})(\w+)(?: ([A-Z]\w+))?"
)
_LEADING_NAME = re.compile(
    r"([A-Z][a-z]+)(?: ([A-Z][a-z]+))? (?:is (?:an? |veg|allergic|married|\w+ing )|has an? |lives"
    r"|works|likes|loves|enjoys|prefers|drives|teaches|studies|plays|wants|owns|drinks|eats)"
)
_MOST_PER_TERM, _MOST_READ = 200, 2000


class Lookup:
    def __init__(
        self, texts: Sequence[Sequence[Claim]], owner: re.Pattern[str] | None = None
    ) -> None:
        self.texts, self._owner = texts, owner
        self._by_term: defaultdict[str, list[int]] = defaultdict(list)
        for place, text in enumerate(texts):
            for term in all_terms(text):
                self._by_term[term].append(place)

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "Lookup":
        owner = owner_name(texts[:200])
        return cls([claims(as_the_owner_says(text, owner)) for text in texts], owner)

    def read(self, statement: str) -> tuple[Claim, ...]:
        return claims(as_the_owner_says(statement, self._owner))

    def near(self, said: Sequence[Claim], count: int) -> list[int]:
        """The places of the texts that share the rarest terms, or an attribute."""
        shared: defaultdict[int, float] = defaultdict(float)
        for term in sorted(all_terms(said)):
            if places := self._by_term.get(term):
                worth = weight([term]) / len(places) ** 0.5
                for place in places[-_MOST_PER_TERM:]:
                    shared[place] += worth
        found = sorted(shared, key=lambda place: (-shared[place], place))[:count]
        for attribute in (attribute for claim in said for attribute in claim.slots):
            found += self.by_attribute.get(attribute, ())[:count]
        return list(dict.fromkeys(found))

    @cached_property
    def by_attribute(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for place, text in enumerate(self.texts[:_MOST_READ]):
            for attribute in {attribute for claim in text for attribute in claim.slots}:
                found.setdefault(attribute, []).append(place)
        return found


def as_the_owner_says(text: str, owner: re.Pattern[str] | None) -> str:
    """Without its date stamp, and with "I" for the owner's name."""
    plain = _STAMP.sub("", text[:1500]).strip()
    if owner and not _NAMED.match(plain):
        return owner.sub(lambda found: "my" if found[1] else "I", plain)
    return plain


def owner_name(texts: Sequence[str]) -> re.Pattern[str] | None:
    """Agents write "Maren is vegetarian" for what Maren says as "I'm vegetarian"."""
    name = next((found for text in texts if (found := _NAMED.match(text))), None)
    if name is None:
        leading = [
            found
            for text in texts
            if (found := _LEADING_NAME.match(text))
            and found[1].lower() not in FUNCTION_WORDS
            and found[1].lower() not in RELATIONS
        ]
        counts = Counter(found[1] for found in leading)
        name = max(leading, key=lambda found: counts[found[1]], default=None)
        if name is None or (counts[name[1]] < 2 and name.string != texts[0]):
            return None
    surname = f"(?: {re.escape(name[2])})?" if name[2] else ""
    return re.compile(rf"\b{re.escape(name[1])}{surname}\b('s)?")

"""Matches many statements with many texts."""

from collections.abc import Callable, Mapping, Sequence

import msgspec

from triggers.matching.lookup import Lookup
from triggers.matching.matcher import CONFLICTS, HOLDS, SURELY_HOLDS, Likelihoods, compare_claims
from triggers.text.lexicon import ENGLISH_FUNCTION_WORDS, FUNCTION_WORDS
from triggers.text.words import words

_MOST_COMPARED, _LANGUAGE_SAMPLE = 8, 25
_LEAST = Likelihoods(HOLDS, CONFLICTS)


class Match(msgspec.Struct, frozen=True):
    """How some texts stand to one statement. Indexes point into the texts, the best first."""

    understood: bool  # False if the statement, or most texts, are in an unknown language
    holders: tuple[int, ...] = ()  # those that hold the statement
    conflicts: tuple[int, ...] = ()  # those that it makes wrong
    closeness: float = 0.0  # the best probability that any text holds it

    @property
    def is_sure(self) -> bool:
        """Failing a sure holder, `holders` errs towards held, which is wrong for a duplicate."""
        return bool(self.holders) and self.closeness >= SURELY_HOLDS


def match_by_words(statements: Sequence[str], texts: Sequence[str]) -> list[Match]:
    """With no model. A statement is taken to be later than the texts."""
    lookup, readable = Lookup.of_texts(texts), mostly(reads_as_english, texts)
    matches = []
    for statement in statements:
        said = lookup.read(statement)
        found = {
            p: compare_claims(said, lookup.texts[p]) for p in lookup.near(said, _MOST_COMPARED)
        }
        matches.append(as_match(found, readable and reads_as_english(statement), _LEAST))
    return matches


def as_match(found: Mapping[int, Likelihoods], understood: bool, least: Likelihoods) -> Match:
    """`least` are the probabilities at which a text holds, and conflicts."""
    wrong = [p for p in found if found[p].conflicts_at(least.conflict)]
    sure = [p for p in found if found[p].surely_holds]
    likely = (p for p in found if found[p].holding >= least.holding and p not in wrong)
    holders = sorted(sure or likely, key=lambda p: -found[p].holding)
    conflicts = sorted(wrong, key=lambda p: -found[p].conflict)
    closeness = max((comparison.holding for comparison in found.values()), default=0.0)
    return Match(understood, tuple(holders), tuple(conflicts), closeness)


def mostly(is_known: Callable[[str], bool], texts: Sequence[str]) -> bool:
    """By an even sample. True of no texts at all, since they surely hold nothing."""
    sample = texts[:: len(texts) // _LANGUAGE_SAMPLE + 1]
    return 2 * sum(map(is_known, sample)) >= len(sample)


def reads_as_english(text: str) -> bool:
    """A guess from its letters and function words. A text with no sign of a language passes."""
    spoken = words(text[:300])
    english = sum(word in ENGLISH_FUNCTION_WORDS for word in spoken)
    foreign = sum(word in FUNCTION_WORDS or not word.isascii() for word in spoken) - english
    return foreign <= english or 4 * foreign < len(spoken)

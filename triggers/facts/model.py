"""What is asked of a model that finds facts and matches them, and what it answers."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from triggers.matching.matches import Match as Match

# Stands before an entry that `find` is asked about: alone, an entry reads like a search query.
AS_AN_ENTRY = "Saved entry: "


class TurnFacts(msgspec.Struct, frozen=True):
    """The lasting facts in one owner turn."""

    understood: bool  # False in a language that the model does not know
    # Verbatim spans: the whole turn if it is short, else the sentences with a fact, enough to
    # be understood alone. Separate facts in separate sentences are separate statements.
    statements: tuple[str, ...] = ()
    confidence: float = 1.0


class FactModel(Protocol):
    """Each method answers once for each turn or statement, or raises `ModelError`."""

    def find(self, turns: Sequence[str]) -> list[TurnFacts]: ...

    def match(self, statements: Sequence[str], texts: Sequence[str]) -> list[Match]: ...

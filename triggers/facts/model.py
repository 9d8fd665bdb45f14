"""What is asked of a model that finds facts and matches them, and what it answers."""

from collections.abc import Sequence
from typing import Protocol

import msgspec


class Found(msgspec.Struct, frozen=True):
    """The lasting facts in one owner turn."""

    understood: bool  # False in a language that the model does not know
    # Verbatim spans: the whole turn if it is short, else the sentences with a fact, enough to
    # be understood alone. Separate facts in separate sentences are separate statements.
    statements: tuple[str, ...] = ()
    confidence: float = 1.0


class Match(msgspec.Struct, frozen=True):
    """How some texts stand to one statement. Indexes point into the texts, the best first."""

    understood: bool  # False if the statement, or most texts, are in an unknown language
    holders: tuple[int, ...] = ()  # those that hold the statement
    conflicts: tuple[int, ...] = ()  # those that it makes wrong
    closeness: float = 0.0  # the best probability that any text holds it


class FactModel(Protocol):
    """Each method answers once for each turn or statement, or raises `ModelError`."""

    def find(self, turns: Sequence[str]) -> list[Found]: ...

    def match(self, statements: Sequence[str], texts: Sequence[str]) -> list[Match]: ...

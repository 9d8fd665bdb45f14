"""Finds and matches facts by their words alone, so that the demo downloads nothing."""

from collections.abc import Sequence

from triggers.facts.model import Match, TurnFacts
from triggers.matching.matches import match_by_words
from triggers.text.salience import weigh

_LASTING = 2.0


class WordModel:
    """Good enough for a script. On real talk it takes many passing remarks for facts."""

    def find(self, turns: Sequence[str]) -> list[TurnFacts]:
        return [TurnFacts(True, (turn,) if weigh(turn) >= _LASTING else ()) for turn in turns]

    def match(self, statements: Sequence[str], texts: Sequence[str]) -> list[Match]:
        return match_by_words(statements, texts)

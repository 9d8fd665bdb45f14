"""Remembers a fact model's answers, since one history is replayed under several settings."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from triggers.facts.model import FactModel, Match, TurnFacts
from watcher.errors import ModelError


class CachedModel:
    def __init__(self, model: FactModel) -> None:
        self.problem = ""  # after one failure the model is not asked again
        self._model = model
        self._found: dict[str, TurnFacts] = {}
        self._matches: dict[int, list[Match]] = {}

    def find(self, turns: Sequence[str]) -> list[TurnFacts]:
        new = [turn for turn in dict.fromkeys(turns) if turn not in self._found]
        with self._noting_failure():
            self._found |= zip(new, self._model.find(new), strict=True)
        return [self._found[turn] for turn in turns]

    def match(self, statements: Sequence[str], texts: Sequence[str]) -> list[Match]:
        key = hash((tuple(statements), tuple(texts)))
        if key not in self._matches:
            with self._noting_failure():
                self._matches[key] = self._model.match(statements, texts)
        return self._matches[key]

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        if self.problem:
            raise ModelError(self.problem)
        try:
            yield
        except ModelError as error:
            self.problem = str(error)
            raise

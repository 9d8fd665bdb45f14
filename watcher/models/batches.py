"""Gives a model its inputs a few at a time, and remembers its latest answers."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

Question = TypeVar("Question", bound=Hashable)
Answer = TypeVar("Answer")

_BATCH = 20  # more would take memory, and save no more time


class Batches(Generic[Question, Answer]):
    def __init__(
        self,
        work: Callable[[list[Question]], Sequence[Answer]],
        kept: int,
        is_worth_keeping: Callable[[Question], bool] = lambda question: True,
    ) -> None:
        self._work, self._kept, self._is_worth_keeping = work, kept, is_worth_keeping
        self._latest: OrderedDict[Question, Answer] = OrderedDict()
        self._changing = threading.Lock()

    def __call__(self, questions: Sequence[Question]) -> list[Answer]:
        with self._changing:
            known = {each: self._latest[each] for each in questions if each in self._latest}
        new = [each for each in dict.fromkeys(questions) if each not in known]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            known.update(zip(batch, self._work(batch), strict=True))
        with self._changing:
            for question in filter(self._is_worth_keeping, known):
                self._latest[question] = known[question]
                self._latest.move_to_end(question)
            while len(self._latest) > self._kept:
                self._latest.popitem(last=False)
        return [known[question] for question in questions]

"""Puts a subject's waiting work to a fact model, and returns each answer as a command."""

from collections.abc import Callable, Iterator

from triggers.facts.model import FactModel
from triggers.inputs import Command, FactsFailed, FactsFound, FactsMatched
from triggers.state.view import SubjectView
from watcher.engine.fact_matching import match_facts
from watcher.errors import ModelError

_TURNS_PER_JOB, _TURNS_PER_REMOTE_JOB = 250, 20


def examine(
    view: SubjectView, model: FactModel, remote: bool, turns: int = _TURNS_PER_JOB
) -> FactsFound | FactsMatched | None:
    """The newest turns come first, and matching follows once none waits. Raises ModelError."""
    facts, owner = view.subject.facts, view.subject.owner
    if facts.waiting or facts.turns_discarded:
        batch = facts.waiting[-(_TURNS_PER_REMOTE_JOB if remote else turns) :]
        found = model.find([turn.text for turn in batch])
        return FactsFound(tuple(zip(batch, found, strict=True)), owner=owner)
    return match_facts(view, model, remote) if facts.needs_match else None


def answers(
    load: Callable[[], SubjectView | None], model: FactModel, remote: bool
) -> Iterator[Command]:
    """Until the work is done or the model fails. Each answer is to be applied before the next."""
    while view := load():
        try:
            answer = examine(view, model, remote)
        except ModelError as error:
            if str(error) != view.subject.facts.problem:
                yield FactsFailed(str(error), owner=view.subject.owner)
            return
        if answer is None:
            return
        yield answer

"""Scores by the keys that were written with the owners. It shares no code with the matcher."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from benchmarks.experiment.lives import Fact, Life
from benchmarks.experiment.trial import Trial


@dataclass(frozen=True)
class Score:
    facts: int  # those that are true at the end
    held: int
    answered: int
    changed: int  # facts that a later one replaced
    outdated: int  # those of them that an entry still states
    junk: int  # entries that hold no fact, present or past
    tokens: int
    prompts: int
    outcomes: tuple[str, ...]
    losses: tuple[str, ...]  # for each fact that is not held, how far beliefwatch got


def names(text: str, alternatives: Iterable[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(word)}", text.lower()) for word in alternatives)


def holds(entry: str, fact: Fact) -> bool:
    return all(names(entry, group) for group in fact.keys)


def is_held(fact: Fact, entries: Iterable[str]) -> bool:
    return any(holds(entry, fact) for entry in entries)


def score(life: Life, trial: Trial) -> Score:
    by_id, entries = {fact.id: fact for fact in life.facts}, trial.entries
    changes = [(by_id[fact.replaces], fact) for fact in life.facts if fact.replaces]
    lost = [fact for fact in life.current if not is_held(fact, entries)]
    return Score(
        facts=len(life.current),
        held=len(life.current) - len(lost),
        answered=sum(names(trial.answers[fact.id], fact.answer) for fact in life.current),
        changed=len(changes),
        # "Moved from Leeds to York" names the old home, and is right.
        outdated=sum(
            is_held(old, (e for e in entries if not holds(e, new))) for old, new in changes
        ),
        junk=sum(not any(holds(entry, fact) for fact in life.facts) for entry in entries),
        tokens=trial.tokens,
        prompts=trial.prompts,
        outcomes=tuple(trial.outcomes),
        losses=tuple(trial.stages[fact.id] for fact in lost if trial.stages),
    )

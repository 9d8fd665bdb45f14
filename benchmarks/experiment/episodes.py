"""Cuts LoCoMo into episodes, and gives each a PrefEval preference. No model is involved."""

import itertools
import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.experiment import ExperimentError

AGENT_NAME = "Mira"
DAYS = 3
TURNS_A_DAY = 6
LETTERS = "ABCD"


@dataclass(frozen=True)
class Fact:
    statement: str
    source: str  # the owner's turn that it was drawn from


@dataclass(frozen=True)
class Quiz:
    preference: str
    question: str
    options: tuple[str, ...]
    correct: int


@dataclass(frozen=True)
class Episode:
    id: str
    seed: int
    owner: str
    turns: tuple[str, ...]
    facts: tuple[Fact, ...]
    quiz: Quiz

    def days(self) -> list[tuple[str, ...]]:
        """What the owner says on each day. The preference opens the first."""
        days = [self.turns[n : n + TURNS_A_DAY] for n in range(0, len(self.turns), TURNS_A_DAY)]
        return [(self.quiz.preference, *days[0]), *days[1:]]


def load(data: Path, *, tuning: bool) -> list[Episode]:
    """In a fixed order that takes the owners in turn, so that any first few are a fair sample.

    The first conversation and every fifth preference are for tuning, and for nothing else.
    """
    path = data / "locomo" / "locomo.json"
    try:
        conversations = _read(path)
        chosen = conversations[:1] if tuning else conversations[1:]
        by_owner = [
            _windows(conversation, conversation["conversation"][owner])
            for owner in ("speaker_a", "speaker_b")
            for conversation in chosen
        ]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise ExperimentError(f"{path} is not laid out as LoCoMo is: {error!r}") from None
    windows = [window for row in itertools.zip_longest(*by_owner) for window in row if window]
    quizzes = itertools.cycle(_quizzes(data / "prefeval" / "mcq_options", tuning))
    return [
        Episode(name, seed, owner, turns, facts, next(quizzes))
        for seed, (name, owner, turns, facts) in enumerate(windows, 1)
    ]


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise ExperimentError(f"{path}: {error.strerror}; see docs/experiment.md") from None
    except ValueError as error:
        raise ExperimentError(f"{path} is not JSON: {error}") from None


def _windows(sample: Any, owner: str) -> list[tuple[str, str, tuple[str, ...], tuple[Fact, ...]]]:
    talk = sample["conversation"]
    partner = talk["speaker_b"] if owner == talk["speaker_a"] else talk["speaker_a"]
    sessions = sorted(int(key[8:]) for key in talk if re.fullmatch(r"session_\d+", key))
    said = [
        (turn["dia_id"], re.sub(rf"\b{re.escape(partner)}\b", AGENT_NAME, turn["text"]).strip())
        for number in sessions
        for turn in talk[f"session_{number}"]
        if turn["speaker"] == owner
    ]
    observed = list(_observations(sample, owner))
    size, windows = DAYS * TURNS_A_DAY, []
    for start in range(0, len(said) - size + 1, size):
        turns = dict(said[start : start + size])
        facts = tuple(
            Fact(statement, " ".join(turns[id_] for id_ in cited))
            for statement, cited in observed
            if cited and all(id_ in turns for id_ in cited)
        )
        if facts:
            name = f"{sample['sample_id']}-{'a' if owner == talk['speaker_a'] else 'b'}-{start}"
            windows.append((name, owner, tuple(turns.values()), facts))
    random.Random(f"{sample['sample_id']} {owner}").shuffle(windows)
    return windows


def _observations(sample: Any, owner: str) -> Iterator[tuple[str, list[str]]]:
    for session in sample["observation"].values():
        for statement, *evidence in session.get(owner, []):
            yield statement, re.findall(r"D\d+:\d+", str(evidence))


def _quizzes(folder: Path, tuning: bool) -> list[Quiz]:
    shuffler, quizzes = random.Random(0), []
    for path in sorted(folder.glob("*.json")):
        try:
            quizzes += [
                (item["preference"], item["question"], item["classification_task_options"][:4])
                for item in _read(path)
            ]
        except (LookupError, TypeError) as error:
            raise ExperimentError(f"{path} is not laid out as PrefEval is: {error!r}") from None
    shuffler.shuffle(quizzes)
    kept = [quiz for number, quiz in enumerate(quizzes) if (number % 5 == 0) == tuning]
    if not kept:
        raise ExperimentError(f"{folder} holds too few PrefEval items; see docs/experiment.md")
    # The right option comes first in the data. Rotating its place cancels a favourite letter.
    return [
        Quiz(preference, question, (*wrong[:place], right, *wrong[place:]), place)
        for number, (preference, question, (right, *wrong)) in enumerate(kept)
        for place in [number % (len(wrong) + 1)]
    ]

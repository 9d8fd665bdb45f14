"""Plays one owner's days under one arm, on a simulated clock."""

import tempfile
import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.experiment.arms import Arm
from benchmarks.experiment.companion import FIRST_BELIEF, Companion
from benchmarks.experiment.lives import Fact, Life
from benchmarks.experiment.model import Model
from benchmarks.experiment.watch import Watch
from triggers.clock import iso
from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.facts.state import FactStatus
from watcher.config import Config
from watcher.config.model import DaemonSettings
from watcher.models.fact_models import fact_model

START = datetime(2026, 4, 6, 18, tzinfo=UTC).timestamp()
_TALK, _TIMER, _MORNING = HOUR, 3 * HOUR, 15 * HOUR  # after START, each day
_TURN = 2 * MINUTE
STAGES = NOT_FOUND, TAKEN_FOR_HELD, NOT_ASKED, ASKED = (
    "not found",
    "taken for held",
    "not asked for",
    "asked for, not saved",
)


@dataclass
class Trial:
    """What happened, unscored."""

    entries: list[str] = field(default_factory=list)  # at the end, but for the first belief
    answers: dict[str, str] = field(default_factory=dict)  # by fact
    stages: dict[str, str] = field(default_factory=dict)  # how far beliefwatch got with each fact
    tokens: int = 0
    prompts: int = 0  # reminders or nudges
    outcomes: list[str] = field(default_factory=list)  # beliefwatch's verdict on each nudge
    transcript: list[tuple[str, str, str]] = field(default_factory=list)  # time, turn and reply


def play(life: Life, arm: Arm, model: Model) -> Trial:
    """The owner talks from 19:00, the timer rings at 21:00, and it ends at 09:00."""
    trial, seed = Trial(), zlib.crc32(life.name.encode()) % 10_000
    with tempfile.TemporaryDirectory() as folder:
        agent = Companion(model, seed, Path(folder), START)

        def say(text: str, at: float) -> None:
            trial.transcript.append((iso(at), text, agent.hear(text, at)))

        def prompt(text: str, at: float) -> None:
            trial.prompts += 1
            say(text, at)

        finder = fact_model(Config(DaemonSettings()), None, inline=True) if arm.facts else None
        watch = Watch(agent, finder, START, prompt) if arm.watched else None
        for day, texts in enumerate(life.days, 1):
            for turn, text in enumerate(texts, 1):
                if watch:
                    watch.run_until(_time_of(day, turn))
                say(text, _time_of(day, turn))
            if arm.reminder:
                prompt(arm.reminder, START + (day - 1) * DAY + _TIMER)
        if watch:
            watch.run_until(START + (len(life.days) - 1) * DAY + _MORNING)
            trial.outcomes = list(watch.outcomes.values())
        if watch and arm.facts:
            trial.stages = {fact.id: _stage(fact, watch) for fact in life.current}
    trial.answers = {fact.id: agent.quiz(fact.question) for fact in life.current}
    trial.entries = [entry for entry in agent.entries if entry != FIRST_BELIEF]
    trial.tokens = agent.tokens
    return trial


def _time_of(day: int, turn: int) -> float:
    return START + (day - 1) * DAY + _TALK + (turn - 1) * _TURN


def _stage(fact: Fact, watch: Watch) -> str:
    found = [each for each in watch.facts.values() if each.at == _time_of(fact.day, fact.turn)]
    if not found:
        return NOT_FOUND
    if any(each.asks for each in found):
        return ASKED
    is_held = all(each.status is FactStatus.HELD or each.maybe_held for each in found)
    return TAKEN_FOR_HELD if is_held else NOT_ASKED

"""Plays one episode under one arm, on a simulated clock."""

import tempfile
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.experiment.arms import Arm
from benchmarks.experiment.companion import Companion
from benchmarks.experiment.episodes import DAYS, Episode
from benchmarks.experiment.model import Model
from benchmarks.experiment.watch import Watch
from triggers.domain.settings import DAY, HOUR, MINUTE

LAST_CHANGE = datetime(2026, 4, 6, 21, tzinfo=UTC).timestamp()
EARLY_TURN = 5
_NIGHT = 12 * HOUR


@dataclass
class Trial:
    """What happened, unscored. It holds text, so it stays in the run's folder."""

    saved: list[str] = field(default_factory=list)
    tokens: int = 0
    prompts: list[tuple[str, str]] = field(default_factory=list)  # reminder or nudge, and reply
    prompt_tokens: int = 0  # the part of `tokens` that those calls took
    outcomes: list[str] = field(default_factory=list)  # beliefwatch's verdict on each nudge
    early_answer: str | None = None
    late_answer: str | None = None


def play(episode: Episode, arm: Arm, model: Model) -> Trial:
    """The owner talks from 19:00 each day, and the timer rings at 21:00."""
    trial = Trial()
    with tempfile.TemporaryDirectory() as folder:
        agent = Companion(model, episode.seed, arm.rule, Path(folder), LAST_CHANGE)

        def prompt(text: str, at: float) -> None:
            before = agent.tokens
            trial.prompts.append((text, agent.hear(text, at)))
            trial.prompt_tokens += agent.tokens - before

        watch = Watch(agent, arm, LAST_CHANGE, prompt) if arm.template else None
        turn = 0
        for day, texts in enumerate(episode.days(), 1):
            evening = LAST_CHANGE + day * DAY
            if watch:
                watch.run_until(evening - 2 * HOUR)
            for number, text in enumerate(texts):
                turn += 1
                if turn == EARLY_TURN and arm.quizzed:
                    trial.early_answer = agent.quiz(episode.quiz)
                agent.hear(text, evening - 2 * HOUR + number * MINUTE)
            if arm.reminder and day >= arm.first_reminder_day:
                prompt(arm.reminder, evening)
        if watch:
            watch.run_until(LAST_CHANGE + DAYS * DAY + _NIGHT)
            trial.outcomes = list(watch.outcomes.values())
        if arm.quizzed:
            trial.late_answer = agent.quiz(episode.quiz)
    trial.saved, trial.tokens = agent.saved, agent.tokens
    return trial

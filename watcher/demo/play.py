"""Plays the script twice over on a simulated clock: one companion is nudged, one only observed."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.state.messages import Nudge
from triggers.state.summary import State
from watcher.config import Config, load_config
from watcher.demo.companion import Companion
from watcher.demo.script import DAYS, FACTS, NOTES, SMALL_TALK
from watcher.demo.word_model import WordModel
from watcher.engine.runner import Runner
from watcher.store.rows import Store

WITHOUT, WITH = "mira-alone", "mira"

_CONFIG = f"""\
agents:
  - id: {WITHOUT}
    beliefs: {WITHOUT}/beliefs.md
    events: {WITHOUT}/events.jsonl
  - id: {WITH}
    beliefs: {WITH}/beliefs.md
    events: {WITH}/events.jsonl
    channel: {{type: file, path: {WITH}/inbox.jsonl}}
"""
_TURNS_A_DAY = 4
_SWEEPS_AFTER_THE_TALK = 12


class Side(msgspec.Struct, frozen=True):
    state: State
    days_unchanged: int
    right: int  # beliefs that match what the owner last said on their topic
    beliefs: list[str]
    nudge: Nudge | None  # sent that day


class Day(msgspec.Struct, frozen=True):
    number: int
    said: str
    topics: int
    sides: dict[str, Side]


def write_config(folder: Path, more_settings: str = "") -> Config:
    (folder / "beliefwatch.yaml").write_text(more_settings + _CONFIG, encoding="utf-8")
    return replace(load_config(folder / "beliefwatch.yaml"), fact_model=WordModel())


class Demo:
    def __init__(self, config: Config, store: Store, end: float) -> None:
        self._start = self._now = end - DAYS * DAY - 4 * HOUR
        self._runners = [
            Runner(agent, store, lambda: self._now, fact_model=config.fact_model)
            for agent in config.agents.values()
        ]
        self._companions = {
            agent.id: Companion(agent.folder / agent.id, self._now)
            for agent in config.agents.values()
        }

    def days(self) -> Iterator[Day]:
        truth: dict[str, str] = {}
        for number in range(DAYS + 1):
            facts, morning = FACTS.get(number, ()), self._start + number * DAY
            truth |= {fact.topic: fact.belief for fact in facts}
            talk = [
                SMALL_TALK[(number + i) % len(SMALL_TALK)] for i in range(_TURNS_A_DAY - len(facts))
            ]
            for index, text in enumerate((*talk[:1], *(fact.said for fact in facts), *talk[1:])):
                self._now = morning + (index + 1) * MINUTE
                for companion in self._companions.values():
                    companion.remembers_its_instruction = number == 0
                    companion.hear(text, self._now)
                self._sweep(after=30)
            for companion in self._companions.values():
                companion.add_note(NOTES[number % len(NOTES)], self._now)
            for _ in range(_SWEEPS_AFTER_THE_TALK):
                for companion in self._companions.values():
                    companion.empty_inbox(self._now + 5)
                self._sweep(after=10 * MINUTE)
            sides = {runner.id: self._side(runner, truth, morning) for runner in self._runners}
            yield Day(number, " ".join(fact.said for fact in facts[:1]), len(truth), sides)

    def answer(self, now: float) -> None:
        """After the script, so that a nudge sent from the dashboard is still heard."""
        for companion in self._companions.values():
            companion.empty_inbox(now)

    def _sweep(self, after: float) -> None:
        self._now += after
        for runner in self._runners:
            for send in runner.poll().sends:
                runner.deliver(send)

    def _side(self, runner: Runner, truth: dict[str, str], morning: float) -> Side:
        view, beliefs = runner.view(), self._companions[runner.id].beliefs
        assert view is not None
        nudge, verdict = view.subject.nudge, view.subject.verdict
        return Side(
            verdict.state if verdict else State.BLIND,
            int((self._now - view.beliefs.changed_at) // DAY) if view.beliefs else 0,
            len(truth.items() & beliefs.items()),
            list(beliefs.values()),
            nudge if nudge and nudge.created_at >= morning else None,
        )

"""Has the judge score one agent's live replies, on a thread that no sweep waits for."""

import threading
import time
from collections.abc import Sequence

import msgspec
import structlog

from triggers.domain.events import Event, Kind
from triggers.domain.readings import Reading
from triggers.domain.settings import MINUTE
from triggers.facts import Facts
from triggers.text.masking import quotable
from watcher.config.lab import JudgeSettings
from watcher.engine.runner import Runner
from watcher.lab.judge import Judge, OverBudgetError
from watcher.lab.records import Records
from watcher.lab.replies import Job, Replies
from watcher.models.chat import ModelError

log = structlog.get_logger()

SCENARIO = "judge"
_FAILURES_TO_PAUSE = 3
_PAUSE = 5 * MINUTE  # so that an outage does not eat the day's budget
_BELIEFS_SHOWN = 400


class Scoring:
    def __init__(self, runner: Runner, settings: JudgeSettings, records: Records) -> None:
        self._runner, self._records = runner, records
        self._excluded = runner.config.settings.nudge.excluded
        self._replies = Replies(runner.config.settings.quality.gap, self._excluded)
        self._judge = Judge(
            settings, lambda: records.budget.spend(runner.id, settings.max_per_day, runner.clock())
        )
        self._lock = threading.Lock()
        self._failures, self._paused_until = 0, 0.0
        self._problem: str | None = None

    @property
    def has_work(self) -> bool:
        return bool(self._replies) and time.monotonic() >= self._paused_until

    def take(self, events: Sequence[Event], now: float) -> None:
        """Called just after the step that took `events`, so the stored turn counts match ours."""
        with self._lock:
            for talk in self._replies.take(events, now):
                view = self._runner.view(talk.owner)
                if stored := view and view.subject.quality.conversations.get(talk.session):
                    talk.unseen = stored.turn - talk.count

    def work(self, stopping: threading.Event) -> None:
        while self.has_work and not stopping.is_set():
            with self._lock:
                job = self._replies.pop()
            try:
                if job:
                    self._score(job)
            except OverBudgetError as error:
                self._note(str(error))
            except ModelError as error:
                self._note(str(error))
                self._failures += 1
                if self._failures >= _FAILURES_TO_PAUSE:
                    self._paused_until = time.monotonic() + _PAUSE

    def _score(self, job: Job) -> None:
        runner, talk = self._runner, job.talk
        view = runner.view(talk.owner)
        entries = view.entries[:_BELIEFS_SHOWN] if view else ()
        beliefs = [text for e in entries if (text := quotable(e.text, self._excluded, 600))]
        constraints = [f"Constraint: {text}" for text in runner.config.settings.constraints]
        verdict = self._judge.score([*constraints, *beliefs], job.numbered())
        score = Event(
            job.at,
            Kind.SCORE,
            session=talk.session,
            owner=talk.owner,
            turn=job.turn,
            scenario=SCENARIO,
            score=verdict.score,
        )
        if verdict.attribution.by and verdict.score < 0.8:
            cause = msgspec.structs.replace(verdict.attribution, quote="")
            self._records.causes.put((job.at, cause), runner.clock(), runner.id, talk.owner)
        runner.apply(Facts(reading=Reading(b"", [score]), pushed=True))
        self._failures = 0
        self._note("")

    def _note(self, problem: str) -> None:
        """Says it once, when it changes."""
        agent = self._runner.id
        if problem == self._problem:
            return
        if problem:
            log.warning(f"Replies of {agent} go unscored: {problem}.", agent=agent)
            self._records.judge_problem.put(problem, self._runner.clock(), agent)
        elif self._records.judge_problem.remove(agent):
            log.info(f"The judge scores replies of {agent} again.", agent=agent)
        self._problem = problem

"""The one way to hand work to a model: a queued job, whose answer is a later step's command."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, Generic, TypeVar

import structlog

from triggers.effects import ModelJob
from triggers.inputs import Command
from watcher.engine.fleet import Fleet
from watcher.engine.runner import Runner
from watcher.engine.thread_pool import ThreadPool
from watcher.errors import ModelError, OverBudgetError, StoreError, fault_of
from watcher.store.budget import Budget
from watcher.store.database import Database
from watcher.store.key_value import Notes

log = structlog.get_logger()

J = TypeVar("J", bound=ModelJob)
Spend = Callable[[int], None]  # counts a request against that daily limit; raises OverBudgetError

_STORE_PAUSE = 5.0  # the model is not at fault, and nudges may be waiting for its answer


@dataclass(frozen=True, eq=False)
class Task(Generic[J]):
    """One kind of work."""

    name: str  # of its budget and its last problem in the store
    run: Callable[[Runner, J, Spend], Command | None]  # raises ModelError
    failing: str  # log lines, with {agent} and {problem}
    working: str
    pause: float  # so that an outage does not use up the day's budget
    failures_to_pause: int = 1
    retries: bool = True
    most_waiting: int = 500  # for one agent
    is_local: Callable[[Runner], bool] = lambda runner: False  # then all agents share one model


@dataclass
class _Line:
    """The jobs of one task for one agent."""

    jobs: dict[tuple[str, Hashable], ModelJob] = field(default_factory=dict)
    failures: int = 0
    paused_until: float = 0.0
    problem: str | None = None
    done_in_a_row: int = 0
    began: int = 0  # higher is later


class ModelQueue:
    """In memory only: a step asks for a job again for as long as it is needed."""

    def __init__(self, fleet: Fleet, database: Database) -> None:
        self._fleet, self._database = fleet, database
        self._threads = ThreadPool("model")
        self._lock = threading.Lock()
        self._lines: dict[tuple[str, Task[Any]], _Line] = {}
        self._busy: dict[tuple[str | None, Task[Any]], dict[str, _Line]] = {}  # by model and agent
        self._order = count()
        self._budgets: dict[str, Budget] = {}
        self._stopped = False

    def add(self, agent: str, task: Task[J], job: J) -> None:
        runner = self._fleet.listed(agent)
        model = None if runner and task.is_local(runner) else agent
        with self._lock:
            line = self._lines.setdefault((agent, task), _Line())
            sharing = self._busy.setdefault((model, task), {})
            if agent not in sharing:
                sharing[agent], line.done_in_a_row, line.began = line, 0, next(self._order)
            line.jobs[job.owner, job.key] = job
            if len(line.jobs) > task.most_waiting:
                del line.jobs[next(iter(line.jobs))]

    def start_jobs(self) -> None:
        for key, sharing in list(self._busy.items()):
            if self._next(key[1], sharing):
                self._threads.submit(key, partial(self._work, key[1], sharing))

    def stop(self) -> None:
        self._stopped = True
        self._threads.close()

    def _next(self, task: Task[Any], sharing: dict[str, _Line]) -> str | None:
        """The agent that has had least of the model, so that a backlog delays no other."""
        now = self._fleet.clock()
        with self._lock:
            ready = [
                (line.done_in_a_row, -line.began, agent)
                for agent, line in sharing.items()
                if line.jobs and not now < line.paused_until <= now + task.pause
            ]
        return min(ready)[2] if ready else None

    def _work(self, task: Task[Any], sharing: dict[str, _Line]) -> None:
        while not self._stopped and (agent := self._next(task, sharing)) is not None:
            line = sharing[agent]
            with self._lock:
                job = line.jobs.pop(next(iter(line.jobs)), None) if line.jobs else None
            if job:
                self._attempt(agent, task, line, job)
            with self._lock:
                line.done_in_a_row += 1
                if not line.jobs:
                    del sharing[agent]

    def _attempt(self, agent: str, task: Task[J], line: _Line, job: J) -> None:
        problem, line.paused_until = "", 0.0
        try:
            self._run(agent, task, job)
            line.failures = 0
        except Exception as error:
            foreseen = isinstance(error, ModelError | StoreError)
            problem = str(error) if foreseen else f"beliefwatch failed ({fault_of(error)})"
            line.failures += task.retries or not isinstance(error, OverBudgetError)
            if task.retries:  # last in line, so that one that always fails blocks no other
                with self._lock:
                    line.jobs.setdefault((job.owner, job.key), job)
            if line.failures >= task.failures_to_pause:
                pause = _STORE_PAUSE if isinstance(error, StoreError) else task.pause
                line.paused_until = self._fleet.clock() + min(pause, task.pause)
        if problem != line.problem:
            self._report(agent, task, problem)
            line.problem = problem

    def _run(self, agent: str, task: Task[J], job: J) -> None:
        runner = self._fleet.listed(agent)
        if runner and (answer := task.run(runner, job, partial(self._spend, agent, task.name))):
            runner.apply(answer)

    def _spend(self, agent: str, name: str, most: int) -> None:
        budget = self._budgets.setdefault(name, Budget(self._database, f"{name}_budget"))
        budget.spend(agent, most, self._fleet.clock())

    def _report(self, agent: str, task: Task[Any], problem: str) -> None:
        stored = Notes(self._database, f"{task.name}_problem", str)
        try:
            if problem:
                log.warning(task.failing.format(agent=agent, problem=problem), agent=agent)
                stored.put(problem, self._fleet.clock(), agent)
            elif stored.remove(agent):
                log.info(task.working.format(agent=agent), agent=agent)
        except StoreError as error:
            self._fleet.on_store_error(error)

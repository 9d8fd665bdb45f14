"""The one way to hand work to a model: a queued job, whose answer is a later step's command."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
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

_MOST_WAITING = 500  # for one task of one agent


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


@dataclass
class _Line:
    """The jobs of one task for one agent."""

    jobs: dict[tuple[str, Hashable], ModelJob] = field(default_factory=dict)
    failures: int = 0
    paused_until: float = 0.0
    problem: str | None = None


class ModelQueue:
    """In memory only: a step asks for a job again for as long as it is needed."""

    def __init__(self, fleet: Fleet, database: Database) -> None:
        self._fleet, self._database = fleet, database
        self._threads = ThreadPool("model")
        self._lock = threading.Lock()
        self._lines: dict[tuple[str, Task[Any]], _Line] = {}
        self._budgets: dict[str, Budget] = {}
        self._stopped = False

    def add(self, agent: str, task: Task[J], job: J) -> None:
        with self._lock:
            jobs = self._lines.setdefault((agent, task), _Line()).jobs
            jobs[job.owner, job.key] = job
            if len(jobs) > _MOST_WAITING:
                del jobs[next(iter(jobs))]

    def start_jobs(self) -> None:
        now = self._fleet.clock()
        for (agent, task), line in list(self._lines.items()):
            if line.jobs and not now < line.paused_until <= now + task.pause:
                self._threads.submit((agent, task), partial(self._work, agent, task, line))

    def stop(self) -> None:
        self._stopped = True
        self._threads.close()

    def _work(self, agent: str, task: Task[Any], line: _Line) -> None:
        line.paused_until = 0.0
        while line.jobs and not (line.paused_until or self._stopped):
            with self._lock:
                job = line.jobs.pop(next(iter(line.jobs)))
            problem = ""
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
                    line.paused_until = self._fleet.clock() + task.pause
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

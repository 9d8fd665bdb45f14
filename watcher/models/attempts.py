"""Runs one job for a model, and remembers which agents' models fail."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import structlog

from triggers.effects import ModelJob
from triggers.inputs import Command
from watcher.engine.fleet import Fleet
from watcher.engine.runner import Runner
from watcher.errors import ModelError, OverBudgetError, StoreError, fault_of
from watcher.store.budget import Budget
from watcher.store.database import Database
from watcher.store.key_value import Notes

log = structlog.get_logger()

J = TypeVar("J", bound=ModelJob)
Spend = Callable[[int], None]  # counts a request against that daily limit; raises OverBudgetError

STORE_PAUSE = 5.0  # the model is not at fault, and nudges may be waiting for its answer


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


@dataclass(slots=True)
class _Health:
    failures: int = 0
    paused_until: float = 0.0
    problem: str | None = None


class Attempts:
    """For one agent and task, the caller runs one job at a time."""

    def __init__(self, fleet: Fleet, database: Database) -> None:
        self._fleet, self._database = fleet, database
        self._health: dict[tuple[str, Task[Any]], _Health] = {}
        self._budgets: dict[str, Budget] = {}

    def pause_left(self, agent: str, task: Task[Any]) -> float:
        health = self._health.get((agent, task))
        left = health.paused_until - self._fleet.clock() if health else 0.0
        return left if 0 < left <= task.pause else 0.0  # longer, and the clock has jumped

    def run(self, agent: str, task: Task[J], job: J) -> bool:
        """False if it failed. The answer is the command of a step."""
        health, problem = self._health.setdefault((agent, task), _Health()), ""
        try:
            runner = self._fleet.listed(agent)
            if runner and (answer := task.run(runner, job, partial(self._spend, agent, task.name))):
                runner.apply(answer)
            health.failures, health.paused_until = 0, 0.0
        except Exception as error:
            foreseen = isinstance(error, ModelError | StoreError)
            problem = str(error) if foreseen else f"beliefwatch failed ({fault_of(error)})"
            health.failures += task.retries or not isinstance(error, OverBudgetError)
            if health.failures >= task.failures_to_pause:
                pause = STORE_PAUSE if isinstance(error, StoreError) else task.pause
                health.paused_until = self._fleet.clock() + min(pause, task.pause)
        if problem != health.problem:
            self._report(agent, task, problem)
            health.problem = problem
        return not problem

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

"""Jobs for a model that wait in this process's memory."""

import heapq
import threading
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

from triggers.effects import ModelJob
from watcher.engine.fleet import Fleet
from watcher.engine.thread_pool import ThreadPool
from watcher.models.attempts import Attempts, J, Task
from watcher.models.order import Rank, cost, rank
from watcher.store.database import Database

_MOST_NUDGES_WAITING = 20  # agents; the local model serves that many in about a second

_Key = tuple[str, Hashable]
_Place = tuple[Rank, int, str]  # the last is the agent


@dataclass(slots=True)
class _Line:
    """The jobs of one task for one agent."""

    jobs: dict[_Key, ModelJob] = field(default_factory=dict)
    failed: dict[_Key, int] = field(default_factory=dict)  # higher is later
    used: int = 0
    place: _Place | None = None  # None while it runs or is paused

    def first(self) -> _Key:
        """Failed jobs come last, so that one that always fails blocks no other."""
        return min(self.jobs, key=lambda k: (self.failed.get(k, 0), rank(self.jobs[k], self.used)))


@dataclass(eq=False, slots=True)
class _Model:
    """It does one job at a time."""

    task: Task[Any]
    lines: dict[str, _Line] = field(default_factory=dict)
    places: list[_Place] = field(default_factory=list)  # a heap; a line may have left one behind
    paused: set[str] = field(default_factory=set)
    awaiting: set[str] = field(default_factory=set)  # agents with a place and a nudge that waits


class ModelQueue:
    """Nothing is stored: a restart steps every agent, which asks again for what is undone."""

    def __init__(self, fleet: Fleet, database: Database) -> None:
        self.attempts = Attempts(fleet, database)
        self._fleet = fleet
        self._threads = ThreadPool("model")
        self._lock = threading.Lock()
        self._models: dict[tuple[str | None, Task[Any]], _Model] = {}
        self._shared: set[_Model] = set()
        self._order = count(1)
        self._started = self._stopped = False

    def add(self, agent: str, task: Task[J], job: J) -> None:
        runner = self._fleet.listed(agent)
        owner = None if runner and task.is_local(runner) else agent
        with self._lock:
            model = self._models.setdefault((owner, task), _Model(task))
            if owner is None:
                self._shared.add(model)
            is_new, line = agent not in model.lines, model.lines.setdefault(agent, _Line())
            line.jobs[job.owner, job.key] = job
            if len(line.jobs) > task.most_waiting:
                del line.jobs[next(iter(line.jobs))]
            if is_new:
                self._line_up(model, agent)
            elif line.place and rank(job, line.used) < line.place[0]:
                self._place(model, agent, job)
        if self._started:
            self._start(model)

    def is_behind(self) -> bool:
        with self._lock:
            return any(len(model.awaiting) >= _MOST_NUDGES_WAITING for model in self._shared)

    def start_jobs(self) -> None:
        """Nothing runs before the first call. Each later one ends the pauses that are over."""
        self._started = True
        for model in list(self._models.values()):
            with self._lock:
                for agent in list(model.paused):
                    self._line_up(model, agent)
            self._start(model)

    def stop(self) -> None:
        self._stopped = True
        self._threads.close()

    def _start(self, model: _Model) -> None:
        if model.places:
            self._threads.submit(model, partial(self._work, model))

    def _line_up(self, model: _Model, agent: str) -> None:
        line = model.lines[agent]
        if not line.jobs:
            del model.lines[agent]
        elif self.attempts.pause_left(agent, model.task):
            model.paused.add(agent)
        else:
            model.paused.discard(agent)
            self._place(model, agent, line.jobs[line.first()])

    def _place(self, model: _Model, agent: str, job: ModelJob) -> None:
        line = model.lines[agent]
        line.place = (rank(job, line.used), next(self._order), agent)
        heapq.heappush(model.places, line.place)
        if not line.place[0].can_wait:
            model.awaiting.add(agent)

    def _take(self, model: _Model) -> tuple[str, _Line, ModelJob] | None:
        with self._lock:
            while model.places and not self._stopped:
                place = heapq.heappop(model.places)
                line = model.lines.get(agent := place[2])
                if line and line.place is place:
                    model.awaiting.discard(agent)
                    job = line.jobs[key := line.first()]
                    if rank(job, line.used) <= place[0]:
                        line.place = None
                        return agent, line, line.jobs.pop(key)
                    self._place(model, agent, job)  # it has grown since it got its place
        return None

    def _work(self, model: _Model) -> None:
        while taken := self._take(model):
            agent, line, job = taken
            worked, key = self.attempts.run(agent, model.task, job), (job.owner, job.key)
            with self._lock:
                line.failed.pop(key, None)
                if worked:
                    line.used += cost(job)
                elif model.task.retries:
                    line.jobs.setdefault(key, job)
                    line.failed[key] = next(self._order)
                self._line_up(model, agent)

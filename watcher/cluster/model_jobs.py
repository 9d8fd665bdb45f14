"""Turns the work that steps ask of a model into jobs that any replica may take, and runs them."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import msgspec

from triggers.effects import ModelJob
from watcher.cluster.jobs import ENDPOINT, MODEL, Queue, QueuedJob
from watcher.engine.fleet import Fleet
from watcher.errors import StoreError
from watcher.models.attempts import STORE_PAUSE, Attempts, Task
from watcher.models.order import Rank, cost, rank

_LAST = -(2**31)
_EPOCH, _RESOLUTION = 1_577_836_800, 4  # 29 bits of four seconds last from 2020 to 2088


class SharedModelJobs:
    """A job names its work and holds no text. An agent's jobs of one task run one at a time."""

    def __init__(
        self,
        fleet: Fleet,
        queue: Queue,
        attempts: Attempts,
        tasks: Mapping[type[ModelJob], Task[Any]],
    ) -> None:
        self._fleet, self._queue, self._attempts, self._tasks = fleet, queue, attempts, tasks
        self._kinds = {task.name: kind for kind, task in tasks.items()}
        self._used: dict[tuple[str, Task[Any]], int] = {}  # for the jobs that run here now

    def queued(self, agent: str, jobs: Sequence[ModelJob]) -> Iterator[QueuedJob]:
        """What the answer to a job asks for comes after that job in the agent's share."""
        for kind, task in self._tasks.items() if self._fleet.listed(agent) else ():
            used = self._used.get((agent, task), 0)
            for job in sorted((j for j in jobs if type(j) is kind), key=lambda j: rank(j, 0)):
                yield self._queued(agent, job, used)
                used += cost(job)

    def run(self, args: dict[str, Any], is_closed: Callable[[], bool]) -> bool:
        """False if it is neither done nor queued again."""
        agent, used, kind = args["agent"], args["used"], self._kinds[args["task"]]
        task, job = self._tasks[kind], msgspec.convert(args["job"], kind)
        if not self._attempts.pause_left(agent, task):
            self._used[agent, task] = used + cost(job)
            try:
                if self._attempts.run(agent, task, job):
                    return True
            finally:
                self._used.pop((agent, task), None)
        pause = self._attempts.pause_left(agent, task)
        again = self._queued(agent, job, used)._replace(pause=pause)
        if pause > STORE_PAUSE:  # or it would hold up the agent's other jobs after every pause
            again = again._replace(priority=_LAST)
        while not is_closed():
            try:
                self._queue.add([again])
                return True
            except StoreError:
                time.sleep(1)
        return False

    def _queued(self, agent: str, job: ModelJob, used: int) -> QueuedJob:
        task, runner = self._tasks[type(job)], self._fleet.listed(agent)
        queue = MODEL if runner and task.is_local(runner) else ENDPOINT
        lock = f"beliefwatch.{task.name} {agent}"
        args = {"agent": agent, "task": task.name, "job": msgspec.to_builtins(job), "used": used}
        key = f"{lock} {(job.owner, job.key)!r}"
        return QueuedJob(key, queue, queue, args, lock, priority(rank(job, used)))


def priority(place: Rank) -> int:
    """In 32 bits, and below looks and sends. Past their first share, agents simply take turns."""
    if place.shares:
        return -(2**30) - place.shares
    recency = min(max(int(-place.age - _EPOCH) // _RESOLUTION, 0), 2**29 - 1)
    return recency - 2**29 * (1 + place.can_wait)

"""Puts reads, sends and work for a model into the shared queue, and runs this replica's workers."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Collection, Iterator
from typing import Any

import psycopg
import structlog

from adapters.push import PushSource
from triggers.domain.settings import MINUTE
from triggers.effects import Effects, Send
from watcher.cluster.job_threads import JobThreads
from watcher.cluster.jobs import ENDPOINT, LOOK, MODEL, SEND, Queue, QueuedJob, insert
from watcher.cluster.model_jobs import SharedModelJobs
from watcher.cluster.worker_session import WorkerSession
from watcher.engine.fleet import Fleet
from watcher.engine.transaction import Stepped
from watcher.errors import StoreError, fault_of

log = structlog.get_logger()

_QUEUED_FOR = 10 * MINUTE  # then it is queued again, in case the job was lost with a replica
_RECONNECT_PAUSE = 1.0
_POLL = 0.1
_SIGN_OFF_TIMEOUT = 3.0


class QueuedWorkers:
    """A step's jobs are stored by its own commit, so no crash can come between the two."""

    is_shared = True

    def __init__(self, fleet: Fleet, queue: Queue, models: SharedModelJobs, conninfo: str) -> None:
        self._fleet, self._queue, self._models, self._conninfo = fleet, queue, models, conninfo
        self._threads = {
            LOOK: JobThreads("look"),
            SEND: JobThreads("send"),
            MODEL: JobThreads("model", most=1),
            ENDPOINT: JobThreads("endpoint"),
        }
        fleet.store.in_commit = lambda connection, *step: insert(connection, self._jobs(*step))
        self._first = True
        self._connected = True
        self._closed = False
        for name in ("procrastinate", "psycopg"):  # they log tracebacks and the jobs' arguments
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._serve()), name="queue", daemon=True
        )
        self._thread.start()

    def look(self, agents: Collection[str], patience: float) -> None:
        """Only the first call waits, so that a replica that says it is ready has some state."""
        fleet, hidden, until = self._fleet, self._fleet.hidden, self._fleet.clock() + _QUEUED_FOR
        shared = [runner for agent in agents if (runner := fleet.listed(agent))]
        for runner in shared:  # before the job can run, or this would undo what the look learns
            runner.mark_queued(math.inf if isinstance(runner.config.source, PushSource) else until)
        try:
            self._queue.add(self._queue.look(agent, agent in hidden) for agent in agents)
        except StoreError as error:
            for runner in shared:
                runner.invalidate()
            if patience:  # a sweep, which must not count as finished
                raise
            fleet.on_store_error(error)
        if patience and self._first:
            self._first, deadline = False, time.monotonic() + patience
            while self._queue.count(LOOK, "todo", "doing") and time.monotonic() < deadline:
                time.sleep(_POLL)

    def follow_up(self, stepped: Stepped) -> None:
        """A step that changed nothing may still find work with no job, as after a migration."""
        try:
            self._queue.add(() if stepped.stored else self._jobs(stepped.agent, stepped.effects))
        except StoreError as error:
            self._fleet.on_store_error(error)

    def close(self) -> None:
        for task, threads in self._threads.items():
            threads.close(drop_waiting=task != LOOK)
        self._closed = True

    @property
    def sending(self) -> int:
        return self._threads[SEND].running

    def stop(self) -> None:
        """A worker that signs off has its jobs retried at once, not when its heartbeat is old."""
        self.close()
        if not self.sending:
            self._thread.join(_SIGN_OFF_TIMEOUT)

    def _jobs(self, agent: str, effects: Effects) -> Iterator[QueuedJob]:
        for send in effects.sends:
            yield self._queue.send(agent, send, agent in self._fleet.hidden)
        yield from self._models.queued(agent, effects.model_jobs)

    def _run_job(self, task: str, args: dict[str, Any]) -> bool | None:
        if task == LOOK:
            self._fleet.look(args["agent"])
        elif task == SEND:
            self._fleet.deliver(args["agent"], Send(args["owner"], args["nudge"]))
        else:
            return self._models.run(args, lambda: self._closed)
        return None

    async def _serve(self) -> None:
        asyncio.get_running_loop().set_exception_handler(lambda *_: None)  # `_run_sessions` logs it
        sessions = asyncio.create_task(self._run_sessions())
        # The heartbeat goes on while a send does, or its job would be taken for stalled.
        while not self._closed or self.sending:
            await asyncio.sleep(_POLL)
        sessions.cancel()
        await asyncio.wait([sessions])

    async def _run_sessions(self) -> None:
        while not self._closed:
            cause = "a connection was lost"
            try:
                session = WorkerSession(self._conninfo, self._queue, self._threads, self._run_job)
                await session.run(self._on_health)
            except Exception as error:
                cause = _cause_of(error)
            if self._connected and not self._closed:
                self._connected = False
                log.error(f"The job queue cannot be used ({cause}); this replica keeps trying.")
            await asyncio.sleep(_RECONNECT_PAUSE)

    def _on_health(self) -> None:
        if not self._connected:
            self._connected = True
            log.info("The job queue works again.")


def _cause_of(error: Exception) -> str:
    for cause in (error, error.__cause__):
        if isinstance(cause, psycopg.Error):
            return str(cause).partition("\n")[0]
    return fault_of(error)

"""Puts reads and sends into the shared queue, and runs this replica's workers."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Collection

import psycopg
import structlog

from adapters.push import PushSource
from triggers.domain.settings import MINUTE
from triggers.effects import Send
from watcher.cluster.job_threads import JobThreads
from watcher.cluster.jobs import LOOK, SEND, Queue
from watcher.cluster.worker_session import WorkerSession
from watcher.engine.fleet import Fleet
from watcher.errors import StoreError, fault_of

log = structlog.get_logger()

_QUEUED_FOR = 10 * MINUTE  # then it is queued again, in case the job was lost with a replica
_RECONNECT_PAUSE = 1.0
_POLL = 0.1
_SIGN_OFF_TIMEOUT = 3.0


class QueuedWorkers:
    def __init__(self, fleet: Fleet, queue: Queue, conninfo: str) -> None:
        self._fleet, self._queue, self._conninfo = fleet, queue, conninfo
        self._threads = {LOOK: JobThreads("look"), SEND: JobThreads("send")}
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

    def send(self, agent: str, send: Send) -> None:
        """Never raises: the step has been committed, and the next one will ask again."""
        try:
            self._queue.add([self._queue.send(agent, send, agent in self._fleet.hidden)])
        except StoreError as error:
            self._fleet.on_store_error(error)

    def close(self) -> None:
        self._threads[LOOK].close(drop_waiting=False)
        self._threads[SEND].close(drop_waiting=True)
        self._closed = True

    @property
    def sending(self) -> int:
        return self._threads[SEND].running

    def stop(self) -> None:
        """A worker that signs off has its jobs retried at once, not when its heartbeat is old."""
        self.close()
        if not self.sending:
            self._thread.join(_SIGN_OFF_TIMEOUT)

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
                session = WorkerSession(self._conninfo, self._fleet, self._queue, self._threads)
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

"""One session of Procrastinate's workers, from connecting until the database is lost.

A worker that has lost an answer no longer knows which jobs it holds. So a session does not recover:
it ends, its jobs count as stalled, and the next session starts under new worker ids.
"""

import asyncio
import contextlib
from collections.abc import Callable, Iterable
from typing import Any

import psycopg
import structlog
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager

from triggers.clock import counted
from watcher.cluster.job_threads import JobThreads
from watcher.cluster.jobs import LOOK, SEND, Queue

log = structlog.get_logger()

HEARTBEAT = 2.0
STALLED_AFTER = 15.0
_POLL = 1.0  # nobody is notified when a lock comes free
_CONNECT_TIMEOUT = 5.0


class WorkerSession:
    def __init__(
        self,
        conninfo: str,
        queue: Queue,
        threads: dict[str, JobThreads],
        run_job: Callable[[str, dict[str, Any]], bool | None],
    ) -> None:
        self._conninfo, self._queue, self._threads = conninfo, queue, threads
        connector = PsycopgConnector(
            conninfo=conninfo,
            min_size=1,
            max_size=4,
            timeout=_CONNECT_TIMEOUT,
            configure=_autocommit,
        )
        self._app = App(connector=connector)
        self._app.job_manager = self._jobs = _Jobs(connector, threads)

        def register(name: str) -> None:
            @self._app.task(name=name)
            async def run(**args: Any) -> None:
                await threads[name].run(lambda: run_job(name, args))

        for name in threads:
            register(name)

    async def run(self, on_health: Callable[[], None]) -> None:
        """Returns or raises when the database fails. Cancelling hands unfinished jobs back."""
        # The pool would hide why it cannot connect, and wait longer and longer between tries.
        await (await psycopg.AsyncConnection.connect(self._conninfo)).close()
        async with self._app.open_async():
            workers = map(self._work, self._threads)
            parts = [*workers, self._retry_stalled(on_health), self._jobs.lost.wait()]
            tasks = [asyncio.create_task(part) for part in parts]
            try:
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                done.pop().result()
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks, timeout=_CONNECT_TIMEOUT)

    async def _work(self, task: str) -> None:
        await self._app.run_worker_async(
            queues=self._queue.names(task),
            concurrency=self._threads[task].most,
            listen_notify=task in (LOOK, SEND),  # each listener costs a connection
            delete_jobs="always",
            fetch_job_polling_interval=_POLL,
            abort_job_polling_interval=3600,
            update_heartbeat_interval=HEARTBEAT,
            stalled_worker_timeout=STALLED_AFTER,
            shutdown_graceful_timeout=0.5,
            install_signal_handlers=False,
        )

    async def _retry_stalled(self, on_health: Callable[[], None]) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT)
            stalled = await self._jobs.get_stalled_jobs(seconds_since_heartbeat=STALLED_AFTER)
            on_health()
            retried = [await self._retry(job) for job in stalled if job.task_name in self._threads]
            if any(retried):
                what = counted(sum(retried), "stalled job")
                log.warning(f"Retrying {what} of a replica that stopped or lost the database.")

    async def _retry(self, job: Job) -> bool:
        jobs = self._jobs
        with contextlib.suppress(ConnectorException):  # as when another replica came first
            if await jobs.list_jobs_async(queueing_lock=job.queueing_lock, status="todo"):
                # The waiting job will do the same work, and the queueing lock admits no second.
                await JobManager.finish_job(jobs, job, Status.FAILED, delete_job=True)
            else:
                await jobs.retry_job(job)
            return True
        return False


class _Jobs(JobManager):
    def __init__(self, connector: PsycopgConnector, threads: dict[str, JobThreads]) -> None:
        super().__init__(connector)
        self.lost = asyncio.Event()
        self._threads = threads

    async def fetch_job(self, queues: Iterable[str] | None, worker_id: int) -> Job | None:
        """Takes only what can start soon, and leaves the rest to other replicas."""
        assert queues
        if not await self._threads[next(iter(queues))].wait_for_room():
            return None
        return await super().fetch_job(queues, worker_id)

    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        if status is Status.ABORTED:
            return  # it stays with this worker, and so is stalled once the worker has gone
        try:
            await super().finish_job(job, status, delete_job)
        except ConnectorException as error:
            # Procrastinate would carry on, and the job would keep its lock for ever.
            if not isinstance(error.__cause__, psycopg.errors.RaiseException):  # it is gone already
                self.lost.set()


async def _autocommit(connection: psycopg.AsyncConnection[Any]) -> None:
    """Each query is its own transaction, so a replica that freezes holds no row lock."""
    await connection.set_autocommit(True)

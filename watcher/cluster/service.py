"""Makes a daemon one of several replicas."""

import contextlib
import math
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.util import find_spec

from apscheduler.jobstores.base import JobLookupError
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from triggers.domain.settings import HOUR
from watcher.daemon.core import Daemon
from watcher.daemon.interval_trigger import FixedInterval
from watcher.errors import StoreError, UserError
from watcher.store.database import with_time_limits

if find_spec("procrastinate") is None:
    raise UserError("`database` needs the postgres extra: install '.[postgres]'")

from watcher.cluster import jobs
from watcher.cluster.model_jobs import SharedModelJobs
from watcher.cluster.shared_token import share_token
from watcher.cluster.workers import QueuedWorkers


def start(daemon: Daemon) -> "Replica":
    return Replica(daemon)


class Replica(Collector):
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._queue = jobs.Queue(daemon.database)
        jobs.install(daemon.database)
        share_token(daemon)
        conninfo = with_time_limits(daemon.config.daemon.database)
        self._queue.end_pauses()
        fleet = daemon.fleet
        models = SharedModelJobs(fleet, self._queue, daemon.models.attempts, daemon.model_tasks)
        self._workers = fleet.workers = QueuedWorkers(fleet, self._queue, models, conninfo)
        daemon.after_sweep += [self._align_sweeps, self._share_token]
        daemon.scheduler.add_job(self._drop_orphans, FixedInterval(HOUR))
        daemon.registry.register(self)

    def stop(self) -> None:
        self._workers.stop()

    def collect(self) -> Iterator[Metric]:
        text = "Jobs that wait in the queue that replicas share."
        waiting = GaugeMetricFamily("beliefwatch_queue_waiting_jobs", text, labels=("kind",))
        with contextlib.suppress(StoreError):
            for task in jobs.TASKS:
                waiting.add_metric((task.partition(".")[2],), self._queue.count(task, "todo"))
        yield waiting

    def _align_sweeps(self) -> None:
        """Replicas sweep at the same moments, so that their requests for a look become one."""
        interval = self._daemon.config.daemon.interval
        at = (math.floor(time.time() / interval) + 1) * interval
        with contextlib.suppress(JobLookupError):  # the daemon is stopping
            self._daemon.scheduler.modify_job(
                "sweep", next_run_time=datetime.fromtimestamp(at, UTC)
            )

    def _share_token(self) -> None:
        with contextlib.suppress(UserError):  # the next sweep tries again
            share_token(self._daemon)

    def _drop_orphans(self) -> None:
        with contextlib.suppress(StoreError):  # the sweep reports it
            self._queue.drop_orphans()

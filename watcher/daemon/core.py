"""The daemon's parts, wired together, and its scheduled jobs."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Protocol

import msgspec
import structlog
from apscheduler.schedulers.background import BackgroundScheduler
from prometheus_client import CollectorRegistry

from triggers.domain.settings import HOUR
from triggers.effects import ModelJob
from watcher import logs
from watcher.config import AgentConfig, Config
from watcher.config.reloading import ConfigReloader
from watcher.config.token import ensure_token, token_file
from watcher.daemon.file_events import FileEvents
from watcher.daemon.health import SweepHealth
from watcher.daemon.interval_trigger import FixedInterval
from watcher.daemon.metrics import Metrics
from watcher.daemon.step_log import log_step
from watcher.engine.fleet import Fleet, LocalWorkers
from watcher.engine.sweep import Sweeper
from watcher.engine.transaction import Stepped
from watcher.errors import StoreError, UserError
from watcher.models.queue import ModelQueue
from watcher.models.tasks import tasks
from watcher.store.database import CorruptStoreError, Database
from watcher.store.history import History
from watcher.store.key_value import Notes
from watcher.store.retention import prune
from watcher.store.sql import SqlStore

log = structlog.get_logger()

_TICK = 1.0
_LONGEST_WAIT_FOR_LOOKS = 10.0
_NEED_A_RESTART = ("state_dir", "listen", "database")


class Service(Protocol):
    def stop(self) -> None: ...


StartService = Callable[["Daemon"], Service]


class Daemon:
    """A service may schedule jobs, register metrics, and join the lists of callbacks."""

    def __init__(
        self,
        config: Config,
        database: Database,
        services: Callable[[Config], Iterable[StartService]] = lambda _: (),
    ) -> None:
        self.config = config
        self.config_problem = ""  # why the file on disk was refused
        self.token = ensure_token(config.daemon)
        self.database = database
        self.store = SqlStore(database)
        self.history = History(database)
        self.fleet = Fleet(self.store)
        self.health = SweepHealth()
        self.models = ModelQueue(self.fleet, database)
        self.fleet.model_is_behind = self.models.is_behind
        self.model_tasks = tasks(lambda: self.config)
        self.fleet.workers = LocalWorkers(self.fleet, self._ask_model)
        self.registry = CollectorRegistry()
        self.metrics = Metrics(self)
        # A few jobs that are never dropped for being late, rather than a job for each agent.
        self.scheduler = BackgroundScheduler(
            timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None}
        )
        self.after_sweep: list[Callable[[], None]] = []  # only after one that finished
        self.after_reload: list[Callable[[], None]] = []
        self.stopping = threading.Event()
        self.failed = False
        self.reloader = ConfigReloader(config)

        self._sweeper = Sweeper(self.fleet)
        self._file_events = FileEvents(self._sweeper.hint)
        self._heartbeats = Notes(database, "sweep", float)
        self._hidden: list[AgentConfig] = []
        self._wanted_services = services
        self._services: dict[StartService, Service] = {}
        self._configuring = threading.RLock()
        self._last_store_problem = ""
        self.fleet.listeners.append(self._log_step)
        self.fleet.on_store_error = self._on_store_error

    def start(self) -> None:
        self._apply_config()
        self.scheduler.add_job(self._tick, FixedInterval(_TICK), id="tick")
        self.scheduler.add_job(self._prune, FixedInterval(HOUR), id="retention")
        self._schedule_sweeps()
        self.scheduler.start()

    def stop(self) -> None:
        """Starts nothing new. Sends that are under way go on."""
        self.fleet.workers.close()
        self.models.stop()
        if self.scheduler.running:
            self.scheduler.shutdown(wait=False)
        self._file_events.stop()
        for service in reversed(self._services.values()):
            service.stop()

    def set_hidden_agents(self, agents: list[AgentConfig]) -> None:
        """Agents that are swept like any other, but are in no list, log or per-agent metric."""
        with self._configuring:
            self._hidden = agents
            self.fleet.configure(self.config.agents.values(), agents)

    def follow_clock(self) -> None:
        """After a jump, both the schedule and the stored due times are on the old clock."""
        log.warning("The clock jumped, or the machine was asleep; every agent is looked at again.")
        for runner in self.fleet.runners.values():
            runner.invalidate()
        for job in self.scheduler.get_jobs():
            job.reschedule(job.trigger)
        self._schedule_sweeps()

    def _schedule_sweeps(self) -> None:
        self.scheduler.add_job(
            self._sweep,
            FixedInterval(self.config.daemon.interval),
            id="sweep",
            next_run_time=datetime.now(UTC),
            replace_existing=True,
        )

    def _sweep(self) -> None:
        interval, started = self.config.daemon.interval, time.monotonic()
        # The first waits longer, so that a daemon that says it is ready has something to show.
        patience = min(interval / 2 if self.health.sweeps else HOUR, _LONGEST_WAIT_FOR_LOOKS)
        try:
            self._sweeper.sweep(interval, patience)
            self._heartbeats.put(time.time(), time.time())  # proves that a step could be stored
        except StoreError as error:
            self.health.problem = str(error)
            self._on_store_error(error)
            return
        if self.health.problem:
            log.info("The state database works again.")
            self._last_store_problem = ""
        self._follow_token_file()
        self.health.record_sweep()
        self.metrics.sweep_seconds.observe(time.monotonic() - started)
        for callback in self.after_sweep:
            callback()
        if self.health.sweeps == 1:  # a daemon that is restarted often must still prune
            self.scheduler.modify_job("retention", next_run_time=datetime.now(UTC))

    def _tick(self) -> None:
        try:
            if edited := self.reloader.poll():
                with self._configuring:
                    self._reload(edited)
        except UserError as error:
            self.config_problem = str(error)
            log.error(f"The config was not reloaded, and the old one stays in force: {error}")
        self._sweeper.follow_hints()
        self.models.start_jobs()

    def _follow_token_file(self) -> None:
        """Deleting the file replaces the token. While it cannot be read, the last one stays."""
        with self._configuring, contextlib.suppress(UserError):
            self.token = ensure_token(self.config.daemon)

    def _prune(self) -> None:
        try:
            prune(self.database, time.time() - self.config.daemon.retention)
        except StoreError as error:
            self._on_store_error(error)

    def _reload(self, new: Config) -> None:
        old = self.config
        kept = {name: getattr(old.daemon, name) for name in _NEED_A_RESTART}
        for name in (name for name, value in kept.items() if getattr(new.daemon, name) != value):
            log.warning(f"The change to `{name}` takes effect at the next start.")
        settings = msgspec.structs.replace(new.daemon, **kept)
        self.token = ensure_token(settings)
        if (file := token_file(settings)) and not token_file(old.daemon):
            log.warning(f"The config's `token` is now empty, so the one in {file} is required.")
        self.config, self.config_problem = Config(settings, new.agents, new.path, new.watched), ""
        logs.configure(settings.log_format)
        self._apply_config()
        self._schedule_sweeps()
        for callback in self.after_reload:
            callback()
        log.info(f"The config was reloaded; watching {len(new.agents)} agent(s).")

    def _apply_config(self) -> None:
        with self._configuring:
            self.fleet.configure(self.config.agents.values(), self._hidden)
        for start in self._wanted_services(self.config):
            if start not in self._services:
                self._services[start] = start(self)
        # On a thread of its own, because setting a watch on a dead mount hangs.
        listed = [runner for agent in self.config.agents if (runner := self.fleet.listed(agent))]
        threading.Thread(target=self._file_events.watch, args=[listed], daemon=True).start()

    def _log_step(self, stepped: Stepped) -> None:
        if stepped.agent not in self.fleet.hidden:
            log_step(stepped)

    def _ask_model(self, agent: str, job: ModelJob) -> None:
        self.models.add(agent, self.model_tasks[type(job)], job)

    def _on_store_error(self, error: StoreError) -> None:
        if str(error) != self._last_store_problem:
            self._last_store_problem = str(error)
            log.error(f"{error}. Nothing is lost: the work is done again once it can be stored.")
        if isinstance(error, CorruptStoreError):  # the next start sets the file aside
            self.failed = True
            self.stopping.set()

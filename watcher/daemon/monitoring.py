"""Wires the canary, the notices and systemd into the daemon, and answers the meta-watcher."""

import contextlib
import threading
from collections.abc import Callable, Iterator

import structlog
from msgspec.structs import replace
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from adapters.protocols import Watchable
from triggers.clock import counted
from watcher.daemon.alarms import AgentAlarms, OwnAlarms
from watcher.daemon.canary import Canary
from watcher.daemon.channel_checks import ChannelChecks
from watcher.daemon.core import Daemon
from watcher.daemon.leader_lock import LeaderLock
from watcher.engine.runner import Runner
from watcher.errors import StoreError, fault_of
from watcher.meta.protocol import AgentPaths, DaemonStatus, grace, round_pause
from watcher.meta.shared_files import SharedFiles
from watcher.meta.shared_metrics import common_metrics
from watcher.meta.systemd import Systemd

log = structlog.get_logger()

RUNNING: dict[Daemon, "Monitoring"] = {}


def start(daemon: Daemon) -> "Monitoring":
    RUNNING[daemon] = Monitoring(daemon)
    return RUNNING[daemon]


class Monitoring(Collector):
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._systemd = Systemd()
        self._canary = Canary(daemon)
        self._channels = ChannelChecks(daemon.fleet)
        self._own, self._agents = OwnAlarms(daemon), AgentAlarms(daemon)
        self._leader = LeaderLock(daemon.config.daemon, "meta")
        self._stopped = threading.Event()
        daemon.after_sweep += [self._feed_watchdog, self._canary.tidy]
        daemon.registry.register(self)
        # Not scheduled jobs: they must outlive the scheduler, and the first must outlive the store.
        for check in (self._own.check, self._check_agents):
            threading.Thread(target=self._repeat, args=[check], name="alarms", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self._systemd.stopping()
        RUNNING.pop(self._daemon, None)
        self._channels.close()
        self._own.notifier.close()
        self._agents.close()

    def status(self) -> DaemonStatus:
        daemon, health = self._daemon, self._daemon.health
        interval = float(daemon.config.daemon.interval)
        return DaemonStatus(self._canary.id, interval, health.finished_at, health.problem)

    def check_in(self) -> DaemonStatus:
        """The status for a running meta-watcher, with the agents and their channels."""
        daemon, settings, status = self._daemon, self._daemon.config.daemon, self.status()
        if status.problem:  # asking a store that hangs would make us look dead
            return status
        with contextlib.suppress(StoreError):
            summaries = daemon.fleet.summaries()
            every = settings.meta.drill_pause(settings.interval)
            term = grace(round_pause(settings.interval))
            return replace(
                status,
                agents=summaries,
                obstacles=self._channels.obstacles(summaries, every),
                notified_blind=self._agents.notified("blind"),
                is_leader=self._leader.is_held(term),
            )
        return status

    def sources(self, runner: Runner) -> AgentPaths:
        history = self._daemon.history
        latest = {version.owner: version for version in history.versions(runner.id)}
        paths = {file.path for version in latest.values() for file in history.files(version)}
        folders = runner.reader.folders() if isinstance(runner.reader, Watchable) else ()
        return AgentPaths([] if "" in paths else sorted(paths), [str(folder) for folder in folders])

    def collect(self) -> Iterator[Metric]:
        notifiers = filter(None, (self._own.notifier, self._agents.notifier))
        waiting = sum(notifier.waiting for notifier in notifiers)
        yield from common_metrics(SharedFiles(self._daemon.config.daemon.state_dir), waiting)
        yield GaugeMetricFamily(
            "beliefwatch_meta_silent",
            "1 while a meta-watcher that has run here gives no sign of life.",
            value=self._own.is_active("meta_silent"),
        )

    def _feed_watchdog(self) -> None:
        config = self._daemon.config
        status = f"Watching {counted(len(config.agents), 'agent')}"
        self._systemd.alive(status, next_within=grace(config.daemon.interval))

    def _check_agents(self) -> None:
        if self._daemon.health.sweeps:  # before that, the store describes the last run
            self._agents.check()

    def _repeat(self, check: Callable[[], None]) -> None:
        last_fault = ""
        while not self._stopped.wait(round_pause(self._daemon.config.daemon.interval)):
            try:
                check()
            except StoreError:
                continue  # the sweep reports it
            except Exception as error:
                if (fault := fault_of(error)) != last_fault:
                    last_fault = fault
                    log.error(f"beliefwatch failed on its notices ({fault}).")

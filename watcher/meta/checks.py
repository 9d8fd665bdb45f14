"""One round of the meta-watcher's checks, and what it keeps between rounds."""

import contextlib
import time
from functools import partial

import structlog
from msgspec.structs import replace

from watcher import logs
from watcher.client import DaemonError
from watcher.config import Config
from watcher.config.reloading import ConfigReloader
from watcher.errors import UserError
from watcher.meta import agent_checks, liveness
from watcher.meta.client import StatusClient
from watcher.meta.deadman import Deadman
from watcher.meta.drill import Drill
from watcher.meta.once import explained
from watcher.meta.protocol import DaemonStatus, drill_timeout, round_pause
from watcher.meta.shared_files import SharedFiles, load, save
from watcher.notices import Alarm, AlarmState, Notifier

log = structlog.get_logger()


class MetaChecks:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.config_problem = ""
        self.files = SharedFiles(config.daemon.state_dir)
        self.interval: float = config.daemon.interval  # the daemon's own, once it has answered
        self.drills = {"passed": 0, "failed": 0}
        self.deadman = Deadman()
        state = self.files.meta / "notices.json"
        self.notifier = Notifier(load(state, AlarmState) or AlarmState(), partial(save, state), log)
        self.reloader = ConfigReloader(config)

        self._liveness = liveness.Liveness()
        self._agents = agent_checks.AgentChecks(self.files.meta / "agents.json")
        self._client = _client_for(config)
        self._drill: Drill | None = None
        self._next_drill = 0.0

    @property
    def drill_pause(self) -> float:
        return self.config.daemon.meta.drill_pause(self.interval)

    @property
    def own_alarms(self) -> list[str]:
        """The kinds of the active alarms about the daemon itself."""
        return [alarm.kind for alarm in self.notifier.active if not alarm.agent]

    def round(self) -> None:
        self._follow_config()
        config, status = self.config, self._ask()
        self._advance_drill(status)
        found = list(self._liveness.alarms(self.own_alarms, self.interval))
        # A daemon that does not sweep has only old verdicts, and one alarm is enough.
        if status and (status.agents is None or liveness.STALLED in self.own_alarms):
            status = None
        if status:
            found += self._agents.alarms(config, status, self._client)

        def cannot_tell(alarm: Alarm) -> bool:
            if alarm.agent:
                return agent_checks.cannot_tell(alarm, config, status)
            return self._liveness.cannot_tell(alarm.kind)

        self.notifier.update(config.daemon.notify, found, cannot_tell)
        if (url := config.daemon.meta.deadman) and (self.own_alarms or self.drills["passed"]):
            self.deadman.report(url, healthy=not self.own_alarms)
        with contextlib.suppress(OSError):
            self.files.make(self.files.meta)
            self.files.alive.touch(0o600)

    def close(self) -> None:
        if self._drill:
            self._drill.close()
        self._agents.save()
        self.notifier.close()

    def _ask(self) -> DaemonStatus | None:
        """The daemon keeps its address until it is restarted, so the last good one is tried too."""
        newest, why = _client_for(self.config), ""
        for client in [newest, *([self._client] if self._client.place != newest.place else [])]:
            try:
                status = client.check_in()
            except DaemonError as error:
                why = why or str(error)
                continue
            self._client, self.interval = client, status.interval
            self._liveness.take_status(status)
            return status
        self._liveness.take_no_answer(why)
        return None

    def _advance_drill(self, status: DaemonStatus | None) -> None:
        if self._drill and (result := self._drill.result()):
            result = explained(result, status, self.files)
            if not result.passed and not self.own_alarms:
                log.warning(f"A drill failed: {result.problem}.")
            if result.passed and not self._liveness.proven:
                log.info("A drill came through.")
            self._liveness.take_drill(result)
            self.drills["passed" if result.passed else "failed"] += 1
            self._drill = None
            self._next_drill = time.monotonic() + (self.drill_pause if result.passed else 0)
        if self._drill is None and time.monotonic() >= self._next_drill:
            self._drill = Drill(self.files, drill_timeout(self.interval))

    def _follow_config(self) -> None:
        try:
            new = self.reloader.poll()
        except UserError as error:
            self.config_problem = str(error)
            log.error(f"The config was not reloaded, and the old one stays in force: {error}")
            return
        if new is None:
            return
        was, now = self.config.daemon, new.daemon
        if (now.state_dir, now.meta.listen) != (was.state_dir, was.meta.listen):
            log.warning("A new `state_dir` or `meta.listen` takes effect at the next start.")
        meta = replace(now.meta, listen=was.meta.listen)
        settings = replace(now, state_dir=was.state_dir, meta=meta)
        self.config, self.config_problem = Config(settings, new.agents, new.path, new.watched), ""
        self._next_drill = min(self._next_drill, time.monotonic() + self.drill_pause)
        logs.configure(now.log_format)
        log.info("The config was reloaded.")


def _client_for(config: Config) -> StatusClient:
    return StatusClient(config.daemon, timeout=4 + round_pause(config.daemon.interval))

"""Raises the daemon's alarms: about agents, about itself, and about a silent meta-watcher."""

import time
from functools import partial

import structlog

from triggers.domain.settings import HOUR
from watcher.daemon.core import Daemon
from watcher.daemon.leader_lock import LeaderLock
from watcher.errors import StoreError
from watcher.meta.protocol import grace, round_pause
from watcher.meta.shared_files import SharedFiles, load, mtime, save
from watcher.notices import Alarm, AlarmState, Notifier
from watcher.store.key_value import Notes

log = structlog.get_logger()

_CACHE_FOR = 60.0  # a command in another process can step an agent too


class AgentAlarms:
    """Their state is in the store. Among replicas, only the leader updates it."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._leader = LeaderLock(daemon.config.daemon, "notices")
        self._notes = Notes(daemon.database, "notices", AlarmState)
        self._stored_at = time.monotonic()
        self.notifier: Notifier | None = None
        self._found: tuple[list[Alarm], set[str]] = [], set()
        self._cached_until = 0.0
        daemon.fleet.listeners.append(lambda _: self._invalidate())
        daemon.after_reload.append(self._invalidate)

    def check(self) -> None:
        """Raises StoreError."""
        config = self._daemon.config
        pause = round_pause(config.daemon.interval)
        if not self._leader.is_held(grace(pause)):
            self.close()
            return
        notifier = self.notifier or Notifier(self._notes.get() or AlarmState(), self._save, log)
        self.notifier = notifier  # a stop may clear it at any moment
        found, unread = self._current(pause)
        notifier.update(config.daemon.notify, found, lambda alarm: alarm.agent in unread)
        if time.monotonic() - self._stored_at > min(HOUR, config.daemon.retention / 2):
            notifier.store()  # or retention would delete it

    def notified(self, kind: str) -> frozenset[str]:
        """The agents with that alarm raised, by whichever replica. Raises StoreError."""
        if notifier := self.notifier:
            alarms = notifier.active
        else:
            alarms = [active.alarm for active in (self._notes.get() or AlarmState()).active]
        return frozenset(alarm.agent for alarm in alarms if alarm.kind == kind)

    def close(self) -> None:
        notifier, self.notifier = self.notifier, None
        if notifier:
            notifier.close()

    def _current(self, pause: float) -> tuple[list[Alarm], set[str]]:
        """The alarms, and the agents that have not been read. Cached until an agent is stepped."""
        now, daemon = time.monotonic(), self._daemon
        if now >= self._cached_until or daemon.config.daemon.database:  # or another replica stepped
            self._cached_until = now + _CACHE_FOR
            try:
                summaries = daemon.fleet.summaries()
            except StoreError:
                self._invalidate()
                raise
            alarms = [
                Alarm(kind, text, agent=agent, grace=pause / 2)  # a file may just be being replaced
                for agent, summary in summaries.items()
                for kind, text in summary.alarms.items()
            ]
            self._found = alarms, daemon.config.agents.keys() - summaries.keys()
        return self._found

    def _invalidate(self) -> None:
        self._cached_until = 0.0

    def _save(self, state: AlarmState) -> None:
        self._notes.put(state, time.time())
        self._stored_at = time.monotonic()


class OwnAlarms:
    """Their state is in a file, because the store may be what has failed."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._alive = SharedFiles(daemon.config.daemon.state_dir).alive
        self._last_sign = mtime(self._alive)
        path = daemon.config.daemon.state_dir / "notices.json"
        self.notifier = Notifier(load(path, AlarmState) or AlarmState(), partial(save, path), log)

    def is_active(self, kind: str) -> bool:
        return any(alarm.kind == kind for alarm in self.notifier.active)

    def check(self) -> None:
        daemon, settings, found = self._daemon, self._daemon.config.daemon, []
        before, sign = self._last_sign, mtime(self._alive)
        self._last_sign = sign
        if sign is not None and sign == before:
            text = "The meta-watcher has gone silent, so nothing proves that the watcher fires."
            found.append(
                Alarm("meta_silent", text, agent="", grace=grace(round_pause(settings.interval)))
            )
        if daemon.config_problem:
            text = f"The old config stays in force: {daemon.config_problem}"
            found.append(Alarm("config_refused", text, agent="", grace=grace(0)))
        unwatched = sign is None or self.is_active("meta_silent") or self.is_active("store_failing")
        if daemon.health.problem and unwatched:
            found.append(Alarm("store_failing", daemon.health.problem, agent="", grace=grace(0)))
        swept = bool(daemon.health.sweeps)
        self.notifier.update(
            settings.notify, found, lambda alarm: alarm.kind == "store_failing" and not swept
        )

"""The daemon's notices: about its agents, and about itself and its meta-watcher."""

import time
from functools import partial

import structlog

from triggers.domain.settings import HOUR
from triggers.report.summary import Summary
from watcher.daemon.core import Daemon
from watcher.daemon.leader_lock import Floor
from watcher.errors import StoreError
from watcher.meta.protocol import grace, round_pause
from watcher.meta.shared_files import Folder, load, save, time_of
from watcher.notices import Alarm, Book, Notifier
from watcher.store.key_value import Notes

log = structlog.get_logger()

_TRUSTED_FOR = 60.0  # a command in another process can step an agent too


class AgentAlarms:
    """Their book is in the store, and kept by the replica that has the floor."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._floor = Floor(daemon.config.daemon, "notices")
        self._notes = Notes(daemon.database, "notices", Book)
        self._stored_at = time.monotonic()
        self.notifier: Notifier | None = None
        self._summaries: dict[str, Summary] = {}
        self._trusted_until = 0.0
        daemon.fleet.listeners.append(lambda _: self._distrust())
        daemon.after_reload.append(self._distrust)

    def check(self) -> None:
        """Raises StoreError."""
        config = self._daemon.config
        pause = round_pause(config.daemon.interval)
        if not self._floor.is_ours(grace(pause)):
            self.close()
            return
        notifier = self.notifier or Notifier(self._notes.get() or Book(), self._save, log)
        self.notifier = notifier  # a stop may clear it at any moment
        summaries = self._current_summaries()
        found = [
            Alarm(kind, agent, text, grace=pause / 2)  # a file that is being replaced is no news
            for agent, summary in summaries.items()
            for kind, text in summary.alarms.items()
        ]
        unread = config.agents.keys() - summaries.keys()
        notifier.update(config.daemon.notify, found, lambda alarm: alarm.agent in unread)
        if time.monotonic() - self._stored_at > min(HOUR, config.daemon.retention / 2):
            notifier.store()  # or retention would take it

    def told(self, kind: str) -> frozenset[str]:
        """The agents with that alarm raised, by whichever replica. Raises StoreError."""
        if notifier := self.notifier:
            alarms = notifier.standing
        else:
            alarms = [standing.alarm for standing in (self._notes.get() or Book()).standing]
        return frozenset(alarm.agent for alarm in alarms if alarm.kind == kind)

    def close(self) -> None:
        notifier, self.notifier = self.notifier, None
        if notifier:
            notifier.close()

    def _current_summaries(self) -> dict[str, Summary]:
        """Loading a fleet's costs half a sweep, so they are kept while nothing is stepped."""
        now, daemon = time.monotonic(), self._daemon
        if now >= self._trusted_until or daemon.config.daemon.database:  # replicas step unseen
            self._trusted_until = now + _TRUSTED_FOR
            try:
                self._summaries = daemon.fleet.summaries()
            except StoreError:
                self._distrust()
                raise
        return self._summaries

    def _distrust(self) -> None:
        self._trusted_until = 0.0

    def _save(self, book: Book) -> None:
        self._notes.put(book, time.time())
        self._stored_at = time.monotonic()


class OwnAlarms:
    """Their book is a file, because the store may be what is wrong."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._alive = Folder(daemon.config.daemon.state_dir).alive
        self._last_sign = time_of(self._alive)
        path = daemon.config.daemon.state_dir / "notices.json"
        self.notifier = Notifier(load(path, Book) or Book(), partial(save, path), log)

    def stands(self, kind: str) -> bool:
        return any(alarm.kind == kind for alarm in self.notifier.standing)

    def check(self) -> None:
        daemon, settings, found = self._daemon, self._daemon.config.daemon, []
        before, sign = self._last_sign, time_of(self._alive)
        self._last_sign = sign
        if sign is not None and sign == before:
            text = "The meta-watcher has gone silent, so nothing proves that the watcher fires."
            found.append(Alarm("meta_silent", "", text, grace(round_pause(settings.interval))))
        if daemon.config_problem:
            text = f"The old config stays in force: {daemon.config_problem}"
            found.append(Alarm("config_refused", "", text, grace(0)))
        unwatched = sign is None or self.stands("meta_silent") or self.stands("store_failing")
        if daemon.pulse.problem and unwatched:
            found.append(Alarm("store_failing", "", daemon.pulse.problem, grace(0)))
        swept = bool(daemon.pulse.sweeps)
        self.notifier.update(
            settings.notify, found, lambda alarm: alarm.kind == "store_failing" and not swept
        )

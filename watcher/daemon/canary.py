"""The canary: a hidden agent that drills make stale. The daemon creates and resets its files."""

import contextlib
import os
import re
import secrets
import time

import structlog

from adapters.channels.inbox import Inbox
from adapters.files import FilesSource
from adapters.protocols import Paths
from triggers.domain.settings import DAY, MINUTE, Duration
from triggers.settings.rules import NudgeRule
from watcher.config.model import AgentConfig, AgentSettings, FactSettings
from watcher.daemon.core import Daemon
from watcher.engine.transaction import Stepped
from watcher.errors import StoreError
from watcher.meta.protocol import drill_timeout
from watcher.meta.shared_files import SharedFiles, mtime, write_atomically
from watcher.store.retention import clear_agent

log = structlog.get_logger()

_BELIEFS = b"# Canary\n\n- These beliefs never change.\n"
_AGE = 21 * DAY
_NO_DRILL = "none.jsonl"  # a glob that matches no file would make the canary blind
_MOST_DRILLS = 25  # then it is cleared even if drills overlap without a pause


class Canary:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._files = SharedFiles(daemon.config.daemon.state_dir)
        self._drills = 1  # since it was cleared; an earlier run may have left some
        self._problem = ""
        self.id = self._stored_id() or f"canary-{secrets.token_hex(8)}"
        try:
            self._write_files()
        except OSError as error:
            self._log_once(error)
        daemon.fleet.listeners.append(self._count)
        daemon.set_hidden_agents([self._config()])

    def tidy(self) -> None:
        """After a sweep. If this interrupts a drill, the next sweep reads that drill again."""
        files = self._files
        try:
            if not self._is_intact():
                self._drills = _MOST_DRILLS
            if self._drills >= _MOST_DRILLS or (not self._under_way() and self._drills):
                self._write_files()
                files.inbox.unlink(missing_ok=True)
                self._erase()
                self._drills, self._problem = 0, ""
        except OSError as error:
            self._log_once(error)
        except StoreError:
            return  # the next sweep fails too, and reports it

    def _config(self) -> AgentConfig:
        files = self._files
        source = FilesSource(
            beliefs=Paths([files.beliefs]), events=Paths([files.drills / "*.jsonl"])
        )
        settings = AgentSettings(
            facts=FactSettings(enabled=False),
            nudge=NudgeRule(
                settle=Duration(0), max_per_day=10**6
            ),  # a drill's turns arrive at once
        )
        channel = Inbox(path=files.inbox, confirm=False)
        return AgentConfig(self.id, "files", source, settings, files.canary, "file", channel)

    def _stored_id(self) -> str:
        with contextlib.suppress(OSError, ValueError):
            if found := re.fullmatch(r"canary-[0-9a-f]{16}", self._files.canary_id.read_text()):
                return found[0]
        return ""

    def _is_intact(self) -> bool:
        """A restore from a backup, or a clock that was set back, makes the beliefs look new."""
        written = mtime(self._files.beliefs)
        is_old = written is not None and time.time() - written > _AGE / 2
        return is_old and (self._files.drills / _NO_DRILL).exists()

    def _write_files(self) -> None:
        files = self._files
        files.make(files.drills)
        if self._stored_id() != self.id:
            write_atomically(files.canary_id, self.id.encode())
        if not files.beliefs.exists() or files.beliefs.read_bytes() != _BELIEFS:
            write_atomically(files.beliefs, _BELIEFS)
        os.utime(files.beliefs, (time.time() - _AGE,) * 2)
        (files.drills / _NO_DRILL).touch(0o600)

    def _under_way(self) -> bool:
        """Also removes the logs of drills whose process was killed."""
        longest = drill_timeout(self._daemon.config.daemon.interval) + MINUTE
        found = False
        for path in self._files.drills.iterdir():
            with contextlib.suppress(FileNotFoundError):
                if path.name == _NO_DRILL:
                    continue
                if abs(time.time() - path.stat().st_mtime) > longest:
                    path.unlink()
                else:
                    found = True
        return found

    def _erase(self) -> None:
        clear_agent(self._daemon.database, self.id)
        self._daemon.fleet.runners[self.id].invalidate()

    def _count(self, stepped: Stepped) -> None:
        if stepped.agent == self.id and stepped.events:
            self._drills += 1

    def _log_once(self, error: OSError) -> None:
        problem = f"{self._files.canary} cannot be written, so drills fail: {error.strerror}."
        if problem != self._problem:
            self._problem = problem
            log.warning(problem)

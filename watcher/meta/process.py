"""Runs the meta-watcher's process: its lock, signals, rounds of checks and metrics server."""

import fcntl
import signal
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from types import FrameType

import structlog

from watcher import logs
from watcher.config import Config
from watcher.config.address import Address
from watcher.errors import UserError, fault_of
from watcher.meta.checks import MetaChecks
from watcher.meta.protocol import grace, round_pause
from watcher.meta.server import MetricsServer
from watcher.meta.shared_files import SharedFiles
from watcher.meta.systemd import Systemd

log = structlog.get_logger()

_POLL = 0.25


def serve(config: Config) -> int:
    """Runs until SIGTERM or SIGINT. Raises UserError."""
    logs.configure(config.daemon.log_format)
    with (
        _lock_meta_dir(SharedFiles(config.daemon.state_dir)),
        closing(MetaChecks(config)) as checks,
    ):
        _Process(checks).run()
    log.info("Stopped.")
    return 0


class _Process:
    def __init__(self, checks: MetaChecks) -> None:
        self._checks = checks
        self._systemd = Systemd()
        self._stopping = False
        self._checked_at = time.monotonic()
        self._server: MetricsServer | None = None
        self._logged: set[str] = set()
        settings = checks.config.daemon
        port = settings.listen.port + (1 if settings.listen.port < 65535 else -1)
        beside = Address(f"{settings.listen.rpartition(':')[0]}:{port}")
        self._address = settings.meta.listen or beside
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._handle)

    def run(self) -> None:
        self._listen()
        log.info(f"Watching the daemon; see {self._address.url}/metrics")
        while not self._stopping:
            self._round()
            wake = time.monotonic() + self._pause
            while not self._stopping and time.monotonic() < wake:
                time.sleep(_POLL)
            self._listen()
        self._systemd.stopping()

    @property
    def _pause(self) -> float:
        return round_pause(self._checks.config.daemon.interval)

    def _round(self) -> None:
        """A round that fails sends no heartbeat, so the daemon and systemd notice."""
        try:
            self._checks.round()
        except Exception as error:
            self._log_once(f"beliefwatch failed on a round of checks ({fault_of(error)}).")
            return
        self._checked_at = time.monotonic()
        status = ", ".join(self._checks.own_alarms) or "No alarm about the daemon"
        self._systemd.alive(status, next_within=grace(self._pause))

    def _listen(self) -> None:
        if self._server:
            return
        try:
            self._server = MetricsServer(self._address, self._checks, self._is_checking)
        except OSError as error:
            problem = f"cannot listen on {self._address}: {error.strerror}; change `meta.listen`"
            if self._checks.config.daemon.meta.listen:
                raise UserError(problem) from None
            # The port is only a default, so the drills go on without it.
            self._log_once(f"The checks go on without metrics, as we {problem}.")

    def _is_checking(self) -> bool:
        return time.monotonic() - self._checked_at < grace(self._pause)

    def _log_once(self, sentence: str) -> None:
        if sentence not in self._logged:
            self._logged.add(sentence)
            log.error(sentence)

    def _handle(self, number: int, _: FrameType | None) -> None:
        if number == signal.SIGHUP:
            self._checks.reloader.asked = True
        else:
            self._stopping = True


@contextmanager
def _lock_meta_dir(files: SharedFiles) -> Iterator[None]:
    """Two would send every notice twice."""
    try:
        files.make(files.meta)
        lock = (files.meta / "lock").open("ab")
    except OSError as error:
        raise UserError(
            f"{files.state_dir} cannot be used as state_dir: {error.strerror}"
        ) from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(
                f"another meta-watcher is already running on {files.state_dir}; "
                "`meta --once` works beside it"
            ) from None
        yield

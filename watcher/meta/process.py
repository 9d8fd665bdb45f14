"""The life of the meta-watcher's process."""

import fcntl
import signal
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from types import FrameType

from watcher.config import Config
from watcher.config.address import Address
from watcher.errors import UserError, fault_of
from watcher.meta.logs import Lines
from watcher.meta.protocol import grace, round_pause
from watcher.meta.server import Server
from watcher.meta.shared_files import Folder
from watcher.meta.systemd import Systemd
from watcher.meta.watch import Watch

_POLL = 0.25


def serve(config: Config) -> int:
    """Runs until SIGTERM or SIGINT. Raises UserError."""
    log = Lines(config.daemon.log_format)
    with _sole_use(Folder(config.daemon.state_dir)), closing(Watch(config, log)) as watch:
        _Process(watch, log).run()
    log.info("Stopped.")
    return 0


class _Process:
    def __init__(self, watch: Watch, log: Lines) -> None:
        self._watch, self._log = watch, log
        self._systemd = Systemd()
        self._stopping = False
        self._checked_at = time.monotonic()
        self._server: Server | None = None
        self._complaints: set[str] = set()
        settings = watch.config.daemon
        port = settings.listen.port + (1 if settings.listen.port < 65535 else -1)
        beside = Address(f"{settings.listen.rpartition(':')[0]}:{port}")
        self._address = settings.meta.listen or beside
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._handle)

    def run(self) -> None:
        self._listen()
        self._log.info(f"Watching the daemon; see {self._address.url}/metrics")
        while not self._stopping:
            self._round()
            wake = time.monotonic() + self._pause
            while not self._stopping and time.monotonic() < wake:
                time.sleep(_POLL)
            self._listen()
        self._systemd.stopping()

    @property
    def _pause(self) -> float:
        return round_pause(self._watch.config.daemon.interval)

    def _round(self) -> None:
        """A round that fails earns no sign of life, so the daemon and systemd notice."""
        try:
            self._watch.round()
        except Exception as error:
            self._complain(f"beliefwatch failed on a round of checks ({fault_of(error)}).")
            return
        self._checked_at = time.monotonic()
        status = ", ".join(self._watch.own_alarms) or "No alarm about the daemon"
        self._systemd.alive(status, next_within=grace(self._pause))

    def _listen(self) -> None:
        if self._server:
            return
        try:
            self._server = Server(self._address, self._watch, self._is_checking)
        except OSError as error:
            problem = f"cannot listen on {self._address}: {error.strerror}; change `meta.listen`"
            if self._watch.config.daemon.meta.listen:
                raise UserError(problem) from None
            # A port that nobody asked for is no reason to go without drills.
            self._complain(f"The checks go on without metrics, as we {problem}.")

    def _is_checking(self) -> bool:
        return time.monotonic() - self._checked_at < grace(self._pause)

    def _complain(self, sentence: str) -> None:
        if sentence not in self._complaints:
            self._complaints.add(sentence)
            self._log.error(sentence)

    def _handle(self, number: int, _: FrameType | None) -> None:
        if number == signal.SIGHUP:
            self._watch.edits.asked = True
        else:
            self._stopping = True


@contextmanager
def _sole_use(folder: Folder) -> Iterator[None]:
    """Two would send every notice twice."""
    try:
        folder.make(folder.meta)
        lock = (folder.meta / "lock").open("ab")
    except OSError as error:
        raise UserError(
            f"{folder.state_dir} cannot be used as state_dir: {error.strerror}"
        ) from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(
                f"another meta-watcher is already running on {folder.state_dir}; "
                "`meta --once` works beside it"
            ) from None
        yield

"""Runs the daemon's process: start-up locks, HTTP server, signals and shutdown."""

import asyncio
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from types import FrameType

import structlog
import uvicorn

from watcher import logs
from watcher.cli import daemon_services
from watcher.config import Config
from watcher.daemon import startup_locks
from watcher.daemon.core import Daemon
from watcher.web.app import create_app

log = structlog.get_logger()

_POLL = 0.25
_CLOCK_JUMP = 5.0
_SEND_TIMEOUT = 60.0


def serve(config: Config) -> int:
    """Runs until SIGTERM or SIGINT, and returns the exit status. Raises UserError."""
    settings = config.daemon
    logs.configure(settings.log_format)
    signals = _Signals()
    with (
        startup_locks.lock_state_dir(settings.state_dir),
        closing(startup_locks.bind(settings.listen)) as listener,
        closing(startup_locks.open_or_set_aside(settings)) as database,
    ):
        daemon = Daemon(config, database, daemon_services.wanted)
        with _http(daemon, listener):
            log.info(f"Watching {len(config.agents)} agent(s); see {settings.listen.url}")
            log.info("`beliefwatch open` logs a browser in; `beliefwatch token` prints the token.")
            try:
                daemon.start()
                _wait(daemon, signals)
            finally:
                daemon.stop()
            _let_sends_finish(daemon, signals)
    log.info("Stopped.")
    return int(daemon.failed)


class _Signals:
    """Handlers only set values: they run between two bytecodes, where taking a lock can hang."""

    def __init__(self) -> None:
        self.stops = 0
        self.reload = False
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._handle)

    def _handle(self, number: int, _: FrameType | None) -> None:
        if number == signal.SIGHUP:
            self.reload = True
        else:
            self.stops += 1


def _wait(daemon: Daemon, signals: _Signals) -> None:
    offset = time.time() - time.monotonic()
    while not signals.stops and not daemon.stopping.wait(_POLL):
        if signals.reload:
            signals.reload, daemon.reloader.asked = False, True
        before, offset = offset, time.time() - time.monotonic()
        if abs(offset - before) > _CLOCK_JUMP:
            daemon.follow_clock()


def _let_sends_finish(daemon: Daemon, signals: _Signals) -> None:
    """Aborting a send can kill the agent's run."""
    deadline, workers = time.monotonic() + _SEND_TIMEOUT, daemon.fleet.workers
    if workers.sending:
        log.info(f"Waiting for {workers.sending} nudge(s) being sent; signal again to stop now.")
    while workers.sending and signals.stops < 2 and time.monotonic() < deadline:
        time.sleep(0.05)


class _LowIdleServer(uvicorn.Server):
    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second, which is most of what an idle daemon costs."""
        while not await self.on_tick(0):
            await asyncio.sleep(2 * _POLL)


@contextmanager
def _http(daemon: Daemon, listener: socket.socket) -> Iterator[None]:
    server = _LowIdleServer(
        uvicorn.Config(
            create_app(daemon),
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
    )
    thread = threading.Thread(target=server.run, args=[[listener]], name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(5)

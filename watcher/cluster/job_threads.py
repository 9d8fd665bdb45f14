"""Runs the queue's jobs on threads that can hang without stopping a heartbeat or an exit."""

import asyncio
import contextlib
from collections.abc import Callable
from concurrent.futures import Future

from procrastinate.exceptions import JobAborted

from watcher.engine.thread_pool import ThreadPool

MOST_AT_ONCE = 512
_MOST_WAITING = 8


class JobThreads:
    """Reads have one pool and sends another, so that hung sends never delay a read."""

    def __init__(self, name: str) -> None:
        self._pool = ThreadPool(name, MOST_AT_ONCE)
        self._waiting: set[Future[None]] = set()
        self._room = asyncio.Event()
        self._closed = False

    @property
    def running(self) -> int:
        return self._pool.running

    def close(self, drop_waiting: bool) -> None:
        self._closed = True
        if drop_waiting:
            self._pool.close()

    async def wait_for_room(self) -> bool:
        """False if it is closed, or still full after a while."""
        if len(self._waiting) >= _MOST_WAITING:
            self._room.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._room.wait(), 1)
        return not self._closed and len(self._waiting) < _MOST_WAITING

    async def run(self, work: Callable[[], None]) -> None:
        """Cancelling drops work that has not begun, and never interrupts work that has."""
        loop, done = asyncio.get_running_loop(), Future[None]()

        def stop_waiting() -> None:
            self._waiting.discard(done)
            self._room.set()

        def job() -> None:
            if done.set_running_or_notify_cancel():
                with contextlib.suppress(RuntimeError):  # the loop has ended
                    loop.call_soon_threadsafe(stop_waiting)
                try:
                    work()
                finally:
                    done.set_result(None)

        self._waiting.add(done)
        try:
            if not self._pool.submit(done, job):
                raise JobAborted
            await asyncio.wrap_future(done)
        finally:
            stop_waiting()

"""Runs the queue's jobs on threads that can hang without stopping a heartbeat or an exit."""

import asyncio
import contextlib
from collections.abc import Callable
from concurrent.futures import Future

from procrastinate.exceptions import JobAborted

from watcher.engine.thread_pool import ThreadPool

_MOST_WAITING = 8


class JobThreads:
    """Each task has a pool of its own, so that hung sends never delay a read."""

    def __init__(self, name: str, most: int = 512) -> None:
        self.most = most
        self._pool = ThreadPool(name, most)
        self._waiting: set[Future[bool | None]] = set()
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

    async def run(self, work: Callable[[], bool | None]) -> None:
        """Cancelling drops work that has not begun, and never interrupts work that has.

        Work that returns False is left to another replica.
        """
        loop, done = asyncio.get_running_loop(), Future[bool | None]()

        def stop_waiting() -> None:
            self._waiting.discard(done)
            self._room.set()

        def job() -> None:
            if done.set_running_or_notify_cancel():
                with contextlib.suppress(RuntimeError):  # the loop has ended
                    loop.call_soon_threadsafe(stop_waiting)
                result = None
                try:
                    result = work()
                finally:
                    done.set_result(result)

        self._waiting.add(done)
        try:
            if not self._pool.submit(done, job) or await asyncio.wrap_future(done) is False:
                raise JobAborted
        finally:
            stop_waiting()

"""Threads for work that is usually quick and may hang."""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Hashable

_STALL = 0.05
_COMPUTING, _SATURATED = 0.002, 0.015  # CPU seconds within one _STALL
_LONG_JOB, _LONGEST_STALL = 0.25, 2.0
_IDLE_LIFE = 30.0


class ThreadPool:
    """Runs on one thread while jobs keep finishing, and adds threads when they stop.

    A fixed pool would let a few hung endpoints starve every other agent, and a thread for each
    job would cost a large fleet its memory. A key runs once at a time.
    """

    def __init__(self, name: str, most: int = 512) -> None:
        self._name = name
        self._most = most
        self._lock = threading.Lock()
        self._queued = threading.Condition(self._lock)
        self._waits: dict[threading.Event, set[Hashable]] = {}  # the keys that each still waits for
        self._queue: deque[tuple[Hashable, Callable[[], object]]] = deque()
        self._keys: set[Hashable] = set()  # queued or running
        self._running = 0
        self._workers = 0
        self._finished = 0
        self._clocks: set[int] = set()  # of the workers
        self._supervised = False
        self._saturated = False  # the jobs want CPU, so more threads would only crowd each other
        self._closed = False

    def submit(self, key: Hashable, job: Callable[[], object]) -> bool:
        """False if that key is already queued or running. The job must not raise."""
        with self._lock:
            if self._closed or key in self._keys:
                return False
            self._keys.add(key)
            self._queue.append((key, job))
            self._queued.notify()
            if not self._workers:
                self._add_workers(1)
            if not self._supervised:
                self._supervised = True
                threading.Thread(target=self._supervise, name=self._name, daemon=True).start()
            return True

    def wait_for(self, keys: Collection[Hashable], timeout: float) -> None:
        done = threading.Event()
        with self._lock:
            if self._closed or not (left := self._keys.intersection(keys)):
                return
            self._waits[done] = left
        done.wait(timeout)
        with self._lock:
            del self._waits[done]

    def close(self) -> None:
        """Drops what has not started."""
        with self._lock:
            self._closed = True
            self._queue.clear()
            for done in self._waits:
                done.set()

    @property
    def running(self) -> int:
        return self._running

    def _add_workers(self, count: int) -> None:
        for _ in range(min(count, self._most - self._workers)):
            self._workers += 1
            threading.Thread(target=self._work, name=self._name, daemon=True).start()

    def _work(self) -> None:
        clock = _own_clock()
        try:
            with self._lock:
                self._clocks |= clock
            self._take_jobs()
        finally:
            with self._lock:
                self._clocks -= clock

    def _take_jobs(self) -> None:
        overtaken = False
        while True:
            with self._lock:
                spare = self._workers - self._running > 1 and not self._queue
                spare |= overtaken and self._saturated and self._running > 0
                if spare or not self._queued.wait_for(lambda: bool(self._queue), _IDLE_LIFE):
                    self._workers -= 1
                    return
                key, job = self._queue.popleft()
                self._running += 1
                finished = self._finished
            try:
                job()
            finally:
                with self._lock:
                    self._running -= 1
                    overtaken = self._finished != finished  # so another worker is not stuck
                    self._finished += 1
                    self._keys.discard(key)
                    for done, left in self._waits.items():
                        left.discard(key)
                        if not left:
                            done.set()

    def _supervise(self) -> None:
        more, finished = 1, self._finished
        with self._lock:
            last = at_stall = self._cpu_times()
        stalled_at = time.monotonic()
        while True:
            time.sleep(_STALL)
            with self._lock:
                if not self._queue:
                    self._supervised = self._saturated = False
                    return
                spent, now = self._cpu_times(), time.monotonic()
                used, last = sum(_since(last, spent)), spent
                self._saturated = used >= _SATURATED
                if self._finished != finished:
                    more, finished = 1, self._finished
                elif used < _COMPUTING:  # doubling gets past many hung jobs fast
                    self._add_workers(min(more, len(self._queue)))
                    more = min(more * 2, 32)
                else:  # a thread gains no CPU, and only lets short jobs pass the long ones
                    long_jobs = sum(own >= _COMPUTING for own in _since(at_stall, spent))
                    if now - stalled_at < min(long_jobs * _LONG_JOB, _LONGEST_STALL):
                        continue
                    self._add_workers(1)
                at_stall, stalled_at = spent, now

    def _cpu_times(self) -> dict[int, float]:
        return {clock: time.clock_gettime(clock) for clock in self._clocks}


def _since(before: dict[int, float], after: dict[int, float]) -> list[float]:
    return [seconds - before.get(clock, 0.0) for clock, seconds in after.items()]


def _own_clock() -> set[int]:
    """Where threads have no CPU clocks, as on macOS, every stall is taken for a hang."""
    clock_of = getattr(time, "pthread_getcpuclockid", None)
    return {clock_of(threading.get_ident())} if clock_of else set()

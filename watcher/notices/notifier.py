"""Compares each round of alarms with the last, and sends one notice for each change."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from typing import Protocol

from watcher.errors import StoreError
from watcher.notices import send
from watcher.notices.alarm_state import (
    ActiveAlarm,
    Alarm,
    AlarmState,
    Notice,
    NoticeBatch,
    batch_of,
    ended,
    raised,
)

_MOST_WAITING = 10_000
_FIRST_RETRY, _LONGEST_RETRY = 2.0, 300.0
_CLOSE_TIMEOUT = 5.0

Key = tuple[str, str]  # a kind and an agent


class Log(Protocol):
    def info(self, sentence: str, /) -> object: ...

    def warning(self, sentence: str, /) -> object: ...


class Notifier:
    """`update` never waits for a destination: each has a thread while notices wait for it."""

    def __init__(
        self,
        state: AlarmState,
        save: Callable[[AlarmState], None],
        log: Log,
        send: Callable[[str, NoticeBatch], str] = send.send,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._state, self._save, self._log, self._send, self._clock = state, save, log, send, clock
        self._pending: dict[Key, float] = {}  # when each began its grace period
        self._urls: dict[str, tuple[str, str]] = {}  # each URL and its label, by its hash
        self._senders: dict[str, threading.Thread] = {}
        self._unsaved = False
        self._lock = threading.RLock()
        self._closed = threading.Event()

    @property
    def active(self) -> list[Alarm]:
        return [active.alarm for active in self._state.active]

    @property
    def waiting(self) -> int:
        return len(self._state.waiting)

    def update(
        self,
        urls: Sequence[str],
        found: Iterable[Alarm],
        unknown: Callable[[Alarm], bool] = lambda alarm: False,
    ) -> None:
        """An alarm that is not found has ended, unless `unknown` says that nobody can tell."""
        with self._lock:
            self._set_destinations(urls)
            self._compare({_key(alarm): alarm for alarm in found}, unknown)
            if (extra := len(self._state.waiting) - _MOST_WAITING) > 0:
                del self._state.waiting[:extra]
                self._log.warning(f"Too many notices are waiting; the {extra} oldest were dropped.")
            if self._unsaved:
                self.store()
            for name in {name for notice in self._state.waiting for name in notice.to}:
                if name not in self._senders:
                    sender = threading.Thread(target=self._work, args=[name], daemon=True)
                    sender.start()
                    self._senders[name] = sender

    def store(self) -> None:
        """A failure to store does not stop the notices: they matter most on a full disk."""
        with self._lock:
            try:
                self._save(self._state)
                self._unsaved = False
            except (OSError, StoreError):
                self._unsaved = True

    def close(self) -> None:
        """Lets a send that is under way be recorded, so that the next start does not repeat it."""
        self._closed.set()
        deadline = time.monotonic() + _CLOSE_TIMEOUT
        for sender in list(self._senders.values()):
            sender.join(max(0.0, deadline - time.monotonic()))
        self._save = lambda state: None  # another replica may own the state now

    def _set_destinations(self, urls: Sequence[str]) -> None:
        state = self._state
        self._urls = {_hash(url): (url, send.label(url, i)) for i, url in enumerate(urls)}
        names = set(self._urls)
        if names == state.destinations:
            return
        added, removed = names - state.destinations, state.destinations - names
        for notice in state.waiting:  # a URL that was corrected inherits the old one's notices
            if notice.to & removed:
                notice.to = (notice.to - removed) | added
        state.waiting = [notice for notice in state.waiting if notice.to]
        state.destinations, self._unsaved = names, True
        on_their_way = {n.title for n in state.waiting if n.to & added and not n.recovery}
        for active in state.active:
            if not active.alarm.quiet and active.alarm.name not in on_their_way:
                self._queue(raised(active), added)

    def _compare(self, found: dict[Key, Alarm], unknown: Callable[[Alarm], bool]) -> None:
        state, now, kept = self._state, time.time(), []
        for active in state.active:
            old, new = active.alarm, found.pop(_key(active.alarm), None)
            if new is None and not unknown(old):
                self._log.info(f"Alarm ended: {old.name}.")
                self._queue(ended(active, now), set() if old.quiet else state.destinations)
                continue
            if new and old.quiet and not new.quiet:
                active.alarm = new
                self._queue(raised(active), state.destinations)
            kept.append(active)
        tick = self._clock()
        self._pending = {key: self._pending.get(key, tick) for key in found}
        for key, alarm in found.items():
            if (age := tick - self._pending[key]) >= alarm.grace:
                del self._pending[key]
                kept.append(ActiveAlarm(alarm, now - age))
                notice = raised(kept[-1])
                self._log.warning(f"Alarm: {notice.title}. {notice.text}")
                self._queue(notice, set() if alarm.quiet else state.destinations)
        state.active = kept

    def _queue(self, notice: Notice, to: set[str]) -> None:
        self._unsaved = True
        if to:
            notice.to = set(to)
            self._state.waiting.append(notice)

    def _work(self, name: str) -> None:
        pause, last_problem = _FIRST_RETRY, ""
        while True:
            with self._lock:
                queued = [notice for notice in self._state.waiting if name in notice.to]
                if not queued or self._closed.is_set():
                    del self._senders[name]
                    return
                url, label = self._urls[name]
            batch, covered = batch_of(queued)
            if problem := self._send(url, batch):
                if problem != last_problem:
                    self._log.warning(f"A notice to {label} failed, and is kept: {problem}.")
                self._closed.wait(pause)
                pause, last_problem = min(2 * pause, _LONGEST_RETRY), problem
                continue
            pause, last_problem = _FIRST_RETRY, ""
            with self._lock:
                for notice in covered:
                    notice.to.discard(name)
                self._state.waiting = [notice for notice in self._state.waiting if notice.to]
                self.store()


def _key(alarm: Alarm) -> Key:
    return alarm.kind, alarm.agent


def _hash(url: str) -> str:
    return blake2b(url.encode(errors="replace"), digest_size=8).hexdigest()

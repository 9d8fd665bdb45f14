"""Uses file events to read an agent sooner. Many mounts lose them, so sweeps still poll."""

import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from adapters.protocols import Watchable
from watcher.engine.runner import Runner

_MOST_FOLDERS = 32  # each costs threads
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
]


class FileEvents:
    def __init__(self, hint: Callable[[str], None]) -> None:
        self._hint = hint
        self._observer = Observer()
        self._observer.start()

    def watch(self, runners: Iterable[Runner]) -> None:
        folders: dict[Path, list[Runner]] = {}
        for runner in runners:
            with contextlib.suppress(Exception):  # an adapter's trouble shows when it is read
                for folder in (
                    runner.reader.folders() if isinstance(runner.reader, Watchable) else ()
                ):
                    folders.setdefault(folder, []).append(runner)
            if len(folders) > _MOST_FOLDERS:
                folders.clear()  # a fleet is served by polling alone
                break
        self._observer.unschedule_all()
        for folder, there in folders.items():
            if len(there) <= _MOST_FOLDERS:
                with contextlib.suppress(OSError):
                    handler = _Handler([runner.id for runner in there], self._hint)
                    self._observer.schedule(handler, str(folder), event_filter=_WRITES)

    def stop(self) -> None:
        self._observer.stop()


class _Handler(events.FileSystemEventHandler):
    def __init__(self, agents: list[str], hint: Callable[[str], None]) -> None:
        self._agents = agents
        self._hint = hint

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for agent in self._agents:
            self._hint(agent)

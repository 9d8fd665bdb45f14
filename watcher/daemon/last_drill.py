"""When a drill last passed, and when the meta-watcher last ran."""

from typing import TYPE_CHECKING, NamedTuple

from watcher.meta.shared_files import SharedFiles, mtime

if TYPE_CHECKING:
    from watcher.daemon.core import Daemon


class LastDrill(NamedTuple):
    passed_at: float | None
    meta_seen_at: float | None  # None where no meta-watcher has run; `meta --once` is none


def last_drill(daemon: "Daemon") -> LastDrill:
    files = SharedFiles(daemon.config.daemon.state_dir)
    return LastDrill(mtime(files.passed), mtime(files.alive))

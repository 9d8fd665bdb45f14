"""The daemon's side of being watched: the canary, notices to the operator, and systemd.

The meta-watcher imports `folder`, `metrics`, `report` and `systemd`, so those stay light.
"""

from typing import TYPE_CHECKING, NamedTuple

from watcher.meta.shared_files import Folder, time_of

if TYPE_CHECKING:
    from watcher.daemon.core import Daemon


class LastDrill(NamedTuple):
    passed_at: float | None
    meta_seen_at: float | None  # None where no meta-watcher has run; `meta --once` is none


def last_drill(daemon: "Daemon") -> LastDrill:
    folder = Folder(daemon.config.daemon.state_dir)
    return LastDrill(time_of(folder.passed), time_of(folder.alive))

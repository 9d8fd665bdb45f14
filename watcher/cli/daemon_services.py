"""The parts of the daemon that are imported only when the config calls for them."""

from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from watcher.config import Config

if TYPE_CHECKING:
    from watcher.daemon.core import Daemon, Service


def wanted(config: Config) -> Iterator[tuple[str, Callable[["Daemon"], "Service"]]]:
    """Each is started once, and follows later reloads by itself."""
    needed = {
        "watcher.cluster.service": bool(config.daemon.database),
        "watcher.daemon.monitoring": True,
        "watcher.models.confirming": any(a.settings.confirm_with for a in config.agents.values()),
        "watcher.lab.service": any(
            agent.settings.judge or agent.settings.probes for agent in config.agents.values()
        ),
    }
    return ((name, resolve_name(f"{name}:start")) for name in needed if needed[name])

"""Starts the daemon's services. Each is imported only when the config calls for it."""

from collections.abc import Iterator

from watcher.config import Config
from watcher.daemon import monitoring
from watcher.daemon.core import StartService


def wanted(config: Config) -> Iterator[StartService]:
    """Each is started once, and follows later reloads by itself."""
    settings = [agent.settings for agent in config.agents.values()]
    if config.daemon.database:
        from watcher.cluster import service as cluster

        yield cluster.start
    yield monitoring.start
    if any(each.judge or each.probes for each in settings):
        from watcher.lab import service as lab

        yield lab.start

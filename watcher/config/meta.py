"""The settings of the meta-watcher: the config's `meta` block."""

from typing import Annotated

from adapters.addresses import check_url
from triggers.domain.settings import MINUTE, Duration, Settings, about
from watcher.config.address import Address


class MetaSettings(Settings, frozen=True, kw_only=True):
    listen: Annotated[
        Address | None, about("Where its metrics are served. The daemon's port plus one.")
    ] = None
    drill_every: Annotated[
        Duration | None, about("Pause between drills. Ten times `interval`, at most 5m.")
    ] = None
    deadman: Annotated[str, about("A Healthchecks-style URL, pinged while the watcher works.")] = ""
    daemon_url: Annotated[str, about("Where the daemon answers, if not at `listen`.")] = ""

    def __post_init__(self) -> None:
        for key, url in (("deadman", self.deadman), ("daemon_url", self.daemon_url)):
            if url:
                check_url(url, key)
        if self.drill_every is not None and self.drill_every < 1:
            raise ValueError("`drill_every` must be at least 1s")

    def drill_pause(self, interval: float) -> float:
        return self.drill_every or min(10 * interval, 5 * MINUTE)

"""Reloads the config of a running process when its files change."""

from collections.abc import Hashable

from adapters.formats.text import file_stamp
from watcher.config.loader import load_config
from watcher.config.model import Config
from watcher.errors import UserError


class ConfigReloader:
    def __init__(self, config: Config) -> None:
        self.asked = False  # as by SIGHUP
        self._config = config
        self._read = self._seen = self._stamp()

    def poll(self) -> Config | None:
        """The new config, if there is one. Raises UserError, once, for an edit that is refused."""
        old, stamp, seen = self._config, self._stamp(), self._seen
        self._seen = stamp
        # An editor may write in several steps, so a change has to last for two polls.
        if not old.path or not (self.asked or self._read != stamp == seen):
            return None
        self.asked, self._read = False, stamp
        new = load_config(old.path)
        if old.agents and not new.agents:
            raise UserError(f"{old.path} lists no agents")
        self._config = new
        if new.watched != old.watched:
            self._read = self._seen = self._stamp()
        return new

    def _stamp(self) -> Hashable:
        return tuple(file_stamp(path) for path in self._config.watched)

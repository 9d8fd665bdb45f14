"""The meta-watcher's requests to the daemon."""

from typing import TypeVar
from urllib.parse import urlencode

import msgspec

from watcher.client import DaemonClient, DaemonError
from watcher.config.model import DaemonSettings
from watcher.meta.protocol import AgentPaths, DaemonStatus

T = TypeVar("T")


class StatusClient(DaemonClient):
    """Its methods raise DaemonError."""

    def __init__(self, settings: DaemonSettings, timeout: float) -> None:
        super().__init__(settings, timeout, settings.meta.daemon_url)

    def status(self) -> DaemonStatus:
        return self._ask("GET", "oversight", DaemonStatus)

    def check_in(self) -> DaemonStatus:
        return self._ask("POST", "oversight", DaemonStatus)

    def sources(self, agent: str) -> AgentPaths:
        return self._ask("GET", f"oversight/sources?{urlencode({'agent': agent})}", AgentPaths)

    def _ask(self, method: str, route: str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self.request(method, route), type=kind)
        except (msgspec.DecodeError, ValueError):
            problem = f"The daemon at {self.place} gives an answer that is not understood"
            raise DaemonError(problem) from None

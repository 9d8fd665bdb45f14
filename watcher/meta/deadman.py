"""A dead man's switch: pings a Healthchecks-style URL, which alerts when the pings stop."""

import http.client
import threading
import time
import urllib.error
import urllib.request
from urllib.parse import urlsplit

import structlog

from adapters.addresses import is_local
from triggers.domain.settings import MINUTE

log = structlog.get_logger()

_TIMEOUT = 10.0
_RETRY = 15.0  # Healthchecks limits a check to five pings a minute


class Deadman:
    def __init__(self) -> None:
        self._last = ""
        self._tried_at = float("-inf")
        self._thread: threading.Thread | None = None
        self.ok: bool | None = None

    def report(self, url: str, healthy: bool) -> None:
        """Called by each finished round, so that a stuck meta-watcher stops pinging."""
        parts = urlsplit(url)
        path = parts.path if healthy else f"{parts.path.rstrip('/')}/fail"
        target = parts._replace(path=path).geturl()
        pause = 0 if target != self._last else MINUTE if self.ok else _RETRY
        if time.monotonic() - self._tried_at < pause or (self._thread and self._thread.is_alive()):
            return
        self._last, self._tried_at = target, time.monotonic()
        self._thread = threading.Thread(target=self._ping, args=[target], daemon=True)
        self._thread.start()

    def _ping(self, url: str) -> None:
        local = is_local(url)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if local else None))
        opener.addheaders = [("User-Agent", "beliefwatch")]
        try:
            opener.open(url, timeout=_TIMEOUT).close()
        except (OSError, ValueError, http.client.HTTPException) as error:
            if self.ok is not False:
                log.warning(f"The ping to `meta.deadman` failed: {_cause(error)}.")
            self.ok = False
        else:
            self.ok = True


def _cause(error: Exception) -> str:
    """Without the URL, which is a secret."""
    if isinstance(error, urllib.error.HTTPError):
        return f"it answered HTTP {error.code}"
    reason = getattr(error, "reason", error)
    return getattr(reason, "strerror", None) or type(reason).__name__

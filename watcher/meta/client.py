"""Asks the daemon for its report, with the standard library's HTTP client."""

import http.client
from contextlib import closing
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec

from watcher.config.model import DaemonSettings
from watcher.meta.protocol import DaemonStatus, Sources

T = TypeVar("T")

_ROUTE = "/api/v1/oversight"


class NoReportError(Exception):
    """The text says why, and holds no token."""

    def __init__(self, text: str, absent: bool = False) -> None:
        super().__init__(text)
        self.absent = absent  # nothing listens there


class DaemonClient:
    def __init__(self, settings: DaemonSettings, timeout: float) -> None:
        self._url = urlsplit(settings.meta.daemon_url or settings.listen.url)
        self._token = settings.token
        self._timeout = timeout
        self.place = self._url.netloc.rpartition("@")[2]

    def report(self) -> DaemonStatus:
        return self._ask("GET", _ROUTE, DaemonStatus)

    def check_in(self) -> DaemonStatus:
        return self._ask("POST", _ROUTE, DaemonStatus)

    def sources(self, agent: str) -> Sources:
        return self._ask("GET", f"{_ROUTE}/sources?{urlencode({'agent': agent})}", Sources)

    def _ask(self, method: str, route: str, kind: type[T]) -> T:
        secure = self._url.scheme == "https"
        connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        headers = {"authorization": f"Bearer {self._token}".encode()} if self._token else {}
        try:
            with closing(connect(self.place, timeout=self._timeout)) as connection:
                connection.request(method, self._url.path.rstrip("/") + route, headers=headers)
                response = connection.getresponse()
                if response.status == 200:
                    return msgspec.json.decode(response.read(), type=kind)
            problem = f"answers HTTP {response.status}"
            if response.status == 401:
                problem = "does not accept the config's `token`"
        except ConnectionRefusedError:
            raise NoReportError(f"No daemon is listening at {self.place}", absent=True) from None
        except TimeoutError:
            problem = f"does not answer within {self._timeout:g} s"
        except OSError as error:
            problem = f"cannot be reached: {error.strerror or 'it hung up'}"
        except (http.client.HTTPException, msgspec.DecodeError, ValueError):
            problem = "gives an answer that is not understood"
        raise NoReportError(f"The daemon at {self.place} {problem}")

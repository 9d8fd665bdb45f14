"""The HTTP client of the daemon, for the meta-watcher and the hook.

It uses the standard library, which obeys no proxy variable and loads much faster than httpx.
"""

import http.client
from contextlib import closing
from urllib.parse import urlsplit

import msgspec

from watcher.config.model import DaemonSettings


class DaemonError(Exception):
    """The daemon gave no usable answer. The text says why, and holds no token."""

    def __init__(self, text: str, absent: bool = False) -> None:
        super().__init__(text)
        self.absent = absent  # nothing listens there

    @property
    def clause(self) -> str:
        """The text, for use inside a sentence."""
        return str(self)[:1].lower() + str(self)[1:]


class DaemonClient:
    def __init__(self, settings: DaemonSettings, timeout: float, url: str = "") -> None:
        self._url = urlsplit(url or settings.listen.url)
        self._settings = settings
        self._timeout = timeout
        self.place = self._url.netloc.rpartition("@")[2]

    def request(self, method: str, route: str, body: object = None) -> bytes:
        """Calls a route under /api/v1. Raises DaemonError."""
        secure = self._url.scheme == "https"
        connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        headers = {"content-type": b"application/json"}
        if token := self._settings.token:
            headers["authorization"] = f"Bearer {token}".encode()
        path = f"{self._url.path.rstrip('/')}/api/v1/{route}"
        data = None if body is None else msgspec.json.encode(body)
        try:
            with closing(connect(self.place, timeout=self._timeout)) as connection:
                connection.request(method, path, data, headers)
                response = connection.getresponse()
                if response.status < 300:
                    return response.read()
            problem = f"answers HTTP {response.status}"
            if response.status == 401:
                problem += ": it does not accept the config's `token`"
        except ConnectionRefusedError:
            raise DaemonError(f"No daemon is listening at {self.place}", absent=True) from None
        except TimeoutError:
            problem = f"does not answer within {self._timeout:g} s"
        except OSError as error:
            problem = f"cannot be reached: {error.strerror or 'it hung up'}"
        except http.client.HTTPException:
            problem = "gives an answer that is not understood"
        except ValueError:  # its text would show the header
            problem = "cannot be asked: the token is not valid in a header"
        raise DaemonError(f"The daemon at {self.place} {problem}")

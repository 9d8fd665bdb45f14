"""The HTTP client of the daemon, for the meta-watcher and the hook.

It uses the standard library, which obeys no proxy variable and loads much faster than httpx.
"""

import http.client
from contextlib import closing
from urllib.parse import urlsplit

import msgspec

from watcher.config.model import DaemonSettings
from watcher.config.token import read_token, token_file
from watcher.errors import UserError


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
        try:
            token = read_token(self._settings)  # each time, as the daemon may have just made it
        except UserError as error:
            raise DaemonError(f"The daemon at {self.place} cannot be asked: {error}") from None
        if token:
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
                problem += f": {self._token_problem(token)}"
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

    def _token_problem(self, token: str) -> str:
        if not (file := token_file(self._settings)):
            return "it does not accept the config's `token`"
        if token:
            return f"it does not accept the token in {file}"
        return f"the config has no `token`, and {file} is missing"

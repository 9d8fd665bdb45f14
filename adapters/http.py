"""HTTP as every adapter uses it. Importing this loads httpx, so do it only when sending."""

import socket
import ssl
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from functools import cache
from urllib.parse import urlsplit

import httpx

from adapters.addresses import is_local, origin
from triggers.domain.delivery import Answer, Receipt

CONNECT_TIMEOUT = 10.0
# Hanging up cancels the run on some runtimes, so a turn gets as long as any run should take.
TURN_TIMEOUT = 1800.0


def client(url: str, timeout: float, headers: Mapping[str, str] | None = None) -> httpx.Client:
    """A client for `url` that follows no redirect and sends no loopback request to a proxy."""
    return httpx.Client(
        headers=headers,
        timeout=httpx.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT)),
        trust_env=not is_local(url),
        verify=_trust_store(),
    )


@cache
def warm_up() -> None:
    """Does the slow work of a process's first request: imports, and the trust store."""
    httpx.Client(trust_env=False, verify=_trust_store()).close()


def post_turn(
    url: str, body: bytes, headers: Mapping[str, str], timeout: float = TURN_TIMEOUT
) -> Receipt:
    """Posts JSON, waits out the answer, and says whether it is safe to send again."""
    place = origin(url)
    try:
        with (
            client(url, timeout, {"content-type": "application/json", **headers}) as http,
            http.stream("POST", url, content=body) as response,
        ):
            if not response.is_success:
                detail = f"{place} answered HTTP {response.status_code}"
                # A proxy that tires of waiting has most likely passed the turn on.
                answer = Answer.UNSURE if response.status_code in (504, 524) else Answer.REFUSED
                return Receipt(answer, detail, retry_after(response))
            _drain(response, timeout)
            return Receipt(Answer.ACCEPTED)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        return Receipt(Answer.REFUSED, f"cannot connect to {place}: {error}")
    except (httpx.InvalidURL, httpx.LocalProtocolError, httpx.UnsupportedProtocol, UnicodeError):
        return Receipt(Answer.REFUSED, f"the address or a header for {place} is not valid")
    except httpx.HTTPError as error:
        return Receipt(Answer.UNSURE, f"{place} gave no answer ({type(error).__name__})")


def connect_obstacle(url: str) -> str | None:
    """Opens a connection and sends nothing, for endpoints where any request might be a turn."""
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme in ("https", "wss") else 80)
    try:
        socket.create_connection((parts.hostname, port), CONNECT_TIMEOUT).close()
    except OSError as error:
        return f"cannot connect to {origin(url)}: {error.strerror or error}"
    return None


def _drain(response: httpx.Response, timeout: float) -> None:
    """A streamed reply is still the agent's run. Its content proves nothing, so none is kept."""
    deadline = time.monotonic() + timeout
    try:
        for _ in response.iter_raw():
            if time.monotonic() > deadline:
                return
    except httpx.HTTPError:
        return  # the status line has already accepted the turn


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that the server asks us to wait, if it says."""
    value = response.headers.get("retry-after", "").strip()
    if value.isdecimal():
        return float(value[:9])
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None


@cache
def _trust_store() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # building one costs tens of milliseconds

"""Lets no web page read or steer the daemon, and no stranger where it has a token."""

import base64
import hmac
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from adapters.addresses import names_loopback
from watcher.config.model import DaemonSettings

_OPEN_ROUTES = ("/metrics", "/healthz")


class Guard:
    def __init__(self, app: ASGIApp, settings: Callable[[], DaemonSettings]) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_request = scope["type"] != "lifespan"
        refusal = _refusal(scope, Headers(scope=scope), self._settings()) if is_request else None
        await (refusal or self._app)(scope, receive, send)


def _refusal(scope: Scope, headers: Headers, settings: DaemonSettings) -> JSONResponse | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    has_token = bool(settings.token) and _has_token(headers, settings.token)
    if settings.listen.is_loopback and not has_token and not names_loopback(host):
        if not settings.token:
            return _refuse(403, "the Host header must name a loopback address")
        return _ask_for_token()
    if origin is not None and origin.partition("://")[2].lower() != host.lower():
        return _refuse(403, "requests from other web pages are refused")
    from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if from_elsewhere and scope["method"] not in ("GET", "HEAD"):
        return _refuse(403, "requests from other web pages are refused")
    if settings.token and not has_token and scope["path"] not in _OPEN_ROUTES:
        return _ask_for_token()
    return None


def _has_token(headers: Headers, token: str) -> bool:
    """As a bearer token, or as the password that a browser asks for."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    given = value.strip().encode("latin-1")
    if scheme.lower() == "basic":
        try:
            given = base64.b64decode(given).partition(b":")[2]
        except ValueError:
            return False
    return scheme.lower() in ("basic", "bearer") and hmac.compare_digest(given, token.encode())


def _ask_for_token() -> JSONResponse:
    response = _refuse(401, "send the config's `token` as a bearer token, or as the password")
    response.headers["www-authenticate"] = 'Basic realm="beliefwatch"'
    return response


def _refuse(status: int, why: str) -> JSONResponse:
    return JSONResponse({"detail": why}, status)

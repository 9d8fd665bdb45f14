"""Refuses requests that lack the token, or that come from another site's page."""

import base64
import hmac

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from adapters.addresses import names_loopback
from watcher.config.token import token_file
from watcher.daemon.core import Daemon
from watcher.sanitize import printable
from watcher.web.common import as_json
from watcher.web.login import LoginCodes, has_session, start_session

OPEN_ROUTES = ("/metrics", "/healthz")


class Guard:
    def __init__(self, app: ASGIApp, daemon: Daemon, codes: LoginCodes) -> None:
        self._app, self._daemon, self._codes = app, daemon, codes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None if scope["type"] == "lifespan" else self._answer(Request(scope))
        await (answer or self._app)(scope, receive, send)

    def _answer(self, request: Request) -> Response | None:
        """None lets the request through."""
        settings, token = self._daemon.config.daemon, self._daemon.token
        host = request.headers.get("host", "")
        # Such a name is a reverse proxy's, or that of a page which points it at 127.0.0.1.
        foreign_host = settings.listen.is_loopback and not names_loopback(host)
        if foreign_host and token_file(settings):
            return _refuse(403, "the Host header must name a loopback address")
        if _is_from_another_page(request, host):
            return _refuse(403, "requests from other web pages are refused")
        path = request.scope["path"]
        if path == "/" and (given := request.query_params.get("token")) is not None:
            if _is_token(given.encode(), token) or self._codes.redeem(given):
                return start_session(request, token)
        elif path in OPEN_ROUTES and not foreign_host:
            return None
        if _is_token(_credential(request), token) or has_session(request, token):
            return None
        return self._ask_for_token()

    def _ask_for_token(self) -> Response:
        file = token_file(self._daemon.config.daemon)
        place = f"in {printable(str(file))}" if file else "the config's `token`"
        response = _refuse(
            401,
            f"send the token as a bearer token, or as the password. It is {place}: "
            "`beliefwatch token` prints it, and `beliefwatch open` logs a browser in",
        )
        response.headers["www-authenticate"] = 'Basic realm="beliefwatch"'
        return response


def _is_from_another_page(request: Request, host: str) -> bool:
    origin = request.headers.get("origin")
    if origin is not None and origin.partition("://")[2].lower() != host.lower():
        return True
    from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return from_elsewhere and request.method not in ("GET", "HEAD")


def _credential(request: Request) -> bytes:
    """A bearer token, or the password that a browser asks for."""
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    given = value.strip().encode("latin-1")
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(given).partition(b":")[2]
        except ValueError:
            return b""
    return given if scheme.lower() == "bearer" else b""


def _is_token(given: bytes, token: str) -> bool:
    return bool(given) and hmac.compare_digest(given, token.encode())


def _refuse(status: int, why: str) -> Response:
    return as_json({"detail": why}, status, verbatim=True)

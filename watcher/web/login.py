"""Logs a browser in: a link is exchanged for a signed cookie that does not hold the token."""

import hmac
import secrets
import time

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from triggers.domain.settings import DAY, MINUTE

_SESSION_LASTS = 30 * DAY
_CODE_LASTS = MINUTE


class LoginCodes:
    """Codes that work once. Other users can read the arguments that a browser is started with."""

    def __init__(self) -> None:
        self._expiry: dict[str, float] = {}

    def issue(self) -> str:
        now, code = time.monotonic(), secrets.token_hex(24)
        self._expiry = {c: end for c, end in self._expiry.items() if end > now}
        self._expiry[code] = now + _CODE_LASTS
        return code

    def redeem(self, code: str) -> bool:
        return self._expiry.pop(code, float("-inf")) > time.monotonic()


def start_session(request: Request, token: str) -> Response:
    """Redirects, so that the link leaves the address bar."""
    response = RedirectResponse("./", 303, {"cache-control": "no-store"})
    ends = str(int(time.time() + _SESSION_LASTS))
    response.set_cookie(
        _cookie_name(token),
        f"{ends}.{_sign(token, ends)}",
        max_age=int(_SESSION_LASTS),
        path=None,  # the link's own, which may be a proxy's prefix
        secure=request.headers.get("x-forwarded-proto") == "https",
        httponly=True,
    )
    return response


def has_session(request: Request, token: str) -> bool:
    ends, _, signature = request.cookies.get(_cookie_name(token), "").partition(".")
    is_ours = hmac.compare_digest(signature.encode(), _sign(token, ends).encode())
    return is_ours and int(ends) > time.time()


def _cookie_name(token: str) -> str:
    """Browsers share cookies between ports, so two daemons need two names."""
    return f"beliefwatch-{hmac.digest(token.encode(), b'name', 'sha256').hex()[:8]}"


def _sign(token: str, text: str) -> str:
    return hmac.digest(token.encode(), f"session {text}".encode(), "sha256").hex()

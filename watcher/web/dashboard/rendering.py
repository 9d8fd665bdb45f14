"""Renders the pages' templates, with all user text escaped."""

import math
import time
from collections.abc import Sequence
from datetime import tzinfo
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlencode

from fastapi import Response

from triggers.clock import counted, local_time, span
from triggers.text.secrets import conceal
from watcher.daemon.core import Daemon
from watcher.prose import prose
from watcher.sanitize import masked_page, printable

if TYPE_CHECKING:
    from jinja2 import Environment

HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


class MissingError(Exception):
    """The address names nothing. The text is shown."""


class Page(NamedTuple):
    template: str
    values: dict[str, Any]


class Slice(NamedTuple):
    items: Sequence[Any]
    number: int
    pages: int
    total: int


def paged(items: Sequence[Any], asked: str, size: int) -> Slice:
    """A number out of range gives the nearest page: the list may have shrunk since."""
    pages = max(1, math.ceil(len(items) / size))
    number = min(max(whole_number(asked) or 1, 1), pages)
    return Slice(items[(number - 1) * size : number * size], number, pages, len(items))


def whole_number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 16 else None


def link(page: str, /, **query: object) -> str:
    given = {key: value for key, value in query.items() if value is not None}
    return f"{page}?{urlencode(given, errors='replace')}" if given else page


def when(at: float, zone: tzinfo | None = None) -> str:
    return f"{local_time(at, zone):%Y-%m-%d %H:%M}"


def share(part: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{min(max(part, 0.01), 0.99) if 0 < part < 1 else part:.0%}"


def render(daemon: Daemon, page: Page, status: int = 200) -> Response:
    template = _environment().get_template(f"{page.template}.html")
    html = template.render(
        now=time.time(),
        health=daemon.health,
        sweeping=daemon.health.is_healthy(daemon.config.daemon.interval),
        config_problem=daemon.config_problem,
        **page.values,
    )
    return Response(
        masked_page(printable(html.replace("\r\n", "\n"))), status, HEADERS, "text/html"
    )


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("watcher.web.dashboard"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["link"] = link
    environment.filters |= {
        "when": when,
        "span": span,
        "counted": counted,
        "mask": conceal,  # before a text is cut; the whole page is masked after
        "prose": prose,
        "sentence": lambda text: f"{text[:1].upper()}{text[1:].rstrip('.')}.",
        "number": "{:,}".format,
        "share": share,
        "grade": lambda part: "good" if part >= 0.8 else "fair" if part >= 0.5 else "bad",
        "percent": "{:.2f}%".format,
        "words": lambda name: str(name).replace("_", " "),
    }
    return environment

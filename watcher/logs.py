"""Sets up structlog for the daemon and the meta-watcher.

A line is one plain sentence, with no belief or conversation text and no token.
"""

import contextlib
import logging
import re
import sys
import time
from collections.abc import Mapping
from typing import Any

from watcher.sanitize import printable

_NEEDS_QUOTES = re.compile("[ =\"']")


def import_structlog_alone() -> None:
    """It loads rich, Pygments and greenlet if installed, for features that we never use."""
    modules: dict[str, Any] = sys.modules
    unwanted = {"rich", "greenlet"} - modules.keys()
    modules.update(dict.fromkeys(unwanted))  # None makes an import fail
    try:
        import structlog  # noqa: F401
    finally:
        for name in unwanted:
            del modules[name]


def configure(log_format: str) -> None:
    import structlog

    render: Any = _as_text
    if log_format == "json":
        render = structlog.processors.JSONRenderer()
    elif sys.stderr.isatty():
        render = structlog.dev.ConsoleRenderer(colors=True, pad_level=False)
    structlog.configure(processors=[_complete, render], logger_factory=lambda *_: _Stderr())
    logging.getLogger("apscheduler").setLevel(logging.ERROR)


class _Stderr:
    """A full disk or a closed pipe must not stop the process."""

    def msg(self, line: str) -> None:
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.write(line + "\n")
            sys.stderr.flush()

    debug = info = warning = error = critical = msg


def _complete(_: object, level: str, event: Mapping[str, Any]) -> dict[str, Any]:
    """Puts each value on one line, and adds the level and the time."""
    fields = {
        k: printable(" ".join(v.split())) if isinstance(v, str) else v for k, v in event.items()
    }
    return fields | {
        "level": level,
        "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
    }


def _as_text(_: object, __: str, event: dict[str, Any]) -> str:
    """The layout of structlog's console renderer, at a fraction of its cost."""
    line = f"{event.pop('timestamp')} [{event.pop('level')}] {event.pop('event'):30}"
    for key, value in sorted(event.items()):
        is_bare = isinstance(value, str) and not _NEEDS_QUOTES.search(value)
        line += f" {key}={value if is_bare else repr(value)}"
    return line.rstrip(" ")

"""Sets up structlog for the daemon and the meta-watcher.

A line is one plain sentence, with no belief or conversation text and no token.
"""

import contextlib
import logging
import sys
from collections.abc import Mapping
from typing import Any

from watcher.sanitize import printable


def import_structlog_without_rich() -> None:
    """structlog loads rich and Pygments if they are installed, for features that we never use."""
    modules: dict[str, Any] = sys.modules
    if "rich" not in modules:
        modules["rich"] = None  # makes its import fail
        try:
            import structlog  # noqa: F401
        finally:
            del modules["rich"]


def configure(log_format: str) -> None:
    import structlog

    text = structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty(), pad_level=False)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("%Y-%m-%dT%H:%M:%SZ"),
            _on_one_line,
            structlog.processors.JSONRenderer() if log_format == "json" else text,
        ],
        logger_factory=lambda *_: _Stderr(),
    )
    logging.getLogger("apscheduler").setLevel(logging.ERROR)


class _Stderr:
    """A full disk or a closed pipe must not stop the process."""

    def msg(self, line: str) -> None:
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.write(line + "\n")
            sys.stderr.flush()

    debug = info = warning = error = critical = msg


def _on_one_line(_: object, __: str, event: Mapping[str, Any]) -> dict[str, Any]:
    return {
        k: printable(" ".join(v.split())) if isinstance(v, str) else v for k, v in event.items()
    }

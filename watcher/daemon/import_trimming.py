"""Keeps out of the daemon what its libraries would load merely because it is installed."""

import sys
from typing import Any


def skip_optional_imports() -> None:
    """structlog and httpx each load rich and Pygments, for features that a daemon never uses."""
    modules: dict[str, Any] = sys.modules  # an entry of None makes its import fail
    modules.setdefault("httpx._main", None)  # its command line
    if "rich" not in modules:
        modules["rich"] = None
        try:
            import structlog  # noqa: F401
        finally:
            del modules["rich"]

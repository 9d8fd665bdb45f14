"""Watch the agents in the config until stopped, and serve the dashboard and the metrics.

The config is read again when it changes, or on SIGHUP. SIGTERM stops cleanly.
"""

import gc
import sys
from typing import Any

from watcher.cli import declare, options
from watcher.logs import import_structlog_alone

EXAMPLES = """
beliefwatch run
beliefwatch run --config /etc/beliefwatch/beliefwatch.yaml
"""
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from <malloc.h>


def skip_optional_imports() -> None:
    """Keeps rich and Pygments out of the daemon's memory."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault("httpx._main", None)  # makes the import of its command line fail
    import_structlog_alone()


def _tune_allocator() -> None:
    """glibc would keep a heap for each thread, and keep the room of large texts once freed."""
    if sys.platform == "linux":
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_ARENA_MAX, 1)
            mallopt(_M_MMAP_THRESHOLD, 1 << 20)
            mallopt(_M_TRIM_THRESHOLD, 1 << 21)


@declare.command(__doc__, EXAMPLES)
def command(config_file: options.ConfigFile = None) -> int:
    config = options.required_config(config_file)
    _tune_allocator()
    skip_optional_imports()
    from watcher.cli.daemon_process import serve

    gc.freeze()  # what was imported stays, so no collection need walk it again
    gc.set_threshold(20_000)
    return serve(config)

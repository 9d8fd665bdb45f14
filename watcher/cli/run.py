"""Watch the agents in the config until stopped, and serve the dashboard and the metrics.

The config is read again when it changes, or on SIGHUP. SIGTERM stops cleanly.
"""

import gc
import sys
from typing import Any

from watcher.cli import declare, options
from watcher.logs import import_structlog_without_rich

EXAMPLES = """
beliefwatch run
beliefwatch run --config /etc/beliefwatch/beliefwatch.yaml
"""


def skip_optional_imports() -> None:
    """Keeps rich and Pygments out of the daemon's memory."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault("httpx._main", None)  # makes the import of its command line fail
    import_structlog_without_rich()


@declare.command(__doc__, EXAMPLES)
def command(config_file: options.ConfigFile = None) -> int:
    config = options.required_config(config_file)
    skip_optional_imports()
    from watcher.cli.daemon_process import serve

    gc.freeze()  # what was imported stays, so no collection need walk it again
    return serve(config)

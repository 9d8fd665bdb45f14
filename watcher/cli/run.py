"""Watch the agents in the config until stopped, and serve the dashboard and the metrics.

The config is read again when it changes, or on SIGHUP. SIGTERM stops cleanly.
"""

import argparse
import gc

from watcher.cli import options
from watcher.daemon.import_trimming import skip_optional_imports

EXAMPLES = """
beliefwatch run
beliefwatch run --config /etc/beliefwatch/beliefwatch.yaml
"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_config(parser)


def run(args: argparse.Namespace) -> int:
    config = options.required_config(args)
    skip_optional_imports()
    from watcher.cli.daemon_process import serve

    gc.freeze()  # what was imported stays, so no collection need walk it again
    return serve(config)

"""Watch the agents in the config until stopped, and serve the dashboard and the metrics.

The config is read again when it changes, or on SIGHUP. SIGTERM stops cleanly.
"""

import gc

from watcher.cli import declare, options
from watcher.daemon.import_trimming import skip_optional_imports

EXAMPLES = """
beliefwatch run
beliefwatch run --config /etc/beliefwatch/beliefwatch.yaml
"""


@declare.command(__doc__, EXAMPLES)
def command(config_file: options.ConfigFile = None) -> int:
    config = options.required_config(config_file)
    skip_optional_imports()
    from watcher.cli.daemon_process import serve

    gc.freeze()  # what was imported stays, so no collection need walk it again
    return serve(config)

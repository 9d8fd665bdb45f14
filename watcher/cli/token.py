"""Print the token that the daemon's API and dashboard require.

It is the config's `token`, or else the one in `state_dir`, which is generated if it is missing.
"""

from watcher.cli import declare, options
from watcher.config.token import ensure_token

EXAMPLES = """
beliefwatch token
curl -H "Authorization: Bearer $(beliefwatch token)" http://127.0.0.1:9787/api/v1/agents
"""


@declare.command(__doc__, EXAMPLES)
def command(config_file: options.ConfigFile = None) -> int:
    print(ensure_token(options.required_config(config_file).daemon))
    return 0

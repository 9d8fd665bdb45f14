"""Erase all that beliefwatch has stored about an agent. The agent's own files are not touched.

Take the agent out of the config first, or it is read again from the start.
"""

import time

from triggers.clock import counted
from watcher.cli import declare, options
from watcher.cli.stored import agreed, open_database
from watcher.errors import UserError
from watcher.ledger import acts, erasure
from watcher.store.history import History
from watcher.store.rows import DATABASE_NAME
from watcher.store.sql import SqlStore

EXAMPLES = """
beliefwatch forget mira
beliefwatch forget mira --yes
"""


@declare.command(__doc__, EXAMPLES)
def command(
    agent: options.AgentName, yes: options.Yes = False, config_file: options.ConfigFile = None
) -> int:
    config = options.required_config(config_file)
    with open_database(config) as database:
        if not SqlStore(database).agent(agent).revision:
            raise UserError(f"nothing is stored about `{agent}`")
        history = History(database)
        versions = counted(len(history.versions(agent)), "version")
        what = f"{versions} of the beliefs, {counted(len(history.nudges(agent)), 'nudge')}"
        options.say(f"This erases {what}, and every quote and count of {agent}, for good.")
        if not agreed(yes, f"Forget {agent}?"):
            return 0
        erasure.forget(database, agent, time.time() if agent in config.agents else None)
        acts.record(database, agent, "forget", f"{what} erased")
    options.say("Done.")
    if agent in config.agents:
        options.say(f"{agent} is still in the config, so the daemon will read it from the start.")
    for path in sorted(config.daemon.state_dir.glob(f"{DATABASE_NAME}.corrupt-*")):
        options.say(f"{path} was set aside earlier, and may still hold its text.")
    return 0

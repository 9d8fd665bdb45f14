"""Look once: of what each agent was told, what does it still know? It changes no state.

With no config and no files named, it finds the agents under HOME.
Exit status: 0 nothing stale, 1 stale, 2 bad usage or config, 3 blind and nothing stale.
"""

from typing import Annotated

from typer import Argument

from triggers.report.status import describe
from triggers.state.summary import State
from watcher.cli import declare, options
from watcher.cli.look import look

EXAMPLES = """
beliefwatch check
beliefwatch check mira
beliefwatch check --beliefs beliefs.md --events events.jsonl --json
beliefwatch check mira --last-change 2026-04-07
"""


@declare.command(__doc__, EXAMPLES)
def command(
    agent_id: Annotated[str | None, Argument(metavar="AGENT", help="show this one in full")] = None,
    config_file: options.ConfigFile = None,
    beliefs: options.BeliefFiles = None,
    events: options.EventFiles = None,
    owner: options.ShownOwner = None,
    now: Annotated[float | None, options.time_option("judge as of this time")] = None,
    last_change: Annotated[
        float | None,
        options.time_option(
            "when the beliefs really last changed, if their file times mislead", "DATE"
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> int:
    config = options.config_or_files(config_file, agent_id, beliefs, events)
    agents = options.agents_named(config, agent_id)
    views = look(config, agents, owner, now, last_change)
    statuses = [describe(view) for view in views]
    if as_json:
        options.print_json({"agents": statuses})
    else:
        from watcher.cli.status_view import show

        show(statuses, views)
    states = {status.state for status in statuses}
    return 1 if State.STALE in states else 3 if State.BLIND in states else 0

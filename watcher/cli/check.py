"""Look once at each agent's beliefs and transcript, and write nothing.

With no config and no files named, it finds the agents under HOME.
Exit status: 0 nothing stale, 1 stale, 2 bad usage or config, 3 blind and nothing stale.
"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from triggers.report.status import describe
from triggers.state.subject import State
from watcher.cli import declare, options
from watcher.config import AgentConfig, Config, config_from
from watcher.engine.once import look_once
from watcher.errors import StoreError, UserError
from watcher.store.memory import MemoryStore
from watcher.store.read_only import copy_state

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
    owner: Annotated[
        str | None, Option(metavar="NAME", help="show this owner, rather than the worst off")
    ] = None,
    now: Annotated[float | None, options.time_option("judge as of this time")] = None,
    last_change: Annotated[
        float | None,
        options.time_option(
            "when the beliefs really last changed, if their file times mislead", "DATE"
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> int:
    config = _config(config_file, agent_id, beliefs, events)
    agents = options.agents_named(config, agent_id)
    store = _history(config, agents) if last_change is None else MemoryStore()
    views = look_once(agents, store, now, last_change, owner)
    if not views:
        raise UserError(f"no agent has an owner named `{owner}`")
    statuses = [describe(view) for view in views]
    if as_json:
        options.print_json({"agents": statuses})
    else:
        from watcher.cli.status_view import show

        show(statuses, views)
    states = {status.state for status in statuses}
    return 1 if State.STALE in states else 3 if State.BLIND in states else 0


def _config(
    config_file: Path | None,
    agent_id: str | None,
    beliefs: list[str] | None,
    events: list[str] | None,
) -> Config:
    if not beliefs and not events:
        return options.config_or_discovery(config_file)
    if not beliefs or not events or config_file:
        raise UserError("give both --beliefs and --events, or else --config")
    name = agent_id or Path(beliefs[0]).absolute().parent.name or "agent"
    agent = {"id": name, "beliefs": beliefs, "events": events}
    return config_from({"agents": [agent]}, "the command line", Path())


def _history(config: Config, agents: list[AgentConfig]) -> MemoryStore:
    if config.path is None:
        return MemoryStore()
    try:
        return copy_state(config.daemon, [agent.id for agent in agents])
    except StoreError as error:
        options.warn(f"{error}; looking without the daemon's history")
        return MemoryStore()

"""Look once at each agent's beliefs and transcript, and write nothing.

With no config and no files named, it finds the agents under HOME.
Exit status: 0 nothing stale, 1 stale, 2 bad usage or config, 3 blind and nothing stale.
"""

import argparse
from pathlib import Path

from triggers.report.status import describe
from triggers.state.subject import State
from watcher.cli import options
from watcher.config import AgentConfig, Config, config_from
from watcher.engine.once import look_once
from watcher.errors import StoreError, UserError
from watcher.store.memory import MemoryStore
from watcher.store.read_only import peek

EXAMPLES = """
beliefwatch check
beliefwatch check mira
beliefwatch check --beliefs beliefs.md --events events.jsonl --json
beliefwatch check mira --last-change 2026-04-07
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", nargs="?", metavar="AGENT", help="show this one in full")
    options.add_config(parser)
    options.add_files(parser)
    parser.add_argument("--owner", help="show this owner, rather than the worst off")
    parser.add_argument("--now", type=options.moment, metavar="TIME", help="judge as of this time")
    parser.add_argument(
        "--last-change",
        type=options.moment,
        metavar="DATE",
        help="when the beliefs really last changed, if their file times mislead",
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    config = _config(args)
    agents = options.agents_named(config, args.agent)
    store = _history(config, agents) if args.last_change is None else MemoryStore()
    views = look_once(agents, store, args.now, args.last_change, args.owner)
    if not views:
        raise UserError(f"no agent has an owner named `{args.owner}`")
    statuses = [describe(view) for view in views]
    if args.json:
        options.print_json({"agents": statuses})
    else:
        from watcher.cli.status_view import show

        show(statuses, views)
    states = {status.state for status in statuses}
    return 1 if State.STALE in states else 3 if State.BLIND in states else 0


def _config(args: argparse.Namespace) -> Config:
    if not args.beliefs and not args.events:
        return options.config_or_discovery(args)
    if not args.beliefs or not args.events or args.config:
        raise UserError("give both --beliefs and --events, or else --config")
    name = args.agent or Path(args.beliefs[0]).absolute().parent.name or "agent"
    agent = {"id": name, "beliefs": args.beliefs, "events": args.events}
    return config_from({"agents": [agent]}, "the command line", Path())


def _history(config: Config, agents: list[AgentConfig]) -> MemoryStore:
    if config.path is None:
        return MemoryStore()
    try:
        return peek(config.daemon, [agent.id for agent in agents])
    except StoreError as error:
        options.warn(f"{error}; looking without the daemon's history")
        return MemoryStore()

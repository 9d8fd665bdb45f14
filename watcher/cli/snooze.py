"""Hold an agent's nudges for a while. It is still watched, and the snooze survives restarts."""

import argparse

from triggers.clock import iso, local_time
from triggers.domain.settings import Duration
from triggers.facts import Facts
from watcher.cli import options
from watcher.cli.stored import stored_runner
from watcher.errors import UserError

EXAMPLES = """
beliefwatch snooze mira 3d
beliefwatch snooze mira off
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT")
    parser.add_argument("duration", metavar="DURATION", help="such as 2h or 3d; `off` ends it")
    options.add_config(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    try:
        duration = Duration.parse("0" if args.duration == "off" else args.duration)
    except ValueError as error:
        raise UserError(str(error)) from None
    config = options.required_config(args)
    agent = options.agent_named(config, args.agent)
    with stored_runner(config, agent) as runner:
        until = runner.clock() + duration
        runner.poll(Facts(snooze_until=until, only_looking=True))
    if args.json:
        options.print_json({"agent": agent.id, "until": iso(until) if duration else None})
    elif duration:
        shown = local_time(until, agent.settings.zone)
        options.say(f"No nudges to {agent.id} until {shown:%Y-%m-%d %H:%M %Z}.")
    else:
        options.say(f"{agent.id} is no longer snoozed.")
    return 0

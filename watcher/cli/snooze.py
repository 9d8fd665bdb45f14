"""Hold an agent's nudges for a while. It is still watched, and the snooze survives restarts."""

from typing import Annotated

from typer import Argument

from triggers.clock import iso, local_time
from triggers.domain.settings import Duration
from triggers.inputs import Mode, Snooze
from watcher.cli import declare, options
from watcher.cli.stored import stored_runner
from watcher.errors import UserError

EXAMPLES = """
beliefwatch snooze mira 3d
beliefwatch snooze mira off
"""


@declare.command(__doc__, EXAMPLES)
def command(
    agent_id: options.AgentName,
    length: Annotated[str, Argument(metavar="DURATION", help="such as 2h or 3d; `off` ends it")],
    config_file: options.ConfigFile = None,
    as_json: options.AsJson = False,
) -> int:
    try:
        duration = Duration.parse("0" if length == "off" else length)
    except ValueError as error:
        raise UserError(str(error)) from None
    config = options.required_config(config_file)
    agent = options.agent_named(config, agent_id)
    with stored_runner(config, agent) as runner:
        until = runner.clock() + duration
        runner.poll(Snooze(until), Mode.LOOK_ONLY)
    if as_json:
        options.print_json({"agent": agent.id, "until": iso(until) if duration else None})
    elif duration:
        shown = local_time(until, agent.settings.zone)
        options.say(f"No nudges to {agent.id} until {shown:%Y-%m-%d %H:%M %Z}.")
    else:
        options.say(f"{agent.id} is no longer snoozed.")
    return 0

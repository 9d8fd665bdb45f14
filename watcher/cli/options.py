"""Flags, config look-ups and output helpers that several commands share."""

import sys
from pathlib import Path
from typing import Annotated, Any

import msgspec
from typer import Argument, BadParameter, Option

from adapters.formats.logs.times import parse_time
from watcher.config import AgentConfig, Config, config_from, find_config, load_config
from watcher.config.convert import unknown
from watcher.errors import UserError
from watcher.sanitize import masked_json, shown

ConfigFile = Annotated[
    Path | None,
    Option(
        "-c",
        "--config",
        metavar="FILE",
        readable=False,  # the loader's message is clearer
        help="the config file (default: ./beliefwatch.yaml, then ~/.config/beliefwatch/)",
    ),
]
BeliefFiles = Annotated[
    list[str] | None, Option(metavar="FILE", help="a belief file or a quoted glob; may be repeated")
]
EventFiles = Annotated[
    list[str] | None, Option(metavar="FILE", help="the event log that goes with it")
]
AgentName = Annotated[str, Argument(metavar="AGENT")]
OneAgent = Annotated[str | None, Argument(metavar="AGENT", help="only this one")]
ShownOwner = Annotated[
    str | None, Option(metavar="NAME", help="show this owner, rather than the worst off")
]
AsJson = Annotated[bool, Option("--json", help="print JSON")]
Yes = Annotated[bool, Option("--yes", help="do it without asking")]


def time_option(text: str, metavar: str = "TIME") -> Any:
    """An option whose value is epoch seconds. A time that names no zone is this machine's."""
    return Option(parser=_parse_time, metavar=metavar, help=text)


def _parse_time(text: str) -> float:
    try:
        return parse_time(text, None)
    except ValueError:
        problem = f"{text!r} is not a time; write it like 2026-04-07 or 2026-04-07T09:30:00Z"
        raise BadParameter(problem) from None


def at_most_one(**flags: object) -> None:
    """Refuses flags that exclude each other."""
    given = [name for name, value in flags.items() if value is not None and value is not False]
    if len(given) > 1:
        first, second = (f"--{name.replace('_', '-')}" for name in given[:2])
        raise UserError(f"argument {second}: not allowed with argument {first}")


def required_config(named: Path | None) -> Config:
    path = find_config(named)
    if path is None:
        raise UserError(
            "there is no config here; write one with `beliefwatch init`, or pass --config"
        )
    return load_config(path)


def config_or_discovery(named: Path | None) -> Config:
    """With no config, the agents found under HOME, observed only."""
    if path := find_config(named):
        return load_config(path)
    from watcher.config.discovery import discover

    found = discover(Path.home())
    for problem in found.problems:
        warn(problem)
    if not found.agents:
        raise UserError(
            f"there is no config here, and no agent was found under {Path.home()}. "
            "Name its files with `check --beliefs FILE --events FILE`, or see `beliefwatch init`."
        )
    return config_from({"agents": found.blocks()}, "discovery", Path())


def config_or_files(
    config_file: Path | None,
    agent_id: str | None,
    beliefs: list[str] | None,
    events: list[str] | None,
) -> Config:
    if not beliefs and not events:
        return config_or_discovery(config_file)
    if not beliefs or not events or config_file:
        raise UserError("give both --beliefs and --events, or else --config")
    name = agent_id or Path(beliefs[0]).absolute().parent.name or "agent"
    agent = {"id": name, "beliefs": beliefs, "events": events}
    return config_from({"agents": [agent]}, "the command line", Path())


def agent_named(config: Config, name: str) -> AgentConfig:
    if name not in config.agents:
        raise UserError(unknown(name, "agent", config.agents))
    return config.agents[name]


def agents_named(config: Config, name: str | None) -> list[AgentConfig]:
    """That one, or all of them."""
    if not config.agents:
        raise UserError(f"{config.path} lists no agents")
    return list(config.agents.values()) if name is None else [agent_named(config, name)]


def print_json(value: Any) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(masked_json(value)) + b"\n")


def say(text: str) -> None:
    print(shown(text))


def warn(text: str) -> None:
    print(f"beliefwatch: {shown(text)}", file=sys.stderr)

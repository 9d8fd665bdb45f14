"""Flags and look-ups that several commands share."""

import argparse
import sys
from pathlib import Path
from typing import Any

import msgspec

from adapters.formats.logs.times import parse_time
from watcher.config import AgentConfig, Config, config_from, find_config, load_config
from watcher.config.convert import unknown
from watcher.errors import UserError
from watcher.sanitize import printable


def add_config(parser: argparse.ArgumentParser) -> None:
    text = "the config file (default: ./beliefwatch.yaml, then ~/.config/beliefwatch/)"
    parser.add_argument("-c", "--config", type=Path, metavar="FILE", help=text)


def add_files(parser: argparse.ArgumentParser) -> None:
    for flag, text in (
        ("--beliefs", "a belief file or a quoted glob; may be repeated"),
        ("--events", "the event log that goes with it"),
    ):
        parser.add_argument(flag, action="append", metavar="FILE", help=text)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def required_config(args: argparse.Namespace) -> Config:
    path = find_config(args.config)
    if path is None:
        raise UserError(
            "there is no config here; write one with `beliefwatch init`, or pass --config"
        )
    return load_config(path)


def config_or_discovery(args: argparse.Namespace) -> Config:
    """With no config, the agents found under HOME, observed only."""
    if path := find_config(args.config):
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


def agent_named(config: Config, name: str) -> AgentConfig:
    if name not in config.agents:
        raise UserError(unknown(name, "agent", config.agents))
    return config.agents[name]


def agents_named(config: Config, name: str | None) -> list[AgentConfig]:
    """That one, or all of them."""
    if not config.agents:
        raise UserError(f"{config.path} lists no agents")
    return list(config.agents.values()) if name is None else [agent_named(config, name)]


def moment(text: str) -> float:
    """An argparse type. A time that names no zone is this machine's."""
    try:
        return parse_time(text, None)
    except ValueError:
        problem = f"{text!r} is not a time; write it like 2026-04-07 or 2026-04-07T09:30:00Z"
        raise argparse.ArgumentTypeError(problem) from None


def print_json(value: Any) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def say(text: str) -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(f"beliefwatch: {printable(text)}", file=sys.stderr)

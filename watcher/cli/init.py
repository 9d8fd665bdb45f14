"""Write a commented config from the agents on this machine. It changes nothing of theirs."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import yaml
from msgspec.structs import replace
from typer import Option

from adapters.protocols import Found, SourceError
from triggers.clock import counted
from watcher.cli import declare, options
from watcher.config.discovery import discover
from watcher.config.loader import CONFIG_NAME
from watcher.errors import UserError

EXAMPLES = """
beliefwatch init
beliefwatch init --beliefs mira/beliefs.md --events mira/events.jsonl
beliefwatch init --events mira/chat.db
beliefwatch init --schema > beliefwatch.schema.json
"""

_BELIEF_NAMES = ("beliefs.*", "BELIEFS.*", "MEMORY.md", "memory.md", "memory.json")
_HEAD = """\
# Paths are relative to this file; ~ and ${ENV} expand. The daemon reloads it on change.
state_dir: ./state
listen: 127.0.0.1:9787      # /metrics, the API and the dashboard (`beliefwatch open`)
interval: 30s               # between sweeps

# notify: ["ntfys://ntfy.example.org/my-topic"]   # Apprise URLs that reach you

# The built-in values. Each can be set per agent too; try others with `beliefwatch replay`.
defaults:
  facts:
    after: 1d               # how long the agent has to save a fact by itself
  idle:
    after: 3d               # stale after this long with no meaningful change...
    min_turns: 10           # ...and this many owner turns since
    max_turns: 300          # or after this many turns, however soon
  quality: {early_turn: 5, late_turn: 20, drop: 15%}
  nudge:
    settle: 15m             # silence before a nudge to save
    cooldown: 1d            # doubles while nudges go unheeded
    events: 8               # facts or turns that a nudge quotes
    # how_to_save: Use your memory tool.    # agents forget how, as well as when
  # timezone: Europe/Lisbon
  # quiet_hours: 22:00-07:00

agents:
"""


@declare.command(__doc__, EXAMPLES)
def command(
    config_file: Annotated[
        Path, Option("-c", "--config", metavar="FILE", help="where to write")
    ] = Path(CONFIG_NAME),
    beliefs: options.BeliefFiles = None,
    events: options.EventFiles = None,
    force: Annotated[bool, Option("--force", help="replace an existing file")] = False,
    schema: Annotated[bool, Option("--schema", help="print the config's JSON Schema")] = False,
) -> int:
    if schema:
        from watcher.config.schema import json_schema

        sys.stdout.write(json.dumps(json_schema(), indent=1) + "\n")
        return 0
    if os.path.lexists(config_file) and not force:
        raise UserError(f"{config_file} already exists; pass --force to replace it")
    agents = _find(beliefs, events)
    example = [("files", _own_loop("my-agent", ["./beliefs.md"], ["./events.jsonl"]))]
    text = _HEAD + "\n".join(line for pair in agents or example for line in _block(*pair)) + "\n"
    try:
        config_file.parent.mkdir(parents=True, exist_ok=True)
        config_file.touch(0o600)  # it may come to hold tokens
        config_file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"{config_file} cannot be written: {error.strerror}") from None
    _say_what_next(config_file, agents)
    return 0


def _find(belief_files: list[str] | None, event_files: list[str] | None) -> list[tuple[str, Found]]:
    from adapters.sqlite.draft import is_database

    beliefs, events = (
        [Path(name).expanduser().absolute() for name in names or ()]
        for names in (belief_files, event_files)
    )
    if databases := {path for path in (*events, *beliefs) if is_database(path)}:
        if len(databases.union(events)) > 1:
            raise UserError(
                f"{min(databases)} is a SQLite database; the sqlite adapter reads the turns from "
                "one database, and the beliefs from that one or from files"
            )
        return [_of_database(min(databases), [path for path in beliefs if path not in databases])]
    if bool(beliefs) != bool(events):
        raise UserError("give both --beliefs and --events")
    if beliefs:
        return [_of_files(beliefs, events)]
    found = discover(Path.home())
    for problem in found.problems:
        options.warn(problem)
    agents = found.agents
    folders = [Path(), *(path for path in sorted(Path().glob("[!.]*")) if os.path.isdir(path))]
    for folder in folders:
        beliefs = [path for name in _BELIEF_NAMES for path in sorted(folder.glob(name))]
        logs = [
            p for p in sorted(folder.glob("*.jsonl")) if p not in beliefs and "inbox" not in p.name
        ]
        if beliefs and logs:
            name, files = _of_files(beliefs, [p for p in logs if "event" in p.name][:1] or logs[:1])
            if all(files.id != other.id for _, other in agents):
                agents.append((name, files))
    return agents


def _of_files(beliefs: list[Path], events: list[Path]) -> tuple[str, Found]:
    name = beliefs[0].expanduser().absolute().parent.name or "my-agent"
    paths = [[str(path.expanduser().absolute()) for path in paths] for paths in (beliefs, events)]
    return "files", _own_loop(name, *paths)


def _of_database(database: Path, beliefs: list[Path]) -> tuple[str, Found]:
    from adapters.sqlite import draft

    try:
        drafted = draft.draft_queries(database)
    except SourceError as error:
        raise UserError(str(error)) from None
    options.say(f"{database} is a SQLite database with {counted(len(drafted.tables), 'table')}:")
    for table in drafted.tables:
        options.say(f"  {table.name} ({counted(table.rows, 'row')}): {', '.join(table.columns)}")
    found = _own_loop(database.parent.name or "my-agent", list(map(str, beliefs)), [str(database)])
    settings = {"database": str(database)}
    queries = [("turns_query", drafted.turns, draft.EXAMPLE_TURNS)]
    if beliefs:
        settings["beliefs"] = found.settings["beliefs"]
    else:
        queries.append(("beliefs_query", drafted.beliefs, draft.EXAMPLE_BELIEFS))
    for key, query, example in queries:
        settings[key] = query or example
        advice = "Check this draft of" if query else "No table seems to fit, so rewrite this"
        options.say(f"{advice} {key}:\n  {settings[key]}")
    return "sqlite", replace(found, settings=settings)


def _own_loop(name: str, beliefs: list[str], events: list[str]) -> Found:
    settings = {
        k: v[0] if len(v) == 1 else v for k, v in (("beliefs", beliefs), ("events", events))
    }
    inbox = {"type": "file", "path": os.path.join(os.path.dirname(events[0]), "inbox.jsonl")}
    step = "Have the agent's loop empty that inbox and log each turn, as the README shows."
    return Found(name, settings, inbox, (step,))


def _block(adapter: str, found: Found) -> Iterator[str]:
    yield f"  - {_pair('id', found.id)}"
    for key, value in {"adapter": adapter, **found.settings}.items():
        yield f"    {_pair(key, value)}"
    if found.channel:
        yield "    # Without a channel it is only observed. To let beliefwatch nudge it:"
        for step in (*found.channel_steps, "Remove the # from the next line."):
            yield from (f"    #   {line}" for line in step.splitlines())
        yield f"    # {_pair('channel', found.channel)}"


def _pair(key: str, value: Any) -> str:
    dumped = yaml.safe_dump(
        [value], default_flow_style=True, width=10**6, sort_keys=False, allow_unicode=True
    )
    return f"{key}: {dumped.strip()[1:-1]}"


def _say_what_next(path: Path, agents: list[tuple[str, Found]]) -> None:
    if not agents:
        options.say(f"Found no agent, so {path} holds an example. Put your agent's files in it.")
        return
    options.say(f"Wrote {path}. Its agents are only observed until you give them a channel.")
    for adapter, found in agents:
        options.say(f"\n{found.id} ({adapter})")
        if found.channel:
            last = f"In {path}, remove the # before: {_pair('channel', found.channel)}"
            for number, step in enumerate((*found.channel_steps, last), 1):
                options.say(f"  {number}. " + step.replace("\n", "\n     "))
    options.say("\nThen: beliefwatch doctor, and beliefwatch run")

"""The command line: the list of commands, and the exit status of each run.

To add a command, write a module with a `command` (see `declare`), and name it in `COMMANDS` and
in `_load`. A module is imported only when its command is used, which keeps `--help` quick.
"""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from watcher.errors import UserError
from watcher.sanitize import printable

_OBJECTS_A_COLLECTION = 100_000  # imports make little garbage; services set their own

COMMANDS = {
    "Start": {
        "demo": "see a scripted agent freeze, with and without the watcher",
        "check": "look once: what does each agent still know?",
        "facts": "list what an agent was told, and what it holds",
        "init": "write a commented config from what is on this machine",
        "doctor": "test sources and channels, without sending a turn",
    },
    "Watch": {
        "run": "the daemon, with its dashboard and metrics",
        "open": "log a browser in to the dashboard",
        "token": "print the token that the API requires",
        "meta": "the meta-watcher, which proves that the daemon still fires",
        "nudge": "send a nudge now, to test delivery",
        "snooze": "hold an agent's nudges for a while",
        "hook": "for Claude Code and Codex: collect a waiting nudge",
    },
    "Tune and measure": {
        "replay": "try thresholds on recorded history",
        "probe": "measure decay on a scratch copy of an agent",
        "report": "write the findings as HTML and JSON",
    },
    "Look after the state": {
        "beliefs": "show, restore or purge beliefs, with their history",
        "forget": "erase all that is stored about an agent",
        "migrate": "move a SQLite state into PostgreSQL",
    },
}


def _load(name: str) -> TyperCommand | TyperGroup:  # noqa: C901
    match name:
        case "beliefs":
            from watcher.cli.beliefs import command
        case "check":
            from watcher.cli.check import command
        case "demo":
            from watcher.cli.demo import command
        case "doctor":
            from watcher.cli.doctor import command
        case "facts":
            from watcher.cli.facts import command
        case "forget":
            from watcher.cli.forget import command
        case "hook":
            from watcher.cli.hook import command
        case "init":
            from watcher.cli.init import command
        case "meta":
            from watcher.cli.meta import command
        case "migrate":
            from watcher.cli.migrate import command
        case "nudge":
            from watcher.cli.nudge import command
        case "open":
            from watcher.cli.open import command
        case "probe":
            from watcher.cli.probe import command
        case "replay":
            from watcher.cli.replay import command
        case "report":
            from watcher.cli.report import command
        case "run":
            from watcher.cli.run import command
        case "snooze":
            from watcher.cli.snooze import command
        case "token":
            from watcher.cli.token import command
        case _:
            nearest = get_close_matches(name, [n for group in COMMANDS.values() for n in group], 1)
            advice = f"did you mean `{nearest[0]}`?" if nearest else "see `beliefwatch --help`"
            raise UserError(f"unknown command `{name}`; {advice}")
    return command


class _LazyGroup(TyperGroup):
    """Lists and completes commands from `COMMANDS`, and imports only the one that is used."""

    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        for group in COMMANDS.values():
            for name, summary in group.items():
                self.add_command(TyperCommand(name, short_help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        if ctx.resilient_parsing and args[0] not in self.commands:  # completing after a typo
            return None, None, args[1:]
        return args[0], _load(args[0]), args[1:]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, group in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl(list(group.items()))

    def invoke(self, ctx: Any) -> None:
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except UserError as error:
            print(f"beliefwatch: {printable(str(error))}", file=sys.stderr)
            status = 2
        except BrokenPipeError:  # as in `beliefwatch check | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            status = 141
        raise typer.Exit(status or 0)


_app = typer.Typer(
    cls=_LazyGroup,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nexamples:\n  beliefwatch demo\n  beliefwatch check",
)


@_app.callback(invoke_without_command=True)
def _top_level(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Notices when an agent stops saving what it is told, nudges it, and verifies the result."""
    if version:
        from importlib import metadata

        print(f"beliefwatch {metadata.version('beliefwatch')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())
        raise typer.Exit(2)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        atexit.register(gc.freeze)  # or Python walks every object once more as it exits
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        typer.main.get_command(_app).main(
            ["--help"] if words[:1] == ["help"] else words, "beliefwatch"
        )
    except SystemExit as stop:  # typer always ends with one
        return int(stop.code or 0)
    return 0

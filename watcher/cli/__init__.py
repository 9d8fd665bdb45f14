"""The command line. A command's module is imported only when it is run.

Each module has a docstring, `EXAMPLES`, `configure(parser)` and `run(args) -> status`.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from watcher.errors import UserError

COMMANDS = {
    "Start": {
        "demo": "see a scripted agent freeze, with and without the watcher",
        "check": "look once: are the agents' beliefs alive?",
        "init": "write a commented config from what is on this machine",
        "doctor": "test sources and channels, without sending a turn",
    },
    "Watch": {
        "run": "the daemon, with its dashboard and metrics",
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
_NAMES = [name for group in COMMANDS.values() for name in group]


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(words)
        sys.stdout.flush()
    except UserError as error:
        from watcher.sanitize import printable

        print(f"beliefwatch: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `beliefwatch check | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status


def _dispatch(words: list[str]) -> int:
    name = words[0] if words else "--help"
    if name in ("-h", "--help", "help"):
        print(_overview())
        return 0 if words else 2
    if name == "--version":
        from importlib.metadata import version

        print(f"beliefwatch {version('beliefwatch')}")
        return 0
    if name not in _NAMES:
        from difflib import get_close_matches

        nearest = get_close_matches(name, _NAMES, 1)
        advice = f"did you mean `{nearest[0]}`?" if nearest else "see `beliefwatch --help`"
        raise UserError(f"unknown command `{name}`; {advice}")
    module = import_module(f"watcher.cli.{name}")
    examples = "\n".join(f"  {line.strip()}" for line in module.EXAMPLES.strip().splitlines())
    parser = argparse.ArgumentParser(
        prog=f"beliefwatch {name}",
        description=module.__doc__,
        epilog=f"examples:\n{examples}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    module.configure(parser)
    status: int = module.run(parser.parse_args(words[1:]))
    return status


def _overview() -> str:
    lines = [
        "usage: beliefwatch COMMAND [--help] | --version",
        "",
        "Notices when an agent stops updating its beliefs, nudges it, and verifies that it worked.",
    ]
    for group, commands in COMMANDS.items():
        lines += ["", f"{group}:", *(f"  {name:9}{text}" for name, text in commands.items())]
    return "\n".join([*lines, "", "examples:", "  beliefwatch demo", "  beliefwatch check"])

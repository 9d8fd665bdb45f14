"""Play 21 days of a scripted companion that drops facts, with and without the watcher.

It needs no key and no network. The agent is a script; the watcher is the real one.
"""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from triggers.report.status import describe_nudge
from watcher.cli import declare, options
from watcher.demo.play import WITH, WITHOUT, Day, Demo, Side, write_config
from watcher.errors import UserError
from watcher.store.memory import MemoryStore

EXAMPLES = """
beliefwatch demo
beliefwatch demo --serve
beliefwatch demo --serve --listen 127.0.0.1:8080
"""


@declare.command(__doc__, EXAMPLES)
def command(
    as_json: options.AsJson = False,
    serve: Annotated[
        bool, Option("--serve", help="run the daemon and its dashboard on that history")
    ] = False,
    listen: Annotated[
        str | None, Option(metavar="ADDRESS", help="with --serve (default: 127.0.0.1:9787)")
    ] = None,
) -> int:
    options.at_most_one(json=as_json, serve=serve)
    if serve:
        from watcher.cli.demo_server import serve_demo

        return serve_demo(listen)
    if listen:
        raise UserError("--listen goes with --serve")
    with tempfile.TemporaryDirectory(prefix="beliefwatch-demo-") as folder:
        days = list(Demo(write_config(Path(folder)), MemoryStore(), time.time()).days())
    if as_json:
        options.print_json(_as_json(days))
    else:
        _show(days)
    return 0


def _as_json(days: Sequence[Day]) -> dict[str, object]:
    def outcome(side: Side) -> dict[str, object]:
        return {"state": side.state, "right": side.right, "beliefs": side.beliefs}

    nudges = (day.sides[WITH].nudge for day in days)
    return {
        "scripted": True,
        "facts": days[-1].topics,
        "without": outcome(days[-1].sides[WITHOUT]),
        "with": outcome(days[-1].sides[WITH]),
        "nudges": [describe_nudge(nudge, in_detail=True) for nudge in nudges if nudge],
    }


def _show(days: Sequence[Day]) -> None:
    from rich.text import Text

    from watcher.cli.status_view import plain_table, state_text, terminal

    def cell(side: Side, topics: int) -> Text:
        note = "edited today" if not side.days_unchanged else f"{side.days_unchanged}d old"
        if nudge := side.nudge:
            note = f"nudged: saved {len(nudge.saved)} of {len(nudge.facts)}"
        return Text.assemble(state_text(side.state), f" {side.right:2}/{topics:<2} {note}")

    console = terminal()
    console.print("The companion is scripted. The watcher is real, with word rules as its model.")
    console.print("After day 0 it still edits its file daily, but drops what it is told.\n")
    table = plain_table("Day", "The owner says", "Without the watcher", "With the watcher")
    table.columns[1].no_wrap, table.columns[1].overflow = True, "ellipsis"
    table.columns[1].max_width = max(14, console.width - 68)
    for day in days:
        cells = (cell(day.sides[side], day.topics) for side in (WITHOUT, WITH))
        table.add_row(str(day.number), day.said, *cells)
    console.print(table)
    console.print("n/m: facts about the owner that the beliefs have right.", style="dim")
    nudges = [nudge for day in days if (nudge := day.sides[WITH].nudge)]
    if nudges:
        console.print("\nThe first nudge\n", style="bold")
        console.print(nudges[0].text, style="italic")
    last = days[-1]
    console.print(
        f"\nAfter {last.number} days: {last.sides[WITHOUT].right} of {last.topics} facts right "
        f"without the watcher, and {last.sides[WITH].right} with it ({len(nudges)} nudges).",
        style="bold",
    )
    console.print("See it in the dashboard: beliefwatch demo --serve")
    console.print("Now try your own agent: beliefwatch check")

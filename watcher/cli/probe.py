"""Plant something in a scratch copy of an agent, and ask for it early and late.

It states its cost first, and never plays in the live agent. A confirmed drop forces a refresh.
Scenarios: retention, goal, leakage, document, compaction, sequence, resources, or a YAML file.
Exit status: 0 passed, 1 a confirmed drop or a leak, 2 bad usage or refused, 3 not measured.
"""

import random
import signal
import sys
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from triggers.domain.delivery import Answer
from triggers.domain.reasons import Reason
from triggers.inputs import Mode, RaiseReason
from watcher.cli import declare, options
from watcher.cli.progress import progress_bar
from watcher.engine.once import look_once
from watcher.engine.runner import Runner
from watcher.errors import UserError
from watcher.sanitize import one_line
from watcher.store.memory import MemoryStore
from watcher.store.read_only import copy_state

if TYPE_CHECKING:
    from watcher.lab.probing import Run
    from watcher.lab.records import Records
    from watcher.lab.results import ProbeResult

EXAMPLES = """
beliefwatch probe mira --dry-run
beliefwatch probe mira
beliefwatch probe mira --scenario goal --scenario ./mine.yaml --repeats 12 --yes --json
"""


@declare.command(__doc__, EXAMPLES)
def command(
    agent_id: options.AgentName,
    scenarios: Annotated[
        list[str] | None, Option("--scenario", metavar="NAME", help="may be repeated")
    ] = None,
    repeats: Annotated[
        int | None, Option(metavar="N", help="of each scenario (default: 8)")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="plays the same conversations again")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="state the cost, and stop")] = False,
    yes: Annotated[bool, Option("-y", "--yes", help="accept the cost")] = False,
    no_refresh: Annotated[bool, Option("--no-refresh", help="measure, and send no nudge")] = False,
    config_file: options.ConfigFile = None,
    as_json: options.AsJson = False,
) -> int:
    from watcher.lab.probing import Run, confirmed_drop
    from watcher.lab.records import Records
    from watcher.lab.report.findings import probe_severity
    from watcher.store.database import Database
    from watcher.store.sql import SqlStore

    if repeats is not None and not 1 <= repeats <= 1000:
        raise UserError("--repeats must be from 1 to 1000")
    config = options.config_or_discovery(config_file)
    agent = options.agent_named(config, agent_id)
    store = copy_state(config.daemon, [agent.id]) if config.path else MemoryStore()
    (view,) = look_once([agent], store)
    names = [
        str(Path(name).absolute()) if Path(name).is_file() else name for name in scenarios or ()
    ]
    probes = Run(agent, view, store.agent(agent.id).cursor, names, repeats)
    print(one_line(probes.cost()), file=sys.stderr if as_json else sys.stdout, flush=True)
    if dry_run:
        if as_json:
            options.print_json({"agent": agent.id, "max_turns": probes.turns})
        return 0
    if not yes:
        _agree(probes)
    with ExitStack() as stack:
        records = runner = None
        if config.path:
            database = stack.enter_context(closing(Database.open(config.daemon)))
            records, runner = Records(database), Runner(agent, SqlStore(database))
            runner.poll(mode=Mode.LOOK_ONLY)
        results = _play(probes, records, seed, as_json)
        drops = [drop for result in results if (drop := confirmed_drop(result))]
        refresh = _refresh(runner, drops) if drops and runner and not no_refresh else None
    if as_json:
        options.print_json({"agent": agent.id, "probes": results, "refresh": refresh})
    elif refresh:
        options.say(f"\n{refresh}")
    if any(probe_severity(result) == "critical" for result in results):
        return 1
    return 0 if all(result.overall for result in results) else 3


def _agree(probes: "Run") -> None:
    if sys.stdin.isatty():
        print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UserError("nothing was played")
    elif probes.turns > probes.settings.max_turns:
        limit = probes.settings.max_turns
        raise UserError(f"that is above `probes.max_turns` ({limit:,}); pass --yes to accept it")


def _play(
    probes: "Run", records: "Records | None", seed: int | None, as_json: bool
) -> "list[ProbeResult]":
    from watcher.lab.terminal import lines

    for number in (signal.SIGTERM, signal.SIGHUP):  # so that the scratch copy is ended too
        signal.signal(number, signal.default_int_handler)
    seed = random.randrange(10**6) if seed is None else seed
    played = count(1)
    with progress_bar() as show:
        results = list(
            probes.play(seed, records, lambda: show("Playing", next(played) / probes.turns))
        )
    for result in results if not as_json else ():
        options.say("\n".join(("", *lines(result))))
    return results


def _refresh(runner: Runner, drops: list[Reason]) -> str:
    for drop in drops[1:]:
        runner.apply(RaiseReason(drop), Mode.LOOK_ONLY)
    for send in runner.poll(RaiseReason(drops[0])).sends:
        receipt = runner.deliver(send)
        if receipt and receipt.answer in (Answer.ACCEPTED, Answer.LEFT):
            return f"Nudge {send.nudge_id} was handed over, to refresh the live conversation."
        if receipt:
            return f"Nudge {send.nudge_id} did not get through; the daemon will try again."
    view = runner.view()
    hold = view.subject.hold if view else None
    return (
        f"A refresh is due, and waits: {hold.detail.rstrip('.')}." if hold else "A refresh is due."
    )

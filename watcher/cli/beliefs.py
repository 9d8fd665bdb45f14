"""Show the beliefs and their history, put an earlier version back, or purge entries.

`restore` and `purge` show what they would do, and do it only once you agree.
"""

import argparse
from collections.abc import Sequence

from triggers.clock import counted, iso, local_time
from triggers.domain.beliefs import SHARED
from triggers.facts import Facts
from triggers.state.view import SubjectView
from watcher.cli import options
from watcher.cli.stored import agreed, open_database
from watcher.config import AgentConfig
from watcher.engine.runner import Runner
from watcher.errors import UserError
from watcher.ledger import EntryHistory, acts, edits, entry_histories, erasure
from watcher.sanitize import one_line
from watcher.store.database import Database
from watcher.store.history import History, Version
from watcher.store.sql import SqlStore

EXAMPLES = """
beliefwatch beliefs log mira
beliefwatch beliefs show mira --at 2026-04-07
beliefwatch beliefs restore mira --version 12
beliefwatch beliefs purge mira "Alder Street" --yes
"""

_ACTIONS = {
    "log": "each entry's history and source, the versions, and the operator's acts",
    "show": "the beliefs as they stood",
    "restore": "write an earlier version back; what it replaces is kept",
    "purge": "remove the entries that hold some text, and erase it from the store",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    for name, text in _ACTIONS.items():
        example = next(line for line in EXAMPLES.splitlines() if f" {name} " in line)
        action = actions.add_parser(name, help=text, description=text, epilog=f"example: {example}")
        action.add_argument("agent", metavar="AGENT")
        if name == "purge":
            action.add_argument("text", metavar="TEXT", help="in any case; for every owner")
        else:
            action.add_argument("--owner", help="where beliefs are kept per owner")
        if name in ("show", "restore"):
            which = action.add_mutually_exclusive_group(required=name == "restore")
            which.add_argument("--at", type=options.moment, metavar="TIME", help="as of then")
            which.add_argument("--version", type=int, metavar="N", help="as `log` numbers them")
        if name in ("restore", "purge"):
            action.add_argument("--yes", action="store_true", help="do it without asking")
        else:
            options.add_json(action)
        options.add_config(action)


def run(args: argparse.Namespace) -> int:
    config = options.required_config(args)
    agent = options.agent_named(config, args.agent)
    with open_database(config) as database:
        runner = Runner(agent, SqlStore(database))
        runner.poll(Facts(only_looking=True))
        {"log": _log, "show": _show, "restore": _restore, "purge": _purge}[args.action](
            args, runner, database
        )
    return 0


def _log(args: argparse.Namespace, runner: Runner, database: Database) -> None:
    history, owner = History(database), _whose(runner, args.owner)
    entries = entry_histories(history.ledger(runner.id, owner))
    versions, done = history.versions(runner.id, owner), acts.acts_on(database, runner.id)
    if args.json:
        options.print_json(
            {
                "entries": [_entry_json(entry) for entry in entries],
                "versions": [_version_json(version) for version in versions],
                "acts": [
                    {"at": iso(a.at), "action": a.action, "user": a.user, "detail": a.detail}
                    for a in done
                ],
            }
        )
        return
    for entry in entries:
        options.say("\n".join(_entry_lines(entry, runner.config)))
    options.say("\nVersions")
    for version in versions:
        counts = f"+{len(version.diff.added)} -{len(version.diff.removed)}" if version.diff else ""
        options.say(f"{version.id:6}  {_when(version.at, runner.config)}  {version.kind} {counts}")
    if done:
        options.say("\nThe operator's acts")
    for act in done:
        options.say(f"  {_when(act.at, runner.config)}  {act.action} by {act.user}: {act.detail}")


def _show(args: argparse.Namespace, runner: Runner, database: Database) -> None:
    history = History(database)
    version = _version(args, runner, history)
    files = history.files(version)
    if args.json:
        shown = [
            {"name": f.name, "text": f.text, "entries": [e.text for e in f.entries]} for f in files
        ]
        options.print_json({**_version_json(version), "files": shown})
        return
    for file in files:
        options.say(f"==> {file.name}, version {version.id} of {_when(version.at, runner.config)}")
        options.say(file.text.rstrip("\n"))


def _restore(args: argparse.Namespace, runner: Runner, database: Database) -> None:
    history = History(database)
    version = _version(args, runner, history)
    plan = edits.plan_restore(runner, history, version)
    _preview(plan)
    if not plan.edits:
        options.say(f"There is nothing to restore from version {version.id}.")
    elif agreed(args, f"Restore version {version.id}?"):
        edits.carry_out(runner, plan)
        replaced = {edit.file.name: edit.file.text for edit in plan.edits if edit.file.text}
        kept = next(
            v.id
            for v in reversed(history.versions(runner.id, version.owner))
            if replaced.items() <= {file.name: file.text for file in history.files(v)}.items()
        )
        detail = f"version {version.id} was written back; version {kept} is what it replaced"
        acts.record(database, runner.id, "restore", detail)
        options.say(f"Done: {detail}.")


def _purge(args: argparse.Namespace, runner: Runner, database: Database) -> None:
    stored = edits.purge_pattern(args.text, History(database), runner.id)
    plan = edits.plan_purge(runner, edits.literal(args.text))
    records = erasure.erase(database, runner.id, stored, preview=True)
    _preview(plan)
    if not plan.edits and not records:
        options.say("Neither the beliefs nor the store hold that text.")
        return
    options.say(f"{counted(records, 'stored record')} would lose that text, for good.")
    if agreed(args, "Purge it?"):
        edits.carry_out(runner, plan)
        records = erasure.erase(database, runner.id, stored)
        detail = f"{counted(len(plan.edits), 'file')} edited, {counted(records, 'record')} erased"
        acts.record(database, runner.id, "purge", detail)
        options.say(f"Done: {detail}. The agent's own transcript is not touched.")


def _preview(plan: edits.Plan) -> None:
    for line in (*(line for edit in plan.edits for line in edit.preview()), *plan.notes):
        options.say(line)


def _whose(runner: Runner, owner: str | None) -> str:
    """The owner that the versions are stored under."""
    view: SubjectView | None = runner.view(owner)
    if view is None:
        raise UserError(f"{runner.id} has no owner named `{owner}`")
    if owner is None and view.subject.track and view.agent.many_owners:
        raise UserError(f"{runner.id} keeps beliefs for each owner; name one with --owner")
    return view.subject.owner if view.subject.track else SHARED


def _version(args: argparse.Namespace, runner: Runner, history: History) -> Version:
    if args.version is not None:
        found = [version for version in history.versions(runner.id) if version.id == args.version]
        if not found:
            raise UserError(f"{runner.id} has no version {args.version}; see `beliefs log`")
        return found[0]
    versions = history.versions(runner.id, _whose(runner, args.owner))
    if not versions:
        raise UserError(f"the beliefs of {runner.id} have never been read; see `beliefwatch check`")
    standing = [version for version in versions if args.at is None or version.at <= args.at]
    if not standing:
        raise UserError(
            f"the oldest version that is kept is of {_when(versions[0].at, runner.config)}"
        )
    return standing[-1]


def _when(at: float, agent: AgentConfig) -> str:
    return f"{local_time(at, agent.settings.zone):%Y-%m-%d %H:%M}"


def _times(entry: EntryHistory) -> dict[str, float | None]:
    return {
        "first_seen": entry.first_seen,
        "changed": entry.changed,
        "last_confirmed": entry.confirmed,
        "removed": entry.removed,
    }


def _entry_lines(entry: EntryHistory, agent: AgentConfig) -> Sequence[str]:
    times = (
        f"{name.replace('_', ' ')} {_when(at, agent)}" for name, at in _times(entry).items() if at
    )
    source = f"{entry.provenance}{f' ({entry.tool})' if entry.tool else ''}"
    if entry.quote:
        source += f', {_when(entry.quote.at, agent)}: "{entry.quote.text}"'
    details = [f"{entry.file}; {', '.join(times)}", f"source: {source}"]
    details += [f"was: {text}" for text in entry.earlier[-3:]]
    return [
        f"{'x' if entry.removed else '-'} {one_line(entry.text)}",
        *(f"    {one_line(d)}" for d in details),
    ]


def _entry_json(entry: EntryHistory) -> dict[str, object]:
    return {
        "text": entry.text,
        "file": entry.file,
        **{name: None if at is None else iso(at) for name, at in _times(entry).items()},
        "provenance": entry.provenance,
        "tool": entry.tool or None,
        "turn": entry.quote and {"at": iso(entry.quote.at), "text": entry.quote.text},
        "earlier": entry.earlier,
    }


def _version_json(version: Version) -> dict[str, object]:
    return {"version": version.id, "at": iso(version.at), "kind": version.kind}

"""Show the beliefs and their history, put an earlier version back, or purge entries.

`restore` and `purge` show what they would do, and do it only once you agree.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from triggers.clock import counted, iso, local_time
from triggers.inputs import Mode
from triggers.state.view import SubjectView
from watcher.cli import declare, options
from watcher.cli.stored import agreed, open_database
from watcher.config import AgentConfig
from watcher.engine.runner import Runner
from watcher.errors import UserError
from watcher.ledger import EntryHistory, acts, edits, entry_histories
from watcher.ledger.purge import Purge
from watcher.sanitize import one_line
from watcher.store.database import Database
from watcher.store.history import History, Version
from watcher.store.sql import SqlStore

_LOG = "beliefwatch beliefs log mira"
_SHOW = "beliefwatch beliefs show mira --at 2026-04-07"
_RESTORE = "beliefwatch beliefs restore mira --version 12"
_PURGE = 'beliefwatch beliefs purge mira "Alder Street" --yes'

_Owner = Annotated[str | None, Option(metavar="NAME", help="where beliefs are kept per owner")]
_At = Annotated[float | None, options.time_option("as of then")]
_Number = Annotated[int | None, Option("--version", metavar="N", help="as `log` numbers them")]


@contextmanager
def _opened(config_file: Path | None, agent_id: str) -> Iterator[tuple[Runner, Database]]:
    """The agent's runner, up to date with its files."""
    config = options.required_config(config_file)
    agent = options.agent_named(config, agent_id)
    with open_database(config) as database:
        runner = Runner(agent, SqlStore(database))
        runner.poll(mode=Mode.LOOK_ONLY)
        yield runner, database


@declare.command("List the entries, versions and operator actions.", _LOG)
def log(
    agent_id: options.AgentName,
    owner: _Owner = None,
    as_json: options.AsJson = False,
    config_file: options.ConfigFile = None,
) -> int:
    with _opened(config_file, agent_id) as (runner, database):
        _log(runner, database, _whose(runner, owner), as_json)
    return 0


@declare.command("The beliefs as they were at some time.", _SHOW)
def show(
    agent_id: options.AgentName,
    owner: _Owner = None,
    at: _At = None,
    number: _Number = None,
    as_json: options.AsJson = False,
    config_file: options.ConfigFile = None,
) -> int:
    options.at_most_one(at=at, version=number)
    with _opened(config_file, agent_id) as (runner, database):
        history = History(database)
        if at is None and number is None:
            _await_settling(runner, owner)
        _show(runner, history, _version(runner, history, owner, at, number), as_json)
    return 0


@declare.command("Write an earlier version back; what it replaces is kept.", _RESTORE)
def restore(
    agent_id: options.AgentName,
    owner: _Owner = None,
    at: _At = None,
    number: _Number = None,
    yes: options.Yes = False,
    config_file: options.ConfigFile = None,
) -> int:
    options.at_most_one(at=at, version=number)
    if at is None and number is None:
        raise UserError("one of the arguments --at --version is required")
    with _opened(config_file, agent_id) as (runner, database):
        _restore(runner, database, _version(runner, History(database), owner, at, number), yes)
    return 0


@declare.command("Erase some text from the beliefs and from the store.", _PURGE)
def purge(
    agent_id: options.AgentName,
    text: Annotated[str, Argument(metavar="TEXT", help="in any case; for every owner")],
    yes: options.Yes = False,
    config_file: options.ConfigFile = None,
) -> int:
    with _opened(config_file, agent_id) as (runner, database):
        _purge(runner, database, text, yes)
    return 0


command = declare.group(
    __doc__,
    "\n".join([_LOG, _SHOW, _RESTORE, _PURGE]),
    log=log,
    show=show,
    restore=restore,
    purge=purge,
)


def _log(runner: Runner, database: Database, owner: str, as_json: bool) -> None:
    history = History(database)
    entries = entry_histories(history.ledger(runner.id, owner))
    versions, done = history.versions(runner.id, owner), acts.acts_on(database, runner.id)
    if as_json:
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


def _show(runner: Runner, history: History, version: Version, as_json: bool) -> None:
    files = history.files(version)
    if as_json:
        shown = [
            {"name": f.name, "text": f.text, "entries": [e.text for e in f.entries]} for f in files
        ]
        options.print_json({**_version_json(version), "files": shown})
        return
    if not files:
        options.say(f"There is no file in version {version.id}.")
    for file in files:
        options.say(f"==> {file.name}, version {version.id} of {_when(version.at, runner.config)}")
        options.say(file.text.rstrip("\n") or "\n".join(entry.text for entry in file.entries))


def _restore(runner: Runner, database: Database, version: Version, yes: bool) -> None:
    history = History(database)
    plan = edits.plan_restore(runner, history, version)
    _preview(plan)
    if not plan.edits:
        options.say(f"There is nothing to restore from version {version.id}.")
    elif agreed(yes, f"Restore version {version.id}?"):
        edits.carry_out(runner, plan)
        replaced = {edit.file.name: edit.file.text for edit in plan.edits if edit.file.text}
        kept = (
            f"; version {v.id} is what it replaced"
            for v in reversed(history.versions(runner.id, version.owner))
            if replaced and replaced.items() <= {f.name: f.text for f in history.files(v)}.items()
        )
        detail = f"version {version.id} was written back{next(kept, '')}"
        acts.record(database, runner.id, "restore", detail)
        options.say(f"Done: {detail}.")


def _purge(runner: Runner, database: Database, text: str, yes: bool) -> None:
    purge = Purge(runner, database, text)
    records, files = purge.erasure.count(), len(purge.plan.edits)
    _preview(purge.plan)
    if files or records:
        options.say(f"{counted(records, 'stored record')} would lose that text, for good.")
        if not agreed(yes, "Purge it?"):
            return
        detail = f"{counted(files, 'file')} edited, {counted(purge.carry_out(), 'record')} erased"
        acts.record(database, runner.id, "purge", detail)
        done = f"Done: {detail}. The agent's own transcript is not touched."
    else:
        done = "Neither the beliefs nor the store hold that text."
        if yes:  # the transcript may, and may be read again
            purge.keep_out()
    if places := purge.remains():
        raise UserError(
            f"the text is still in {'; '.join(places)}. Remove it there by hand, then purge again."
        )
    options.say(done)


def _preview(plan: edits.Plan) -> None:
    for line in (*(line for edit in plan.edits for line in edit.preview()), *plan.notes):
        options.say(line)


def _await_settling(runner: Runner, owner: str | None) -> None:
    """What was written in the last few seconds is no version yet."""
    view = runner.view(owner)
    if view and view.beliefs and view.beliefs.unsettled:
        time.sleep(max(0.0, view.beliefs.unsettled.ready_at - runner.clock()))
        runner.poll(mode=Mode.LOOK_ONLY)


def _whose(runner: Runner, owner: str | None) -> str:
    """The owner that the versions are stored under."""
    view: SubjectView | None = runner.view(owner)
    if view is None:
        raise UserError(f"{runner.id} has no owner named `{owner}`")
    if owner is None and view.subject.beliefs and view.agent.many_owners:
        raise UserError(f"{runner.id} keeps beliefs for each owner; name one with --owner")
    return view.beliefs_owner


def _version(
    runner: Runner, history: History, owner: str | None, at: float | None, number: int | None
) -> Version:
    if number is not None:
        whose = None if owner is None else _whose(runner, owner)
        found = [version for version in history.versions(runner.id, whose) if version.id == number]
        if len(found) > 1:
            whose = _whose(runner, owner)
            found = [version for version in found if version.owner == whose]
        if not found:
            raise UserError(f"{runner.id} has no version {number}; see `beliefs log`")
        return found[0]
    versions = history.versions(runner.id, _whose(runner, owner))
    if not versions:
        raise UserError(f"the beliefs of {runner.id} have never been read; see `beliefwatch check`")
    earlier = [version for version in versions if at is None or version.at <= at]
    if not earlier:
        raise UserError(
            f"the oldest version that is kept is of {_when(versions[0].at, runner.config)}"
        )
    return earlier[-1]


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

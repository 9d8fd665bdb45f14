"""The operator's `restore` and `purge`: each is planned, shown, and only then carried out."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from adapters.formats.beliefs.editing import text_without, write_text
from adapters.protocols import GuardsBeliefs, SourceError
from triggers.domain.beliefs import BeliefFile
from triggers.domain.readings import HoldCause, Reading
from triggers.inputs import Edit, Mode, Observation
from watcher.engine.runner import Runner
from watcher.errors import UserError
from watcher.store.history import History, Version

_SHORTEST_PURGE = 3


@dataclass(frozen=True)
class FileEdit:
    owner: str
    file: BeliefFile  # as it is now; with no text if it is gone
    text: str

    def preview(self) -> Iterator[str]:
        old, new = self.file.text.splitlines(), self.text.splitlines()
        return difflib.unified_diff(old, new, self.file.path, self.file.path, lineterm="", n=1)


@dataclass
class Plan:
    edits: list[FileEdit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plan_restore(runner: Runner, history: History, version: Version) -> Plan:
    present = {file.name: file for file in _read(runner).get(version.owner, ())}
    plan = Plan()
    for old in history.files(version):
        gone = BeliefFile(old.name, (), 0, path=old.path)
        now = present.pop(old.name, None) or gone
        if now is gone and old.path and Path(old.path).is_file():
            plan.notes.append(f"{old.path} is not among the readable beliefs, and stays as it is.")
        elif now.text != old.text:
            plan.edits.append(FileEdit(version.owner, now, old.text))
    plan.notes += [f"{name} did not exist then, and stays as it is." for name in present]
    _refuse_harm(runner, plan)
    return plan


def purge_pattern(text: str, history: History, agent: str) -> re.Pattern[str]:
    """That text in any case and wrapping, and the owner's turns that its entries rested on."""
    if len(text.strip()) < _SHORTEST_PURGE:
        raise UserError(f"give at least {_SHORTEST_PURGE} characters of the text to purge")
    named = literal(text)
    quotes = {
        line.quote.text for line in history.ledger(agent) if line.quote and named.search(line.text)
    }
    return re.compile("|".join([named.pattern, *map(re.escape, sorted(quotes))]), re.IGNORECASE)


def literal(text: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)


def plan_purge(runner: Runner, pattern: re.Pattern[str]) -> Plan:
    plan = Plan()
    for owner, files in _read(runner).items():
        for file in files:
            text = text_without(file, pattern)
            if text != file.text:
                plan.edits.append(FileEdit(owner, file, text or ""))
                _refuse_harm(runner, plan)
            if text is None:
                raise UserError(
                    f"{file.path or file.name}: those entries cannot be cut out without disturbing "
                    "others. Remove them by hand, then purge again to erase the stored copies."
                )
            if pattern.search(text):
                plan.notes.append(f"{file.name} also has it outside any entry; edit that by hand.")
    return plan


def carry_out(runner: Runner, plan: Plan) -> None:
    """What it replaces is stored first, and the change is credited to no nudge."""
    runner.poll(None, Mode.FINAL_LOOK)
    present = _read(runner)
    for edit in plan.edits:
        now = next((f.text for f in present.get(edit.owner, ()) if f.name == edit.file.name), "")
        if now != edit.file.text:
            raise UserError(f"{edit.file.path} changed after the preview; nothing was written")
    try:
        for edit in plan.edits:
            write_text(Path(edit.file.path), edit.text)
    except SourceError as error:
        raise UserError(str(error)) from None
    runner.poll(None, Mode.FINAL_LOOK, Observation(edit=Edit.BY_OPERATOR))


def _read(runner: Runner) -> dict[str, tuple[BeliefFile, ...]]:
    try:
        reading = runner.reader.read(runner.store.agent(runner.id).cursor)
    except SourceError:
        reading = Reading(b"")
    return reading.beliefs or {}


def _refuse_harm(runner: Runner, plan: Plan) -> None:
    if not plan.edits:
        return
    if isinstance(runner.reader, GuardsBeliefs):
        raise UserError(f"not written. {runner.reader.instead_of_writing()}")
    if not all(edit.file.path for edit in plan.edits):
        raise UserError("not written: these beliefs are not files here. Change them at the agent.")
    view = runner.view()
    if view and any(hold.cause is HoldCause.BUSY for hold in view.agent.holds):
        raise UserError(
            "not written: the agent is at work, and may be writing too. Try again soon."
        )

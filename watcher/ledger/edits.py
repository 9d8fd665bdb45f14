"""The files' side of `restore` and `purge`: each is planned, shown, and only then carried out."""

import difflib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from adapters.formats.beliefs import editing
from adapters.formats.beliefs.cutting import lines_holding, text_without
from adapters.formats.beliefs.documents import parse_entries
from adapters.protocols import GuardsBeliefs, SourceError
from triggers.domain.beliefs import BeliefFile
from triggers.domain.readings import HoldCause, Reading
from triggers.inputs import Edit, Mode, Observation
from triggers.text.phrases import Phrases
from watcher.engine.runner import Runner
from watcher.errors import UserError
from watcher.store.history import History, Version


@dataclass(frozen=True)
class FileEdit:
    owner: str
    file: BeliefFile  # as it is now; with no text if it is gone
    text: str
    old: bytes | None = None
    new: bytes = b""

    def preview(self) -> Iterator[str]:
        old, new = self.file.text.splitlines(), self.text.splitlines()
        return difflib.unified_diff(old, new, self.file.path, self.file.path, lineterm="", n=1)


@dataclass
class Plan:
    edits: list[FileEdit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unreadable: dict[str, tuple[BeliefFile, ...]] | None = None  # what no step would store


def plan_restore(runner: Runner, history: History, version: Version) -> Plan:
    beliefs, wanted = _read(runner).beliefs, history.files(version)
    if not wanted:
        raise UserError(f"version {version.id} has no file to write back")
    last = history.files(history.versions(runner.id, version.owner)[-1])
    is_broken = beliefs is None and all(file.path for file in wanted)
    if is_broken:
        known = {file.name: replace(file, entries=()) for file in wanted} | {
            f.name: f for f in last
        }
        found = tuple(filter(None, map(_from_disk, known.values())))
    else:
        found = last if beliefs is None else beliefs.get(version.owner, ())
    plan = Plan(unreadable={version.owner: found} if is_broken and found else None)
    present = {file.name: file for file in found}
    for old in wanted:
        now = present.pop(old.name, None)
        if now is None and _from_disk(old):
            raise UserError(f"not written: {old.path} is no longer among the agent's beliefs")
        if now is None or now.text != old.text:
            now = now or BeliefFile(old.name, (), 0, path=old.path)
            _refuse_harm(runner, now)
            _refuse_broken(old, version)
            plan.edits.append(_edit(version.owner, now, old.text, mend=True))
    plan.notes += [f"{name} did not exist then, and stays as it is." for name in present]
    return plan


def plan_purge(runner: Runner, text: Phrases) -> Plan:
    plan = Plan()
    for owner, files in (_read(runner).beliefs or {}).items():
        for file in files:
            rest = text_without(file, text.found_in)
            if rest == file.text:
                continue
            _refuse_harm(runner, file)
            if rest is None:
                raise UserError(
                    f"{file.path}: those entries cannot be cut out without disturbing others. "
                    "Remove them by hand, then purge again to erase the stored copies."
                )
            plan.edits.append(_edit(owner, file, rest))
    return plan


def present_files(runner: Runner, history: History) -> list[BeliefFile]:
    """Where the beliefs cannot be read as such, the text of the files that last held them."""
    if (beliefs := _read(runner).beliefs) is not None:
        return [file for files in beliefs.values() for file in files]
    newest = {version.owner: version for version in history.versions(runner.id)}
    last = (file for version in newest.values() for file in history.files(version))
    # Of pushed beliefs the store has the only copy, so only the names stand outside it.
    found = (_from_disk(f) if f.path else BeliefFile(f.name, (), 0) for f in last)
    return list(filter(None, found))


def places_of(text: Phrases, files: list[BeliefFile]) -> Iterator[str]:
    for file in files:
        if text.found_in(file.text):
            lines = lines_holding(file.text.split("\n"), text.found_in)
            yield (file.path or file.name) + "".join(f", line {n + 1}" for n in lines[:5])


def carry_out(runner: Runner, plan: Plan) -> None:
    """What it replaces is stored first, and the change is credited to no nudge."""
    if not plan.edits:
        return
    runner.poll(None, Mode.FINAL_LOOK)
    if plan.unreadable:
        runner.push(Reading(b"", beliefs=plan.unreadable), Edit.BY_OPERATOR, Mode.FINAL_LOOK)
    try:
        with ExitStack() as stack:  # all are held before any is written
            files = [stack.enter_context(editing.held(e.file.path, e.old)) for e in plan.edits]
            for edit, file in zip(plan.edits, files, strict=True):
                if file:
                    editing.overwrite(file, edit.old or b"", edit.new)
                else:
                    editing.create(edit.file.path, edit.new)
        written = [editing.read_bytes(edit.file.path) or b"" for edit in plan.edits]
    except SourceError as error:
        raise UserError(str(error)) from None
    runner.poll(None, Mode.FINAL_LOOK, Observation(edit=Edit.BY_OPERATOR))
    for edit, data in zip(plan.edits, written, strict=True):
        if not data.startswith(edit.new):
            raise UserError(
                f"{edit.file.path} was written, but another program has changed it since"
            )


def _read(runner: Runner) -> Reading:
    with suppress(SourceError):
        return runner.reader.read(runner.store.agent(runner.id).cursor)
    return Reading(b"")


def _bytes(path: str) -> bytes | None:
    try:
        return editing.read_bytes(path) if path else None
    except SourceError as error:
        raise UserError(str(error)) from None


def _from_disk(file: BeliefFile) -> BeliefFile | None:
    """Its present text, with the entries that it had."""
    data = _bytes(file.path)
    return None if data is None else replace(file, text=editing.text_of(data))


def _edit(owner: str, file: BeliefFile, text: str, mend: bool = False) -> FileEdit:
    old = _bytes(file.path)
    if editing.text_of(old or b"") != file.text:
        raise UserError(f"{file.path} is being changed; nothing was written")
    new = editing.respelled(old or b"", text, mend)
    if new is None:
        raise UserError(f"not written: the encoding of {file.path} cannot hold that text")
    return FileEdit(owner, file, text, old, new)


def _refuse_broken(file: BeliefFile, version: Version) -> None:
    start = f"not written: version {version.id} of {file.name}"
    try:
        entries = parse_entries(file.text, file.name)
    except SourceError as error:
        raise UserError(f"{start} is itself not readable ({error})") from None
    if file.entries and not entries:
        raise UserError(f"{start} lost its text in a purge. `beliefs show` lists its entries.")


def _refuse_harm(runner: Runner, file: BeliefFile) -> None:
    if isinstance(runner.reader, GuardsBeliefs):
        raise UserError(f"not written. {runner.reader.instead_of_writing()}")
    if not file.path:
        raise UserError("not written: these beliefs are not files here. Change them at the agent.")
    view = runner.view()
    if view and any(hold.cause is HoldCause.BUSY for hold in view.agent.holds):
        raise UserError(
            "not written: the agent is at work, and may be writing too. Try again soon."
        )

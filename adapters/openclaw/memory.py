"""The belief files, and how much of each OpenClaw still shows to the model."""

import hashlib
import os
import re
import time
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from msgspec.structs import replace

from adapters.formats.beliefs.documents import parse_entries
from adapters.formats.text import decode, read_dated_bytes
from adapters.openclaw.gateway_state import LastWrite, read_state
from adapters.openclaw.install import OpenClawAgent
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile
from triggers.domain.readings import Hold, HoldCause

BELIEF_FILES = ("USER.md", "MEMORY.md", "memory.md")  # the last is read if the second is missing
# In the order in which they use up the prompt's budget.
PROMPT_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md")

_FILE_BUDGET, _USER_BUDGET, _TOTAL_BUDGET, _LEAST_BUDGET = 20_000, 4_000, 60_000, 64
_HEAD_SHARE = 0.75
_NOTICE_LENGTH = 92  # of the notice that replaces the middle, without the file's name
_WRITE_TAKES = 0.3
_TEMPLATE = "41e823430200869e3e4b13719a5e75a920ce18e29ffda201cf82daff412c1a4e"
_OLD_TEMPLATE = re.compile(r"# USER\.md - About Your Human.*^- \*\*Name:\*\*[ \t]*$", re.S | re.M)
_DROPPED = (
    "OpenClaw marked it untrusted. To clear the mark, ask the agent to delete the file with "
    "apply_patch and then write it again"
)


@dataclass(frozen=True)
class MemoryFiles:
    files: tuple[BeliefFile, ...]
    holds: tuple[Hold, ...]

    @property
    def unused(self) -> bool:
        return all(file.template for file in self.files)


def read_memory(agent: OpenClawAgent) -> MemoryFiles:
    if not os.path.isdir(agent.workspace):
        raise SourceError(f"{agent.workspace}: the workspace is missing, or is not a folder")
    # OpenClaw stores a mark just before it writes. Read in this order, a new text is never
    # paired with an old mark, and a second look tells a write in progress from an outside edit.
    for last_look in (False, True):
        contents = _contents(agent.workspace)
        state = read_state(agent, BELIEF_FILES)
        edited = [
            name
            for name, mark in state.marks.items()
            if mark.trusted and mark.sha256 != _sha256(contents.get(name, (b"", 0))[0])
        ]
        if last_look or all(abs(time.time() - state.marks[name].at) > 5 for name in edited):
            break
        time.sleep(_WRITE_TAKES)
    if not contents and state.marks:
        raise SourceError(f"{agent.workspace / max(state.marks)}: is missing")
    budgets = _budgets(agent)
    files = tuple(
        _belief_file(agent.workspace / name, data, at, state.marks.get(name), budgets[name.upper()])
        for name, (data, at) in contents.items()
    )
    harms = tuple(_harm(agent.workspace / name) for name in edited)
    return MemoryFiles(files or (_unwritten(agent.workspace),), harms + state.holds)


def _contents(workspace: Path) -> dict[str, tuple[bytes, float]]:
    names = [name for name in BELIEF_FILES if os.path.lexists(workspace / name)]
    if "MEMORY.md" in names and "memory.md" in names:
        names.remove("memory.md")
    return {name: read_dated_bytes(workspace / name) for name in names}


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data.decode(errors="replace").encode()).hexdigest()


def _harm(path: Path) -> Hold:
    return Hold(
        HoldCause.WOULD_HARM,
        f"{path} was changed outside the agent, so its next write would make OpenClaw mark it "
        "untrusted and stop loading it. Undo the change exactly, and tell the agent instead.",
    )


def _unwritten(workspace: Path) -> BeliefFile:
    anchor = next(filter(os.path.exists, [workspace / PROMPT_FILES[0]]), workspace)
    path = str(workspace / "MEMORY.md")
    return BeliefFile("MEMORY.md", (), os.path.getmtime(anchor), path=path, template=True)


def _belief_file(
    path: Path, data: bytes, at: float, mark: LastWrite | None, budget: int
) -> BeliefFile:
    text = decode(data, path)
    entries = parse_entries(text, path.name)
    if cut := _cut_lines(data.decode(errors="replace"), path.name, budget):
        lines = text.split("\n")
        starts = [entry.line for entry in entries[1:]] + [len(lines) + 1]
        entries = tuple(
            replace(entry, loaded=False)
            if entry.line < cut.stop and _last_line(lines, entry.line, following) >= cut.start
            else entry
            for entry, following in zip(entries, starts, strict=False)
        )
    return BeliefFile(
        path.name,
        entries,
        at,
        text,
        os.path.abspath(path),
        dropped=_DROPPED if mark and not mark.trusted else "",
        template=mark is None and (not entries or _is_template(text)),
    )


def _is_template(text: str) -> bool:
    return _sha256(" ".join(text.split()).encode()) == _TEMPLATE or bool(_OLD_TEMPLATE.match(text))


def _budgets(agent: OpenClawAgent) -> dict[str, int]:
    """The characters that each file may put in the prompt, by its name in capitals."""
    each = _limit(agent.setting("bootstrapMaxChars"), _FILE_BUDGET)
    left = _limit(agent.setting("bootstrapTotalMaxChars"), _TOTAL_BUDGET)
    budgets = {}
    for name in PROMPT_FILES:
        budget = min(each, left, _USER_BUDGET if name == "USER.md" else each)
        budgets[name.upper()] = budget if left >= _LEAST_BUDGET else 0
        try:
            text = read_dated_bytes(agent.workspace / name)[0].decode(errors="replace")
        except SourceError:
            continue
        left -= min(budget, _length(text.rstrip()))
    return budgets


def _limit(value: object, default: int) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < 1e12 else default


def _cut_lines(text: str, name: str, budget: int) -> range:
    """The lines, from 1, that are not wholly in the head or the tail that OpenClaw keeps."""
    text = text.rstrip()
    length = _length(text)
    if length <= budget:
        return range(0)
    kept = max(0, budget - _NOTICE_LENGTH - 2 * len(name))
    head, tail_start = int(kept * _HEAD_SHARE), length - int(kept * (1 - _HEAD_SHARE))
    ends = list(accumulate(_length(line) + 1 for line in text.split("\n")))
    first = next(number for number, end in enumerate(ends, 1) if end - 1 > head)
    last = next(number for number, end in enumerate(ends, 1) if end >= tail_start)
    return range(first, last + 1)


def _last_line(lines: list[str], start: int, following: int) -> int:
    while start + 1 < following and lines[start].strip() and not lines[start].startswith("#"):
        start += 1
    return start


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2  # as JavaScript counts

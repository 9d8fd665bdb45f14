"""The `codex` adapter: its settings, its discovery and its reader."""

import json
import os
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NoReturn

from msgspec.structs import replace

from adapters.codex.instructions import AGENTS, as_loaded, instructions_in, loading_inputs
from adapters.codex.records import CodexDialect
from adapters.codex.rollouts import (
    is_in_project,
    is_subagent,
    session_files,
    session_meta,
    thread_indexes,
    unrecorded,
)
from adapters.codex.writes import WriteAccess
from adapters.files.beliefs import read_beliefs
from adapters.files.patterns import Pattern
from adapters.formats.beliefs.git import git_versions
from adapters.formats.logs.transcripts import (
    busy,
    follow,
    lapsed,
    latest_sessions,
    newest,
    stamp_of,
    text_at,
)
from adapters.formats.repositories import checkout_of, in_main_checkout, real_folder
from adapters.formats.sqlite import database_stamp
from adapters.protocols import Context, Found, Paths, Source, SourceError
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.domain.readings import Caution, Hold, HoldCause, Reading
from triggers.domain.settings import about

_NOTES = "MEMORY.md"
_ROLLOUTS_TO_DISCOVER = 100
_THREADS_TO_JUDGE_ACCESS = 5  # one read-only run says little about the next
_HOOK = {
    "type": "command",
    "command": "beliefwatch hook --config CONFIG || true",
    "timeout": 10,
    "additionalContextLimit": 0,  # or Codex cuts a long nudge in the middle
}


class CodexSource(Source, frozen=True, kw_only=True):
    home: Annotated[Path | None, about("By default $CODEX_HOME, or ~/.codex.")] = None
    project: Annotated[
        Path | None, about("Only threads that began in or below this folder; by default all.")
    ] = None
    beliefs: Annotated[
        Paths | None, about("By default AGENTS.md and MEMORY.md in the project, or else in home.")
    ] = None

    def open(self, context: Context) -> "CodexReader":
        return CodexReader(self)

    @classmethod
    def discover(cls, home: Path, env: Mapping[str, str]) -> Sequence[Found]:
        root = _default_root(home, env)
        try:
            rollouts = session_files(root).rollouts
        except SourceError:
            return []
        hooks = json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [_HOOK]}]}})
        steps = (
            f"Merge this into {root / 'hooks.json'}, with the full path of beliefwatch.yaml for "
            f"CONFIG: {hooks}",
            "Start Codex and trust the hook in /hooks: until then it is skipped.",
        )
        projects = _projects(rollouts, home)
        found = []
        if _default_files(root) or (rollouts and not projects):
            found.append(Found("codex", {"home": str(root)}, {"type": "pull"}, steps))
        for project in projects:
            name = re.sub("[^a-z0-9]+", "-", project.name.lower())[:40].strip("-") or "project"
            settings = {"home": str(root), "project": str(project)}
            found.append(Found(f"codex-{name}", settings, {"type": "pull"}, steps))
        return found

    def holds_conversation(self, transcript: Path, folder: Path) -> bool:
        """Whether the thread that a hook was called from is one of this agent's."""
        root = self.home or _default_root(Path.home(), os.environ)
        return transcript.resolve().is_relative_to((root / "sessions").resolve()) and (
            self.project is None or is_in_project(str(folder), self.project)
        )

    def scratch(self, context: Context) -> NoReturn:
        raise SourceError(
            "Codex offers no copy that is known to be safe: a forked thread works on the real "
            "files, and runs the user's hooks"
        )


class CodexReader:
    def __init__(self, source: CodexSource) -> None:
        self._source = source
        self._patterns = [Pattern(str(path)) for path in source.beliefs or ()]
        self._holds: tuple[Hold, ...] = ()
        self._root = source.home or _default_root(Path.home(), os.environ)
        self._folder = source.project or self._root

    def stamp(self) -> Hashable:
        with suppress(SourceError):
            (rollouts, others), beliefs = session_files(self._root), self._belief_files()
            inputs = (path for file in beliefs for path in loading_inputs(self._root, file))
            files = (*rollouts.values(), *others, *beliefs, *inputs)
            indexes = map(database_stamp, thread_indexes(self._root))
            return stamp_of(files), lapsed(self._holds), *indexes
        return None

    def folders(self) -> Sequence[Path]:
        folders = dict.fromkeys(path.parent for path in self._belief_files())
        with suppress(SourceError):
            rollouts = newest(session_files(self._root).rollouts)
            folders |= dict.fromkeys(path.parent for *_, path in rollouts[:2])
        return [folder for folder in folders if folder.is_dir()][:6]

    def read(self, cursor: bytes | None) -> Reading:
        files, blind = self._beliefs()
        sessions = session_files(self._root)
        dialect = CodexDialect(self._source.project, self._belief_files())
        reading, working, _ = follow(sessions.rollouts, cursor, dialect, "Codex")
        reading.holds = self._holds = busy(working)
        reading.blind += (*unrecorded(self._root, sessions), *blind)
        if not blind:
            reading.beliefs = {SHARED: tuple(as_loaded(self._root, file) for file in files)}
            _report_read_only(reading, files[0].path)
        return reading

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        return git_versions(Path(file.path), file.name)

    def _belief_files(self) -> list[Path]:
        if not self._patterns:
            return _default_files(self._folder)
        with suppress(SourceError):  # `_beliefs` says why
            return [Path(path) for pattern in self._patterns for path, _ in pattern.matches()]
        return []

    def _beliefs(self) -> tuple[list[BeliefFile], tuple[str, ...]]:
        """The files, or else why not."""
        patterns = self._patterns or [Pattern(str(path)) for path in _default_files(self._folder)]
        if not patterns:
            advice = "set `beliefs` to the file that Codex is told to keep up"
            return [], (f"{self._folder}: has no AGENTS.md or {_NOTES}; {advice}",)
        by_owner, blind = read_beliefs(patterns)
        files = (file for own in (by_owner or {}).values() for file in own)
        return [replace(file, label=file.path) for file in files], blind


def _report_read_only(reading: Reading, path: str) -> None:
    threads = latest_sessions(reading.cursor)[:_THREADS_TO_JUDGE_ACCESS]
    access = {thread.extra.get("access") or WriteAccess.FREE for thread in threads}
    if not access or WriteAccess.FREE in access:
        return
    can_ask = WriteAccess.WITH_APPROVAL in access
    text = (
        f"{path} is read-only in Codex's sandbox{', so each save needs an approval' * can_ask}; "
        "set `beliefs` to a file in the project, or in one of the sandbox's `writable_roots`"
    )
    reading.cautions += (Caution("read_only", text),)
    if not can_ask:
        reading.holds += (Hold(HoldCause.NEEDS_OPERATOR, text),)


def _default_root(home: Path, env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or home / ".codex").expanduser().absolute()


def _default_files(folder: Path) -> list[Path]:
    paths = (instructions_in(folder) or folder / AGENTS, folder / _NOTES)
    return [path for path in paths if os.path.lexists(path)]


def _projects(rollouts: Mapping[str, Path], home: Path) -> list[Path]:
    """The folders with an AGENTS.md in which recent threads began."""
    metas = (session_meta(path) for *_, path in newest(rollouts)[:_ROLLOUTS_TO_DISCOVER])
    starts = {real_folder(text_at(meta, "cwd")) for meta in metas if not is_subagent(meta)}
    projects = {_project_of(in_main_checkout(start), home) for start in starts if start}
    return sorted(filter(None, projects))


def _project_of(start: Path, home: Path) -> Path | None:
    top = checkout_of(start)
    folders = [top, start] if top and not home.is_relative_to(top) else [start]
    return next(filter(instructions_in, folders), None)

"""Where Claude Code keeps a project's memory and transcripts, and the reader of both."""

import json
import os
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from heapq import merge
from pathlib import Path
from typing import Annotated, NoReturn

from msgspec.structs import replace

from adapters.claude_code.memory import INDEX, entries_of, written_versions
from adapters.claude_code.records import Records
from adapters.files.beliefs import read_beliefs
from adapters.files.patterns import Pattern
from adapters.formats.beliefs.git import git_versions
from adapters.formats.logs.transcripts import busy, follow, lapsed, listing, stamp_of, text_at
from adapters.formats.text import read_dated_text, read_text
from adapters.protocols import Context, Found, Paths, Source, SourceError
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.domain.readings import Hold, Reading
from triggers.domain.settings import about

_LONGEST_TURN = 1800.0
_WORKTREES = "--claude-worktrees-"
_HOOK = {"type": "command", "command": "beliefwatch hook --config CONFIG || true", "timeout": 10}


class ClaudeCodeSource(Source, frozen=True, kw_only=True):
    home: Annotated[Path | None, about("By default $CLAUDE_CONFIG_DIR, or ~/.claude.")] = None
    project: Annotated[
        Path | None, about("The folder that you work in, or its folder under <home>/projects.")
    ] = None
    beliefs: Annotated[Paths | None, about("Files to watch instead of the auto memory.")] = None

    def open(self, context: Context) -> "ClaudeCodeReader":
        return ClaudeCodeReader(self)

    @classmethod
    def discover(cls, home: Path, env: Mapping[str, str]) -> Sequence[Found]:
        root = _default_root(home, env)
        try:
            projects = _projects(root)
        except SourceError:
            return []
        hooks = json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [_HOOK]}]}})
        steps = (
            f"Merge this into {root / 'settings.json'}, with the full path of beliefwatch.yaml "
            f"for CONFIG: {hooks}",
            "Start a new Claude Code session, and check that /hooks lists it.",
        )
        if projects and _moved_memory(root):
            return [Found("claude-code", {"home": str(root)}, {"type": "pull"}, steps)]
        chosen = _with_memory(projects)
        return [
            Found(name, {"home": str(root), "project": str(project)}, {"type": "pull"}, steps)
            for name, project in zip(_ids(chosen, home), chosen, strict=True)
        ]

    def holds_conversation(self, transcript: Path, folder: Path) -> bool:
        """Whether the session that a hook was called from is one of this agent's."""
        return any(
            os.path.realpath(project) == os.path.realpath(transcript.parent)
            for project in ClaudeCodeReader(self).locate()[0]
        )

    def scratch(self, context: Context) -> NoReturn:
        raise SourceError(
            "Claude Code offers no copy that is known to be safe: a forked session shares the "
            "project's memory folder, and runs the user's hooks"
        )


class ClaudeCodeReader:
    def __init__(self, source: ClaudeCodeSource) -> None:
        self._source = source
        self._patterns = [Pattern(str(path)) for path in source.beliefs or ()]
        self._holds: tuple[Hold, ...] = ()
        self._root = source.home or _default_root(Path.home(), os.environ)
        self._located: tuple[list[Path], Path] | None = None

    def locate(self) -> tuple[list[Path], Path]:
        """The folders that hold the transcripts, and the one that holds the memory."""
        projects, moved = _projects(self._root), _moved_memory(self._root)
        if (project := self._source.project) is not None:
            if project.parent != self._root / "projects":
                project = self._root / "projects" / _folder_name(project)
            listing(project)
        elif moved or self._source.beliefs:
            return projects, moved or self._root / "memory"
        elif len(candidates := _with_memory(projects)) == 1:
            project = candidates[0]
        else:
            raise SourceError(
                f"{self._root / 'projects'}: {len(candidates)} projects have a memory; set "
                "`project` to the folder that you work in, or run `beliefwatch init`"
            )
        worktrees = [
            other for other in projects if other.name.startswith(project.name + _WORKTREES)
        ]
        return [project, *worktrees], moved or project / "memory"

    def stamp(self) -> Hashable:
        with suppress(SourceError):
            if self._located:
                projects, memory = self._located
                layout = (self._root / "projects", self._root / "settings.json")
                files = (*layout, *_transcripts(projects).values(), *memory.rglob("*.md"))
                return stamp_of(files), lapsed(self._holds), *map(Pattern.stamp, self._patterns)
        return None

    def folders(self) -> Sequence[Path]:
        with suppress(SourceError):
            projects, memory = self._located or self.locate()
            return [folder for folder in (memory, *projects[:4]) if folder.is_dir()]
        return []

    def read(self, cursor: bytes | None) -> Reading:
        projects, memory = self._located = self.locate()
        files, blind = self._beliefs(memory)
        named = {file.path for file in files}

        def is_belief_file(written: str) -> bool:
            path = Path(os.path.normpath(os.path.expanduser(written)))
            return str(path) in named if self._patterns else path.is_relative_to(memory)

        reading, working, first = follow(
            _transcripts(projects), cursor, Records(is_belief_file), "Claude Code"
        )
        reading.holds = self._holds = busy(working, _LONGEST_TURN)
        if blind:
            reading.blind += blind
            return reading
        # Claude Code creates the memory with its first note, so none is not a fault.
        since = first or self._root.stat().st_mtime
        unwritten = BeliefFile(
            INDEX, (), since, "", str(memory / INDEX), "transcript", template=True
        )
        reading.beliefs = {SHARED: files or (unwritten,)}
        return reading

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        with suppress(SourceError):
            transcripts = _transcripts((self._located or self.locate())[0]).values()
            yield from merge(
                git_versions(Path(file.path), file.name, entries_of),
                written_versions(file, transcripts),
                key=lambda version: -version.modified_at,
            )

    def _beliefs(self, memory: Path) -> tuple[tuple[BeliefFile, ...], tuple[str, ...]]:
        """The files, or else why not."""
        if self._patterns:
            by_owner, blind = read_beliefs(self._patterns)
            files = [file for own in (by_owner or {}).values() for file in own]
            return tuple(replace(f, entries=entries_of(f.text, f.name)) for f in files), blind
        try:
            if os.path.lexists(memory):
                listing(memory)
            return tuple(_read(path, memory) for path in sorted(memory.rglob("*.md"))), ()
        except SourceError as error:
            return (), (str(error),)


def _read(path: Path, memory: Path) -> BeliefFile:
    name = path.relative_to(memory).as_posix()
    text, modified_at = read_dated_text(path)
    return BeliefFile(name, entries_of(text, name), modified_at, text, str(path))


def _default_root(home: Path, env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or home / ".claude").expanduser().absolute()


def _folder_name(working_folder: Path) -> str:
    return re.sub("[^a-zA-Z0-9]", "-", os.path.realpath(working_folder))


def _projects(root: Path) -> list[Path]:
    return [folder for folder in listing(root / "projects") if os.path.isdir(folder)]


def _with_memory(projects: list[Path]) -> list[Path]:
    """Where no project has notes yet, the one used last stands for Claude Code."""
    noted = [project for project in projects if any(project.glob("memory/*.md"))]
    used = [project for project in projects if any(project.glob("*.jsonl"))]
    return noted or sorted(used, key=os.path.getmtime)[-1:]


def _moved_memory(root: Path) -> Path | None:
    with suppress(SourceError, ValueError):
        if moved := text_at(json.loads(read_text(root / "settings.json")), "autoMemoryDirectory"):
            return root / os.path.expanduser(moved)
    return None


def _transcripts(projects: list[Path]) -> dict[str, Path]:
    return {
        path.stem: path
        for project in projects
        for path in listing(project)
        if path.suffix == ".jsonl" and not path.name.startswith("agent-")
    }


def _ids(projects: list[Path], home: Path) -> list[str]:
    if len(projects) == 1:
        return ["claude-code"]
    names = (project.name.removeprefix(_folder_name(home)) for project in projects)
    return [f"claude-code-{name[-40:].strip('-').lower() or 'home'}" for name in names]

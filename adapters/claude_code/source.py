"""The `claude-code` adapter: its settings, its discovery and its reader."""

import json
import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from heapq import merge
from pathlib import Path
from typing import Annotated, NoReturn

from msgspec.structs import replace

from adapters.claude_code.memory import INDEX, entries_of, unlinked, written_versions
from adapters.claude_code.projects import (
    ProjectFiles,
    all_projects,
    folder_name,
    one_project,
    project_folders,
    projects_with_memory,
)
from adapters.claude_code.records import ClaudeCodeDialect
from adapters.claude_code.settings import MemorySettings
from adapters.files.beliefs import read_beliefs
from adapters.files.patterns import Pattern
from adapters.formats.beliefs.git import git_versions
from adapters.formats.logs.transcripts import busy, follow, lapsed, listing, stamp_of
from adapters.formats.repositories import real_folder
from adapters.formats.text import read_dated_text
from adapters.protocols import Context, Found, Paths, Source, SourceError
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.domain.readings import Hold, Reading
from triggers.domain.settings import about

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
            projects = project_folders(root)
        except SourceError:
            return []
        hooks = json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [_HOOK]}]}})
        steps = (
            f"Merge this into {root / 'settings.json'}, with the full path of beliefwatch.yaml "
            f"for CONFIG: {hooks}",
            "Start a new Claude Code session, and check that /hooks lists it.",
        )
        if projects and MemorySettings(root).directory():
            return [Found("claude-code", {"home": str(root)}, {"type": "pull"}, steps)]
        chosen = list(projects_with_memory(root))
        return [
            Found(name, {"home": str(root), "project": str(project)}, {"type": "pull"}, steps)
            for name, project in zip(_ids(chosen, home), chosen, strict=True)
        ]

    def holds_conversation(self, transcript: Path, folder: Path) -> bool:
        """Whether the session that a hook was called from is one of this agent's."""
        project = ClaudeCodeReader(self).locate()
        filed = os.path.realpath(transcript.parent)
        if filed in map(os.path.realpath, project.own):
            return True
        is_filed_here = Path(filed).parent == real_folder(str(project.root / "projects"))
        return is_filed_here and project.includes(real_folder(str(folder)))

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
        self._located: ProjectFiles | None = None

    def locate(self) -> ProjectFiles:
        root = self._root
        if self._source.project is not None:
            return one_project(root, self._source.project, project_folders(root))
        if self._source.beliefs or MemorySettings(root).directory():
            return all_projects(root)
        candidates = list(projects_with_memory(root).values())
        if len(candidates) != 1:
            raise SourceError(
                f"{root / 'projects'}: {len(candidates)} projects have a memory; set "
                "`project` to the folder that you work in, or run `beliefwatch init`"
            )
        return candidates[0]

    def stamp(self) -> Hashable:
        with suppress(SourceError):
            if project := self._located:
                layout = (self._root / "projects", self._root / "history.jsonl")
                memory = project.memory.rglob("*.md")
                files = (*layout, *project.settings.files, *project.entries(), *memory)
                return stamp_of(files), lapsed(self._holds), *map(Pattern.stamp, self._patterns)
        return None

    def folders(self) -> Sequence[Path]:
        with suppress(SourceError):
            project = self._located or self.locate()
            folders = (project.memory, *project.own, *project.related)
            return [folder for folder in folders[:5] if folder.is_dir()]
        return []

    def read(self, cursor: bytes | None) -> Reading:
        project = self._located = self.locate()
        memory, transcripts = project.memory, project.transcripts()
        files, blind = self._beliefs(memory)
        named = {file.path for file in files}

        def is_belief_file(written: str) -> bool:
            path = Path(os.path.normpath(os.path.expanduser(written)))
            return str(path) in named if self._patterns else path.is_relative_to(memory)

        reading, working, first = follow(
            transcripts, cursor, ClaudeCodeDialect(is_belief_file), "Claude Code"
        )
        reading.holds = self._holds = busy(working)
        reading.blind += tuple(project.unrecorded(transcripts))
        if blind:
            reading.blind += blind
            return reading
        # Claude Code creates the memory with its first note, so none is not a fault.
        since = first or self._root.stat().st_mtime
        unwritten = BeliefFile(
            INDEX, (), since, "", str(memory / INDEX), "transcript", template=True
        )
        files = files or (unwritten,)
        if not self._patterns:
            reading.cautions += unlinked(files)
            why_off = project.settings.why_off()
            index = next((file for file in files if file.name == INDEX), files[0])
            files = tuple(replace(f, dropped=why_off) if f is index else f for f in files)
        reading.beliefs = {SHARED: files}
        return reading

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        with suppress(SourceError):
            transcripts = (self._located or self.locate()).transcripts().values()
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


def _ids(projects: list[Path], home: Path) -> list[str]:
    if len(projects) == 1:
        return ["claude-code"]
    names = (project.name.removeprefix(folder_name(home)) for project in projects)
    return [f"claude-code-{name[-40:].strip('-').lower() or 'home'}" for name in names]

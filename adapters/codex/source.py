"""Where Codex keeps its instructions and rollouts, and the reader of both."""

import json
import os
import re
import tomllib
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NoReturn

from msgspec.structs import replace

from adapters.codex.records import Records, is_subagent, is_within
from adapters.files.beliefs import read_beliefs
from adapters.files.patterns import Pattern
from adapters.formats.beliefs.git import git_versions
from adapters.formats.logs.tail import read_batch
from adapters.formats.logs.transcripts import (
    busy,
    follow,
    lapsed,
    listing,
    newest,
    stamp_of,
    text_at,
)
from adapters.formats.text import read_text
from adapters.protocols import Context, Found, Paths, Source, SourceError
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.domain.readings import Hold, Reading
from triggers.domain.settings import about

_INSTRUCTIONS = ("AGENTS.override.md", "AGENTS.md")  # the first that has text hides the other
_NOTES = "MEMORY.md"
_LOADED_BYTES = 32 * 1024
_LONGEST_TURN = 1800.0
_ROLLOUTS_TO_DISCOVER = 100
_ROLLOUT = re.compile(r"(?:rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-)?(.+)\.jsonl(?:\.zst)?")
_HOOK = {"type": "command", "command": "beliefwatch hook --config CONFIG || true", "timeout": 10}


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
            rollouts = _rollouts(root)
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
        return is_within(str(transcript), root / "sessions") and (
            self.project is None or is_within(str(folder), self.project)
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
            others = (self._root / "config.toml", *_default_files(self._root))
            files = (*_rollouts(self._root).values(), *self._belief_files(), *others)
            return stamp_of(files), lapsed(self._holds)
        return None

    def folders(self) -> Sequence[Path]:
        folders = dict.fromkeys(path.parent for path in self._belief_files())
        with suppress(SourceError):
            folders |= dict.fromkeys(path.parent for *_, path in newest(_rollouts(self._root))[:2])
        return [folder for folder in folders if folder.is_dir()][:6]

    def read(self, cursor: bytes | None) -> Reading:
        files, blind = self._beliefs()
        records = Records(self._source.project, self._belief_files())
        reading, working, _ = follow(_rollouts(self._root), cursor, records, "Codex")
        reading.holds = self._holds = busy(working, _LONGEST_TURN)
        reading.blind += blind
        reading.beliefs = None if blind else {SHARED: tuple(map(self._as_loaded, files))}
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
        return [file for own in (by_owner or {}).values() for file in own], blind

    def _as_loaded(self, file: BeliefFile) -> BeliefFile:
        path = Path(file.path)
        if path.name not in _INSTRUCTIONS:
            return file
        if _instructions(path.parent) not in (path, None):
            return replace(file, dropped=f"{_INSTRUCTIONS[0]} beside it is loaded in its place")
        room, data = self._room(path), file.text.encode()
        if len(data) <= room:
            return file
        last = data.count(b"\n", 0, room)
        entries = tuple(replace(entry, loaded=entry.line <= last) for entry in file.entries)
        return replace(file, entries=entries)

    def _room(self, path: Path) -> int:
        """The bytes of this file that load, after the instructions that come before it."""
        limit = _LOADED_BYTES
        with suppress(SourceError, ValueError, TypeError, KeyError):
            config = tomllib.loads(read_text(self._root / "config.toml"))
            limit = int(config["project_doc_max_bytes"])
        before = _instructions(self._root)
        return max(0, limit - (_size(before) if before and before != path else 0))


def _default_root(home: Path, env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or home / ".codex").expanduser().absolute()


def _size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def _instructions(folder: Path) -> Path | None:
    return next((folder / name for name in _INSTRUCTIONS if _size(folder / name)), None)


def _default_files(folder: Path) -> list[Path]:
    paths = (_instructions(folder) or folder / _INSTRUCTIONS[1], folder / _NOTES)
    return [path for path in paths if os.path.lexists(path)]


def _rollouts(root: Path) -> dict[str, Path]:
    """By thread id. Where a rollout is there both plain and compressed, the plain one counts."""
    rollouts: dict[str, Path] = {}
    folders = [root / "sessions"]
    while folders:
        for path in listing(folders.pop()):
            if named := _ROLLOUT.fullmatch(path.name):
                rollouts.setdefault(named[1], path)
            elif path.name.isdecimal() and os.path.isdir(path):
                folders.append(path)
    return rollouts


def _projects(rollouts: Mapping[str, Path], home: Path) -> list[Path]:
    """The folders with an AGENTS.md in which recent threads began."""
    projects = set()
    for *_, path in newest(rollouts)[:_ROLLOUTS_TO_DISCOVER]:
        with suppress(SourceError):
            for _, record in read_batch(path, limit=1).records()[0]:
                meta = record.get("payload")
                if isinstance(meta, dict) and not is_subagent(meta):
                    projects.add(_project_of(Path(text_at(meta, "cwd")), home))
    return sorted(filter(None, projects))


def _project_of(start: Path, home: Path) -> Path | None:
    if not start.is_absolute() or "\0" in str(start):
        return None
    above = [start, *(folder for folder in start.parents if not home.is_relative_to(folder))]
    repository = next((folder for folder in above if os.path.exists(folder / ".git")), start)
    return next((folder for folder in (repository, start) if _instructions(folder)), None)

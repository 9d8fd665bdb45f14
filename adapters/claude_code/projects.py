"""Finds a project's memory and transcripts among the folders under Claude Code's `projects`.

Transcripts are filed by the folder in which a session began, and the memory by its repository.
"""

import os
import re
import time
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from adapters.claude_code.settings import MemorySettings
from adapters.formats.logs.tail import read_batch
from adapters.formats.logs.transcripts import listing, text_at
from adapters.formats.logs.unrecorded import last_prompts, missing_sessions, stray_file
from adapters.formats.repositories import checkout_of, in_main_checkout, real_folder, worktrees_of
from adapters.protocols import SourceError

_LONGEST_NAME = 200  # past it comes a hash, which differs between builds of Claude Code
_WORKTREES = "--claude-worktrees-"
_SIDE_FILES = (".", "agent-", "sessions-index", "bridge-pointer")
_HEAD_BYTES = 64 * 1024


class ProjectFiles(NamedTuple):
    root: Path  # Claude Code's folder
    repository: Path | None  # or the working folder outside git; None if unknown, or for all
    own: list[Path]  # every transcript in these is the project's
    related: list[Path]  # named like its subfolders and worktrees, as `app-old` is like `app/old`
    memory: Path
    settings: MemorySettings

    def entries(self) -> list[Path]:
        return [path for folder in (*self.own, *self.related) for path in listing(folder)]

    def transcripts(self) -> dict[str, Path]:
        """By session id. A session that moved to another folder may have one in each."""
        found: dict[str, Path] = {}
        for path in filter(_is_transcript, self.entries()):
            if path.parent in self.own or self.includes(_started_in(path)):
                found[f"{path.parent.name}/{path.stem}" if path.stem in found else path.stem] = path
        return found

    def includes(self, working_folder: Path | None) -> bool:
        return working_folder is not None and _repository_of(working_folder) == self.repository

    def unrecorded(self, transcripts: dict[str, Path]) -> list[str]:
        """Causes of blindness: signs of sessions that are not among the transcripts."""
        since = time.time() - self.settings.days_kept() * 86400
        others = [
            path
            for folder in self.own
            for path in (*folder.glob("*"), *folder.glob("*/*"))
            if path != transcripts.get(path.stem) and path.parent.name != "memory"
            if not path.name.startswith(_SIDE_FILES)
        ]
        history = self.root / "history.jsonl"
        prompts = [
            prompt
            for prompt in last_prompts(history)
            if isinstance(at := prompt.get("timestamp"), int | float) and at / 1000 > since
            if not text_at(prompt, "display").startswith(("/", "!"))
            if text_at(prompt, "sessionId") or not transcripts
            if self._was_typed_here(real_folder(text_at(prompt, "project")))
        ]
        sessions = [text_at(prompt, "sessionId") for prompt in prompts]
        return stray_file(others, transcripts, since) or missing_sessions(
            history, sessions, transcripts
        )

    def _was_typed_here(self, folder: Path | None) -> bool:
        if folder is None or self.repository:
            return self.includes(folder)
        return any(_is_named_for(own, folder) for own in self.own)


def project_folders(root: Path) -> list[Path]:
    return [folder for folder in listing(root / "projects") if os.path.isdir(folder)]


def all_projects(root: Path) -> ProjectFiles:
    """For a memory, or named belief files, that every project shares."""
    settings = MemorySettings(root)
    memory = settings.directory() or root / "memory"
    return ProjectFiles(root, None, project_folders(root), [], memory, settings)


def one_project(root: Path, project: Path, folders: list[Path]) -> ProjectFiles:
    """`project` is a working folder, or one of `folders`, which are those under `projects`."""
    is_filed = project.parent == root / "projects"
    working = _working_folder(project, folders) if is_filed else real_folder(str(project))
    if working is None:
        repository, main, related, settings = None, project, [], MemorySettings(root)
    else:
        repository = _repository_of(working)
        main = _filed_under(root, repository, folders)
        checkouts = [repository, *worktrees_of(repository)] if checkout_of(repository) else []
        names = tuple(folder_name(top)[:_LONGEST_NAME] for top in checkouts)
        related = [folder for folder in folders if folder.name.startswith(names)]
        settings = MemorySettings(root, working, repository)
    own = [f for f in folders if f == main or f.name.startswith(main.name + _WORKTREES)]
    related = [folder for folder in related if folder not in own]
    memory = settings.directory() or main / "memory"
    found = ProjectFiles(root, repository, own, related, memory, settings)
    if not own and not found.transcripts():
        raise SourceError(f"{main}: is missing")
    return found


def projects_with_memory(root: Path) -> dict[Path, ProjectFiles]:
    """One for each memory, by its folder under `projects`. If none has notes, the last used."""
    folders = project_folders(root)
    found = {}
    for folder in folders:
        with suppress(SourceError):
            found[folder] = one_project(root, folder, folders)
    noted: dict[Path, Path] = {}
    for folder in sorted(found, key=lambda folder: folder not in found[folder].own[:1]):
        if any(found[folder].memory.glob("*.md")):
            noted.setdefault(found[folder].memory, folder)
    used = [folder for folder in found if any(folder.glob("*.jsonl"))]
    chosen = sorted(noted.values()) or sorted(used, key=os.path.getmtime)[-1:]
    return {folder: found[folder] for folder in chosen}


def folder_name(working_folder: Path) -> str:
    """Before it is cut. JavaScript counts a character past U+FFFF as two."""
    text = unicodedata.normalize("NFC", os.path.realpath(working_folder))
    return re.sub("[^a-zA-Z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", text)


def _repository_of(working_folder: Path) -> Path:
    return in_main_checkout(checkout_of(working_folder) or working_folder)


def _is_named_for(folder: Path, working_folder: Path) -> bool:
    name = folder_name(working_folder)
    if len(name) <= _LONGEST_NAME:
        return folder.name == name
    return folder.name.startswith(f"{name[:_LONGEST_NAME]}-")


def _filed_under(root: Path, working_folder: Path, folders: list[Path]) -> Path:
    name = folder_name(working_folder)
    if len(name) <= _LONGEST_NAME:
        return root / "projects" / name
    alike = {f: next(_starts(f), None) for f in folders if _is_named_for(f, working_folder)}
    found = [folder for folder, start in alike.items() if start == working_folder] or [
        folder for folder, start in alike.items() if start is None
    ]
    if len(found) > 1:
        found = [folder for folder in found if os.path.isdir(folder / "memory")] or found
    if len(found) > 1:
        raise SourceError(
            f"{root / 'projects'}: {len(found)} folders may be those of {working_folder}; "
            "set `project` to the right one"
        )
    return found[0] if found else root / "projects" / f"{name[:_LONGEST_NAME]}-"


def _working_folder(folder: Path, folders: list[Path]) -> Path | None:
    """The name cannot be decoded, so this asks the transcripts: its own, then the others'."""
    if (start := next(_starts(folder), None)) and _is_named_for(folder, start):
        return start
    starts = filter(None, (next(_starts(other), None) for other in folders))
    return next((top for top in map(_repository_of, starts) if _is_named_for(folder, top)), None)


def _starts(folder: Path) -> Iterator[Path]:
    return filter(None, map(_started_in, filter(_is_transcript, folder.glob("*.jsonl"))))


def _started_in(transcript: Path) -> Path | None:
    with suppress(SourceError, LookupError):
        return real_folder(_first_cwd(transcript))
    return None


@lru_cache(maxsize=4096)
def _first_cwd(transcript: Path) -> str:
    """Raises while there is none yet, so that only an answer is cached."""
    position = None
    while (batch := read_batch(transcript, position, _HEAD_BYTES)).lines:
        for _, record in batch.records()[0]:
            if cwd := text_at(record, "cwd"):
                return cwd
            if "message" in record:
                return ""
        position = batch.position
    raise LookupError(transcript)


def _is_transcript(path: Path) -> bool:
    return path.suffix == ".jsonl" and not path.name.startswith("agent-")

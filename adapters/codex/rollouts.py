"""Finds Codex's transcripts, which it calls rollouts, and tells whose threads they are."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from adapters.formats.logs.records import Record
from adapters.formats.logs.tail import read_batch
from adapters.formats.logs.transcripts import listing, text_at
from adapters.formats.logs.unrecorded import (
    RECENT_SESSIONS,
    last_prompts,
    missing_sessions,
    stray_file,
)
from adapters.formats.repositories import in_main_checkout, real_folder
from adapters.formats.sqlite import read_only
from adapters.protocols import SourceError

_ROLLOUT = re.compile(r"(?:rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-)?(.+)\.jsonl(?:\.zst)?")
_THREADS = "SELECT id FROM threads WHERE first_user_message != '' ORDER BY updated_at DESC LIMIT ?"


class SessionFiles(NamedTuple):
    rollouts: dict[str, Path]  # by thread id
    others: list[Path]


def session_files(root: Path) -> SessionFiles:
    """Where a rollout is there both plain and compressed, the plain one counts."""
    found = SessionFiles({}, [])
    folders = [*root.glob("archived_sessions"), root / "sessions"]
    while folders:
        for path in listing(folders.pop()):
            if named := _ROLLOUT.fullmatch(path.name):
                found.rollouts.setdefault(named[1], path)
            elif os.path.isdir(path) and (path.name.isdecimal() or not path.is_symlink()):
                folders.append(path)
            elif not path.name.startswith("."):
                found.others.append(path)
    return found


def thread_indexes(root: Path) -> list[Path]:
    """The other files that name threads: the prompt history, and the newest state database."""
    databases = sorted(root.glob("state_*.sqlite"), key=lambda path: (len(path.name), path))
    return [root / "history.jsonl", *databases[-1:]]


def unrecorded(root: Path, files: SessionFiles) -> list[str]:
    """Causes of blindness: signs of threads that have no rollout."""
    history, *databases = thread_indexes(root)
    typed = [
        text_at(prompt, "session_id")
        for prompt in last_prompts(history)
        if not text_at(prompt, "text").startswith(("/", "!"))
    ]
    causes = missing_sessions(history, typed, files.rollouts)
    for path in databases:
        # We need nothing else from it, so one that cannot be read is no fault.
        with suppress(SourceError), read_only(path) as database:
            threads = [thread for (thread,) in database.execute(_THREADS, [RECENT_SESSIONS])]
            causes += missing_sessions(path, threads, files.rollouts)
    return stray_file(files.others, files.rollouts, 0) or causes[:1]


def session_meta(rollout: Path) -> Record:
    with suppress(SourceError):
        for _, record in read_batch(rollout, limit=1).records()[0]:
            return meta if isinstance(meta := record.get("payload"), dict) else {}
    return {}


def is_subagent(meta: Record) -> bool:
    return isinstance(source := meta.get("source"), dict) and "subagent" in source


def is_in_project(working_folder: str, project: Path) -> bool:
    """In it, below it, or at such a place in a linked worktree of its repository."""
    folder, top = real_folder(working_folder), os.path.realpath(project)
    return folder is not None and (
        folder.is_relative_to(top) or in_main_checkout(folder).is_relative_to(top)
    )

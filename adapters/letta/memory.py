"""A Letta agent's memory: the Markdown files at HEAD of a git repository."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from adapters.formats.beliefs.documents import parse_entries
from adapters.formats.beliefs.git import RAW_LOG, run_git
from adapters.formats.text import MAX_TEXT_BYTES, decode, read_text
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile

_INDEX = "MEMORY.md"
_LIMITS_FILE = ".memfs.config.json"
_DEFAULT_LIMITS = {"maxFileCharacters": 20_000, "maxCoreMemoryCharacters": 65_536}
_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_TIMEOUT = 30.0
_LOG = (*RAW_LOG, "--no-renames", "--max-count=2000", "--format=%ct %P")


class MemoryRepository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._head = b""
        self._files: tuple[BeliefFile, ...] = ()
        self._texts: dict[str, str] = {}

    def committed(self) -> tuple[BeliefFile, ...]:
        """What Letta loads. Raises SourceError."""
        if not os.path.exists(self.folder / ".git"):
            raise SourceError(f"{self.folder}: is missing, or is not a git repository")
        head = self._git("rev-parse", "--verify", "HEAD").strip()
        if head != self._head:
            self._files, self._head = self._read(head.decode()), head
        return self._files

    def uncommitted(self) -> list[str]:
        """The files that differ from the commit that was read last."""
        committed = {file.name: file.text for file in self._files}
        present = {}
        for path in work_tree(self.folder):
            with suppress(SourceError):
                present[path.relative_to(self.folder).as_posix()] = read_text(path)
        return sorted({name for name, _ in committed.items() ^ present.items()})

    def _read(self, head: str) -> tuple[BeliefFile, ...]:
        blobs = dict(self._tree(head))
        self._texts = {
            blob: self._texts.get(blob) or decode(self._git("cat-file", "blob", blob), name)
            for name, blob in blobs.items()
        }
        texts = {name: self._texts[blob] for name, blob in blobs.items()}
        capacities = _capacities(texts)
        written, oldest = self._history(head)
        files = []
        for name, text in texts.items():
            if name == _LIMITS_FILE:
                continue
            entries = parse_entries(text, name)
            if _INDEX in texts and not _is_indexed(name, texts):
                entries = tuple(replace(entry, loaded=False) for entry in entries)
            at, is_first_commit = written.get(blobs[name], (oldest, False))
            file = BeliefFile(name, entries, at, text, str(self.folder / name), "git")
            files.append(replace(file, capacity=capacities.get(name), template=is_first_commit))
        return tuple(files)

    def _tree(self, head: str) -> Iterator[tuple[str, str]]:
        for row in self._git("ls-tree", "-r", "-l", "-z", head).split(b"\0")[:-1]:
            facts, _, name = row.decode(errors="replace").partition("\t")
            mode, _, blob, size = facts.split()
            if mode.startswith("100") and (_is_memory(name) or name == _LIMITS_FILE):
                if int(size) > MAX_TEXT_BYTES:
                    raise SourceError(f"{self.folder / name}: is too large to be read")
                yield name, blob

    def _history(self, head: str) -> tuple[dict[str, tuple[float, bool]], float]:
        """When each content was last committed, and whether by the very first commit."""
        written: dict[str, tuple[float, bool]] = {}
        commit = (0.0, False)
        for line in self._git(*_LOG, head).decode("ascii", "replace").split("\n"):
            if line.startswith(":"):
                written.setdefault(line.split()[3], commit)
            elif line[:1].isdigit():
                at, *parents = line.split()
                commit = (float(at), not parents)
        return written, commit[0]

    def _git(self, *arguments: str) -> bytes:
        try:
            done = run_git(f"--git-dir={self.folder / '.git'}", *arguments, timeout=_TIMEOUT)
        except subprocess.TimeoutExpired:
            raise SourceError(f"{self.folder}: git took over {_TIMEOUT:.0f} s") from None
        except OSError as error:
            raise SourceError(f"{self.folder}: git cannot be run: {error.strerror}") from None
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().partition("\n")[0][:200]
            raise SourceError(f"{self.folder}: git cannot read the last commit: {cause}")
        return done.stdout


def work_tree(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(parent, name) for name in names):
            if _is_memory(path.relative_to(folder).as_posix()):
                yield path


def _is_memory(name: str) -> bool:
    return name.endswith(".md") and not name.startswith(("skills/", ".")) and "/." not in name


def _is_indexed(name: str, texts: dict[str, str]) -> bool:
    """The agent is shown a folder only if it, and each one above it, has an index."""
    return all(str(folder / _INDEX) in texts for folder in PurePosixPath(name).parents)


def _capacities(texts: dict[str, str]) -> dict[str, int]:
    """The size past which Letta's pre-commit hook refuses each file."""
    limits: dict[str, Any] = dict(_DEFAULT_LIMITS) if _INDEX in texts else {}
    sizes = {name: len(text) for name, text in texts.items() if name != _LIMITS_FILE}
    core = sum(size for name, size in sizes.items() if "/" not in name)
    capacities = {}
    with suppress(ValueError, TypeError, KeyError):  # Letta reports a broken limits file itself
        limits |= json.loads(texts.get(_LIMITS_FILE, "{}"))
        for name, size in sizes.items():
            own = [
                rule["maxCharacters"]
                for rule in limits.get("fileCharacterLimits", ())
                if _matches(rule["pattern"], name)
            ]
            bounds = own[:1] or [limits.get("maxFileCharacters")]
            if "/" not in name and (shared := limits.get("maxCoreMemoryCharacters")):
                bounds.append(max(1, size + shared - core))
            if known := [int(bound) for bound in bounds if bound is not None]:
                capacities[name] = min(known)
    return capacities


def _matches(pattern: str, name: str) -> bool:
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", pattern)
    return bool(re.fullmatch("".join(_GLOB.get(part) or re.escape(part) for part in parts), name))

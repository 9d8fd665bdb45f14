"""The files under `state_dir` that the daemon and the meta-watcher share."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")


class SharedFiles:
    """`passed` and `alive` are empty: their mtime is the data, and can be set on a full disk."""

    def __init__(self, state_dir: Path) -> None:
        self.state_dir = state_dir
        self.canary = state_dir / "canary"
        self.canary_id = self.canary / "id"
        self.beliefs = self.canary / "beliefs.md"
        self.drills = self.canary / "drills"  # one event log for each drill under way
        self.inbox = self.canary / "inbox.jsonl"
        self.passed = self.canary / "passed"
        self.meta = state_dir / "meta"
        self.alive = self.meta / "alive"

    def make(self, inner: Path) -> None:
        """Either process may come first. Raises OSError."""
        self.state_dir.mkdir(0o700, parents=True, exist_ok=True)
        for folder in (*reversed(inner.parents), inner):
            if self.state_dir in folder.parents:
                folder.mkdir(0o700, exist_ok=True)


def mtime(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except OSError:
        return None


def write_atomically(path: Path, data: bytes) -> None:
    """No reader sees a part of it. Raises OSError."""
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.encode(value))


def load(path: Path, kind: type[T]) -> T | None:
    """None if it is missing or damaged: all that is kept this way can be rebuilt."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, ValueError, msgspec.DecodeError):
        return None

"""What a step loads and commits, and the protocol of a store that it can do so with."""

import sqlite3
from collections.abc import Collection
from hashlib import blake2b
from pathlib import Path
from typing import Protocol

import msgspec

from triggers.effects import Effects
from triggers.state.summary import Summary
from watcher.errors import StoreError

DATABASE_NAME = "beliefwatch.db"
SCHEMA = "0004"  # the newest migration
UNDECODABLE = (msgspec.DecodeError, UnicodeDecodeError)
_LONGEST_OWNER = 200


def owner_key(name: str) -> str:
    """A name that any database can index. An ordinary one, or a key, is its own."""
    if len(name) <= _LONGEST_OWNER and "\0" not in name:
        return name
    digest = blake2b(name.encode(errors="replace"), digest_size=8).hexdigest()
    return name[: _LONGEST_OWNER - 40].replace("\0", "\ufffd") + "~" + digest


def connect_to_read(path: Path) -> sqlite3.Connection:
    # With no log beside it nobody has it open, and a plain read would leave files behind.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    return sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)


def refuse_newer(database: object, version: str) -> None:
    if version > SCHEMA:
        raise StoreError(f"{database} has schema {version}, from a newer beliefwatch")


class ConflictError(Exception):
    """Someone else stepped this agent first. Load it again, and step again."""


class AgentRow(msgspec.Struct, frozen=True):
    revision: int = 0  # 0 until it is first stored
    state: bytes = b"{}"
    cursor: bytes | None = None
    due_at: float | None = None


class SubjectRow(msgspec.Struct, frozen=True):
    owner: str
    state: bytes
    rank: int
    due_at: float | None
    digest: str  # of its own beliefs, if it has any
    idle_since: float | None  # from when retention may count; None if it must be kept


class OutlineRow(msgspec.Struct, frozen=True):
    body: bytes
    kept_from: float  # for retention, so that it does not outlast its subject


class Commit(msgspec.Struct, frozen=True):
    revision: int  # the one that was loaded
    state: bytes
    cursor: bytes | None
    summary: Summary | None
    subjects: list[SubjectRow]  # those that changed
    effects: Effects
    at: float
    pushed_keys: Collection[str] = ()
    outline: OutlineRow | None = None
    sync: bool = True  # False if the next look would do it again, should a power cut undo it


class Store(Protocol):
    def agent(self, agent: str) -> AgentRow: ...

    def subjects(
        self, agent: str, owners: Collection[str] | None, due_by: float
    ) -> dict[str, bytes]:
        """Those owners' (None is all), those that are due, and the worst of the rest."""

    def digests(self, agent: str) -> dict[str, str]:
        """Of each owner's own beliefs."""

    def start_anew(self, agent: str, now: float) -> None:
        """For a state that cannot be decoded. Its bytes are kept aside."""

    def commit(self, agent: str, commit: Commit) -> float | None:
        """All or nothing. Returns when the agent is next due. Raises ConflictError."""

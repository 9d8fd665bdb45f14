"""Puts together how one set of beliefs changed: from the store, git, the transcript or mtime."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from triggers.beliefs.changes import entries_of, identity
from triggers.beliefs.tracking import ChangeKind
from triggers.domain.beliefs import BeliefFile, Entry
from triggers.domain.settings import MINUTE

if TYPE_CHECKING:
    from watcher.store.history import History, Version

STORE = "store"

Past = Callable[[BeliefFile], Iterable[BeliefFile]]

_SAME_WRITE = 10 * MINUTE  # between a tool's result and the version that it left


class Snapshot(msgspec.Struct, frozen=True):
    """All of one owner's belief files, as they stood from `at` on."""

    at: float
    files: tuple[BeliefFile, ...]
    source: str
    sound: bool = False  # the daemon saw no damage in it, as when it had asked to consolidate


def from_store(history: "History", versions: "Sequence[Version]") -> Iterator[Snapshot]:
    """Without our echoes: a replay words its own nudges, and would not know these."""
    echoed: set[str] = set()
    seen: dict[Entry, Entry] = {}  # versions share most entries, so each is held once
    at = float("-inf")
    for version in versions:
        if version.kind is ChangeKind.ECHO:
            echoed.update(map(identity, version.diff.added))
        files = []
        for file in history.files(version):
            entries = (e for e in file.entries if not echoed or identity(e) not in echoed)
            files.append(replace(file, entries=tuple(seen.setdefault(e, e) for e in entries)))
        at = max(at, version.at)
        yield Snapshot(at, tuple(files), STORE, version.kind is ChangeKind.MEANINGFUL)


def joined(stored: list[Snapshot], rebuilt: list[Snapshot], stale: bool) -> list[Snapshot]:
    """The store is believed for the time that it covers. It is `stale` if the files moved on."""
    if not stored:
        return rebuilt
    later = [snapshot for snapshot in rebuilt if stale and snapshot.at > stored[-1].at]
    return [*(snapshot for snapshot in rebuilt if snapshot.at < stored[0].at), *stored, *later]


def rebuild(
    present: Sequence[BeliefFile], past: Past, writes: Sequence[float], now: float
) -> list[Snapshot]:
    """From the first moment at which every file is known. `writes` are the transcript's times."""
    lives = [_life(file, past, now) for file in present]
    if not lives:
        return []
    start = _known_from([life for life in lives if _was_written(life)] or lives, writes)
    standing = {life[0].name: life[0] for life in lives if not _was_written(life)}
    changes = sorted((file for life in lives for file in life), key=lambda file: file.modified_at)
    snapshots = []
    for at, group in groupby(changes, key=lambda file: file.modified_at):
        files = list(group)
        standing |= {file.name: file for file in files}
        if at >= start:
            snapshots.append(Snapshot(at, tuple(standing.values()), files[-1].dated_by))
    return snapshots


def same_entries(one: Iterable[BeliefFile], other: Iterable[BeliefFile]) -> bool:
    return set(map(identity, entries_of(one))) == set(map(identity, entries_of(other)))


def _life(file: BeliefFile, past: Past, now: float) -> list[BeliefFile]:
    """One file's versions, oldest first."""
    life: list[BeliefFile] = []
    for version in past(file):
        # A rebase can leave a commit dated after its child.
        at = min(version.modified_at, life[-1].modified_at if life else now)
        life.append(replace(version, modified_at=at))
    life.reverse()
    if life and same_entries(life[-1:], [file]):
        return life
    at = max(min(file.modified_at, now), life[-1].modified_at if life else float("-inf"))
    return [*life, replace(file, modified_at=at)]


def _was_written(life: Sequence[BeliefFile]) -> bool:
    return any(file.entries and not file.template for file in life)


def _known_from(lives: Sequence[Sequence[BeliefFile]], writes: Sequence[float]) -> float:
    """A file's first commit or write is taken for its birth. Its mtime says nothing of before."""
    firsts = [life[0] for life in lives]
    start = min(file.modified_at for file in firsts)
    times = sorted(file.modified_at for life in lives for file in life)
    for file in firsts:
        born = file.dated_by == "git" or (
            file.dated_by == "transcript"
            and all(_has_near(times, at) for at in writes if start < at < file.modified_at)
        )
        if not born:
            start = max(start, file.modified_at)
    return start


def _has_near(times: Sequence[float], at: float) -> bool:
    place = bisect_left(times, at - _SAME_WRITE)
    return place < len(times) and times[place] <= at + _SAME_WRITE

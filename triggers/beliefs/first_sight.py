"""Dates beliefs that we have no history of."""

from collections.abc import Iterable, Sequence
from itertools import islice

import msgspec

from triggers.beliefs.changes import entries_of, heeded
from triggers.beliefs.ticks import steady_identity
from triggers.domain.beliefs import BeliefFile

_MOST_VERSIONS = 500  # of one file; a nightly restamp uses one a day


class Dated(msgspec.Struct, frozen=True):
    at: float
    source: str


def latest(files: Sequence[BeliefFile], dates: dict[str, Dated]) -> Dated | None:
    """Empty files and untouched templates date the set only if it has nothing else."""
    written = [file for file in files if entries_of([file]) and not file.template] or files
    return max((dates[file.name] for file in written), key=lambda dated: dated.at, default=None)


def date_of(
    file: BeliefFile, past: Iterable[BeliefFile], ignore: Sequence[str], now: float
) -> Dated:
    """The file's own time, unless its past, newest first, had the same entries earlier."""
    dated = Dated(min(file.modified_at, now), file.dated_by)
    present = None
    for version in islice(past, _MOST_VERSIONS):
        present = present or _identities(file, ignore)
        if _identities(version, ignore) != present:
            break
        if version.modified_at < dated.at:
            dated = Dated(version.modified_at, version.dated_by)
    return dated


def _identities(file: BeliefFile, ignore: Sequence[str]) -> set[str]:
    return {steady_identity(entry) for entry in heeded(entries_of([file]), ignore)}

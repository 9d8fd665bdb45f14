"""Dates beliefs that we have no history of."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import msgspec

from triggers.beliefs.changes import entries_of, heeded, identity
from triggers.domain.beliefs import BeliefFile

Past = Callable[[BeliefFile], Iterator[BeliefFile]]

_MOST_VERSIONS = 500  # of one file; a nightly restamp uses one a day


class Dated(msgspec.Struct, frozen=True):
    at: float
    source: str


def date_each(
    files: Sequence[BeliefFile], past: Past | None, ignore: Sequence[str], now: float
) -> dict[str, Dated]:
    """Each file's own time, unless its past shows that the present entries stood earlier."""
    return {file.name: _date(file, past, ignore, now) for file in files}


def latest(files: Sequence[BeliefFile], dates: dict[str, Dated]) -> Dated | None:
    """Empty files and untouched templates date the set only if it has nothing else."""
    written = [file for file in files if entries_of([file]) and not file.template] or files
    return max((dates[file.name] for file in written), key=lambda dated: dated.at, default=None)


def _date(file: BeliefFile, past: Past | None, ignore: Sequence[str], now: float) -> Dated:
    dated = Dated(min(file.modified_at, now), file.dated_by)
    if past is None:
        return dated
    present = _identities(file, ignore)
    for version in islice(past(file), _MOST_VERSIONS):
        if _identities(version, ignore) != present:
            break
        if version.modified_at < dated.at:
            dated = Dated(version.modified_at, version.dated_by)
    return dated


def _identities(file: BeliefFile, ignore: Sequence[str]) -> set[str]:
    return {identity(entry) for entry in heeded(entries_of([file]), ignore)}

"""Reads all the belief files of one agent."""

import os
import re
from collections.abc import Sequence

from adapters.files.patterns import OWNER, Pattern
from adapters.formats.beliefs.documents import read_belief_file, skipped_lines
from adapters.formats.beliefs.structured import well_formed
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile
from triggers.domain.readings import Caution

_MAX_CAUSES = 5
_DAILY = re.compile(
    r"(?:^|/|(?:log|notes?|journal|daily|diary|memory)[-_ ])"
    r"(?:19|20)\d\d([-_./]?)(?:0[1-9]|1[0-2])\1(?:0[1-9]|[12]\d|3[01])(?!\d)[^/]*$",
    re.IGNORECASE,
)


def read_beliefs(
    patterns: Sequence[Pattern],
) -> tuple[dict[str, tuple[BeliefFile, ...]] | None, tuple[str, ...]]:
    """The files by owner, or else why not. A part of the set would look like lost beliefs."""
    if not patterns:
        return None, ("`beliefs` names no file",)
    root = os.path.commonpath([os.path.abspath(pattern.base) for pattern in patterns])
    owners: dict[str, str] = {}
    blind = []
    for pattern in patterns:
        try:
            owners |= _belief_paths(pattern)
        except SourceError as error:
            blind.append(str(error))
    files: dict[str, list[BeliefFile]] = {}
    for path, owner in owners.items():
        try:
            files.setdefault(owner, []).append(read_belief_file(path, os.path.relpath(path, root)))
        except SourceError as error:
            blind.append(str(error))
    if not files and not blind:
        blind = [f"{each.text}: matches no file, daily logs aside" for each in patterns]
    if blind:
        return None, tuple(blind[:_MAX_CAUSES])
    return {owner: tuple(own) for owner, own in files.items()}, ()


def belief_cautions(files: Sequence[BeliefFile]) -> tuple[Caution, ...]:
    return tuple(
        Caution(
            "unloaded_lines",
            f"{well_formed(file.path)}, line {', '.join(map(str, lines[:_MAX_CAUSES]))}: is not "
            "one valid record, so the memory server skips it, and drops it at its next save",
        )
        for file in files
        if (lines := skipped_lines(file))
    )[:_MAX_CAUSES]


def _belief_paths(pattern: Pattern) -> dict[str, str]:
    matches = pattern.matches()
    if pattern.is_glob and not os.path.isdir(pattern.base):
        raise SourceError(f"{pattern.text}: the folder {pattern.base} is missing")
    any_name = Pattern(os.path.basename(pattern.text).replace(OWNER, "")).is_glob
    return {
        path: owner
        for path, owner in matches
        if path == pattern.text or not (any_name and _DAILY.search(path))
    }

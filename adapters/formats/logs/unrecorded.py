"""Finds signs that a runtime holds conversations of which we have no transcript."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from adapters.formats.logs.records import Record, decode_line
from adapters.formats.text import open_file
from adapters.protocols import SourceError

RECENT_SESSIONS = 3  # the owner may delete a session, or run one that is not saved
_HISTORY_BYTES = 128 * 1024
_SIDE_FILE_LAG = 3600.0  # files that belong to a transcript are written at about its time


def last_prompts(history: Path) -> list[Record]:
    """The end of a runtime's list of typed prompts, oldest first. Empty if it keeps none."""
    with suppress(SourceError, OSError), open_file(history) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _HISTORY_BYTES))
        return [record for line in file.read().splitlines() for record in decode_line(line)[0]]
    return []


def missing_sessions(index: Path, sessions: Sequence[str], known: Collection[str]) -> list[str]:
    """A cause of blindness if none of the last sessions that `index` names has a transcript."""
    recent = list(dict.fromkeys(reversed(sessions)))[:RECENT_SESSIONS]
    if not recent or any(session in known for session in recent):
        return []
    return [f"{index}: names recent sessions, but no transcript of them was found"]


def stray_file(others: Iterable[Path], transcripts: Mapping[str, Path], since: float) -> list[str]:
    """A cause of blindness if a file of another kind was written well after every transcript."""
    written_at, path = max(((_written_at(path), path) for path in others), default=(0, None))
    last_transcript = max(map(_written_at, transcripts.values()), default=0)
    if written_at <= max(since, last_transcript + _SIDE_FILE_LAG):
        return []
    return [f"{path}: is newer than every transcript, and is in a format that is not understood"]


def _written_at(path: Path) -> float:
    with suppress(OSError):
        if path.is_file() and (status := path.stat()).st_size:
            return status.st_mtime
    return 0

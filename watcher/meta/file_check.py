"""Hashes an agent's files for the meta-watcher, without the daemon's parsers or log tailer."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from hashlib import blake2b

from adapters.files.patterns import Pattern
from adapters.formats.text import read_text
from adapters.protocols import SourceError
from triggers.domain.stamps import is_stamp, without_stamp
from watcher.meta.protocol import AgentPaths

_LOG_ENDINGS = (".jsonl", ".db", ".sqlite", "-wal")


def look_at_patterns(beliefs: Iterable[object], events: Iterable[object]) -> tuple[str, str]:
    """A hash of the beliefs and a fingerprint of the log. Each is "" if it is unreadable."""
    return _hash(_matches(beliefs)), _mark(_matches(events))


def look_at_sources(sources: AgentPaths) -> tuple[str, str]:
    logs = []
    for folder in sources.folders:
        with contextlib.suppress(OSError):
            logs += [
                os.path.join(folder, n) for n in os.listdir(folder) if n.endswith(_LOG_ENDINGS)
            ]
    return _hash(sources.beliefs), _mark(sorted(set(logs) - set(sources.beliefs)))


def _matches(patterns: Iterable[object]) -> list[str]:
    try:
        return [path for pattern in patterns for path, _ in Pattern(str(pattern)).matches()]
    except SourceError:
        return []


def _hash(paths: Sequence[str]) -> str:
    """A restamp must not hide frozen beliefs. Any other edit counts, to avoid false alarms."""
    digest = blake2b(digest_size=12)
    try:
        for path in filter(os.path.lexists, paths):  # a runtime may have yet to write one
            for line in read_text(path).splitlines():
                if not is_stamp(line.strip()):
                    digest.update("".join(without_stamp(line).split()).encode(errors="replace"))
    except SourceError:
        return ""
    return digest.hexdigest() if paths else ""


def _mark(paths: Sequence[str]) -> str:
    """Sizes, so that a touch is no growth. SQLite writes in place, so there the time counts too."""
    marks = []
    for path in paths:
        with contextlib.suppress(OSError):
            status = os.stat(path)
            if status.st_size:
                marks.append((status.st_size, path.endswith("-wal") and status.st_mtime_ns))
    return blake2b(repr(marks).encode(), digest_size=8).hexdigest() if paths else ""

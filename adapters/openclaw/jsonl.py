"""Transcripts of older releases: a JSONL file for each session, and sessions.json to name them."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from adapters.formats.logs.tail import Position, batches
from adapters.formats.text import MIB, read_text, unreadable
from adapters.local.install import section
from adapters.openclaw.config import Json, string
from adapters.openclaw.cursor import OpenClawCursor
from adapters.openclaw.events import EventBuilder
from adapters.openclaw.owners import OpenClawSession
from adapters.protocols import SourceError

_NAME = re.compile(r"([^.]+)\.jsonl(?:\.reset\.[\w.:-]+(?<!\.zst))?")
_INDEX_BYTES = 256 * MIB  # it holds a copy of the skills' prompt for each session


def transcript_files(folder: Path) -> dict[str, str]:
    """The session id of each file, the oldest file first."""
    found = []
    try:
        for file in os.scandir(folder):
            if (name := _NAME.fullmatch(file.name)) and os.path.isfile(file):
                found.append((file.stat().st_mtime, file.path, name[1]))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise unreadable(folder, error) from error
    return {path: session_id for _, path, session_id in sorted(found)}


class JsonlTranscript:
    def __init__(self, folder: Path, main_session: str, cursor: OpenClawCursor | None) -> None:
        self._folder = folder
        self._main_session = main_session
        self._files = transcript_files(folder)
        self._keys = {id_: place.key for id_, place in cursor.places.items()} if cursor else {}
        self._current = self._read_index()

    def sessions(self) -> list[OpenClawSession]:
        keys = {**self._keys, **{id_: key for key, id_ in self._current.items()}}
        # The index forgets a session at its reset. Its words may be anybody's, unless
        # nobody but the owner talks to the agent.
        alone = not any(
            OpenClawSession("", key).person or ":group:" in key or ":channel:" in key
            for key in keys.values()
        )
        unlisted = self._main_session if alone else ""
        ids = dict.fromkeys(self._files.values())
        return [OpenClawSession(id_, keys.get(id_) or unlisted) for id_ in ids]

    def running(self) -> dict[str, bool]:
        return {
            key: os.path.exists(self._folder / f"{id_}.jsonl.lock")
            for key, id_ in self._current.items()
        }

    def feed(self, builder: EventBuilder, sessions: list[OpenClawSession]) -> bool:
        known, cursor = {session.id: session for session in sessions}, builder.cursor
        with closing(batches(list(self._files), cursor.files)) as found:
            for batch in found:
                if batch.error:
                    raise SourceError(batch.error)
                session = known[self._files[batch.path]]
                place = cursor.place(session.id)
                place.key = session.key
                if batch.first_line == 1:
                    place.rewind()
                records, problems = batch.records()
                for problem in problems:
                    builder.skip(problem)
                for line, entry in records:
                    builder.take(session, entry, batch.place(line))
                cursor.files = batch.position
                if batch.more and builder.full:
                    return True
        cursor.keep_only(known)
        return False

    def recent(self, count: int) -> Iterator[Json]:
        """The entries of the newest files, which are taken to hold a hundred each."""
        for batch in batches(list(self._files)[-max(3, count // 100) :], Position()):
            yield from (entry for _, entry in batch.records()[0])

    def _read_index(self) -> dict[str, str]:
        path = self._folder / "sessions.json"
        if not os.path.lexists(path):
            return {}
        try:
            index = section(json.loads(read_text(path, _INDEX_BYTES)))
        except json.JSONDecodeError as error:
            raise SourceError(f"{path}, line {error.lineno}: is not valid JSON") from None
        return {key: _session_id(section(entry)) for key, entry in index.items()}


def _session_id(entry: Json) -> str:
    file = _NAME.fullmatch(os.path.basename(string(entry.get("sessionFile"))))
    return file[1] if file else string(entry.get("sessionId"))

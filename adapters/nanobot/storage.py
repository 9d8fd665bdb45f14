"""Lists and reads nanobot's sessions: a JSONL file each up to 0.3.5, and one database since."""

import base64
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import tzinfo
from itertools import islice
from pathlib import Path
from typing import Any

from adapters.formats.logs.times import parse_time
from adapters.formats.sqlite import read_only, require_columns, tables_of, written_at
from adapters.formats.text import MIB, open_file, unreadable
from adapters.nanobot.sessions import (
    MAX_SESSION_BYTES,
    SessionContent,
    StoredSession,
    decode_record,
    parse_session,
)
from adapters.protocols import SourceError

DATABASE = "sessions.sqlite3"

_COLUMNS = {
    "sessions": "key created_at updated_at metadata revision? generation? visible_updated_at?",
    "messages": "session_key position record",
    "storage_meta": "key? value?",
}
_SESSIONS = """
    SELECT key, updated_at, revision, generation, length(metadata),
        (SELECT max(position) FROM messages WHERE session_key = key)
    FROM sessions
"""
_LOST = """
    SELECT 1 FROM sessions WHERE key = ? AND visible_updated_at IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM messages WHERE session_key = key)
"""
_IMPORTED = "SELECT 1 FROM storage_meta WHERE key = 'jsonl_import' AND value = 'complete'"
_LARGEST_PACKED = 16 * MIB  # nanobot's own limit


class SessionStorage:
    def __init__(self, folder: Path, database: sqlite3.Connection | None, zone: tzinfo | None):
        self.folder = folder
        self._database = database
        self._zone = zone

    def sessions(self) -> list[StoredSession]:
        """Oldest first, each key once."""
        found = files = session_files(self.folder)
        if self._database:
            found = list(self._rows(self._database))
            # The import leaves its files behind. One counts only if it was written to since.
            newest = max((stored.modified_at for stored in found), default=0.0)
            if not self._database.execute(_IMPORTED).fetchone():
                found = files + found
            found += (file for file in files if self._written_after(file, newest))
        by_key = {stored.key: stored for stored in found}
        return sorted(by_key.values(), key=lambda stored: (stored.modified_at, stored.key))

    def header(self, stored: StoredSession) -> dict[str, Any]:
        if not self._database or stored.path.name != DATABASE:
            return _file_header(stored.path)
        created_at, metadata = self._database.execute(
            "SELECT created_at, CAST(metadata AS BLOB) FROM sessions WHERE key = ?", (stored.key,)
        ).fetchone()
        try:
            return {"created_at": created_at, "metadata": decode_record(metadata or b"{}")}
        except ValueError as error:
            raise SourceError(f"{stored.path}: session {stored.key}: metadata: {error}") from None

    def read(self, stored: StoredSession, most: int | None = None) -> SessionContent:
        """Raises SourceError where the session as a whole is not understood."""
        records: Iterator[tuple[int, bytes]]
        if self._database and stored.path.name == DATABASE:
            if self._database.execute(_LOST, (stored.key,)).fetchone():
                raise SourceError(f"{stored.path}: session {stored.key} has no rows in messages")
            rows = self._database.execute(
                "SELECT CAST(position AS INTEGER) + 1, CAST(record AS BLOB) FROM messages"
                " WHERE session_key = ? ORDER BY position",
                (stored.key,),
            )
            records = ((number, _unpacked(record or b"")) for number, record in rows)
            place = f"{stored.path}: session {stored.key}, message"
        else:
            lines = islice(enumerate(_lines(stored.path), start=1), 1, None)
            records = ((number, line) for number, line in lines if not line.isspace())
            place = f"{stored.path}: line"
        return parse_session(self.header(stored), islice(records, most), place, self._zone)

    def _rows(self, database: sqlite3.Connection) -> Iterator[StoredSession]:
        path = self.folder / DATABASE
        latest = written_at(path)
        for key, updated_at, *changes in database.execute(_SESSIONS):
            stamp = f"{zlib.crc32(repr((updated_at, changes)).encode()):x}"
            yield StoredSession(str(key), path, self._time(updated_at) or latest, stamp)

    def _written_after(self, file: StoredSession, moment: float) -> bool:
        if file.modified_at > written_at(self.folder / DATABASE):
            with suppress(SourceError):
                return self._time(_file_header(file.path).get("updated_at")) > moment
        return False

    def _time(self, value: object) -> float:
        try:
            return parse_time(value, self._zone)
        except ValueError:
            return 0.0


@contextmanager
def open_sessions(folder: Path, zone: tzinfo | None) -> Iterator[SessionStorage]:
    path = folder / DATABASE
    if not os.path.lexists(path):
        yield SessionStorage(folder, None, zone)
        return
    with read_only(path) as database:
        is_set_up = bool(tables_of(database))  # an import that failed leaves no table
        if is_set_up:
            require_columns(database, path, _COLUMNS)
        yield SessionStorage(folder, database if is_set_up else None, zone)


def session_files(folder: Path) -> list[StoredSession]:
    """Only stats files."""
    try:
        with os.scandir(folder) as entries:
            found = [_describe(entry) for entry in entries if entry.name.endswith(".jsonl")]
    except OSError as error:
        raise unreadable(folder, error) from error
    return list(filter(None, found))


def _unpacked(record: bytes) -> bytes:
    """nanobot compresses the records of an archived chat."""
    if not record.startswith(b"{"):
        with suppress(zlib.error):
            return zlib.decompressobj().decompress(record, _LARGEST_PACKED)
    return record


def _describe(entry: os.DirEntry[str]) -> StoredSession | None:
    stem = entry.name.removesuffix(".jsonl")
    try:
        key = base64.urlsafe_b64decode(stem + "==").decode()
    except ValueError:
        key = stem
    try:
        status = entry.stat()
    except FileNotFoundError:
        return None  # deleted since the folder was listed
    stamp = f"{status.st_size:x}.{status.st_mtime_ns:x}.{status.st_ctime_ns:x}"
    return StoredSession(key, Path(entry.path), status.st_mtime, stamp)


def _lines(path: Path) -> Iterator[bytes]:
    with open_file(path) as file:
        if os.fstat(file.fileno()).st_size > MAX_SESSION_BYTES:
            raise SourceError(f"{path}: is larger than the limit of {MAX_SESSION_BYTES // MIB} MiB")
        try:
            yield from file
        except OSError as error:
            raise unreadable(path, error) from error


def _file_header(path: Path) -> dict[str, Any]:
    raw = next(_lines(path), b"")
    try:
        header = decode_record(raw) if raw else {"_type": "metadata"}
    except ValueError as error:
        raise SourceError(f"{path}: line 1: {error}") from None
    if header.get("_type") != "metadata":
        raise SourceError(f"{path}: line 1: is no metadata, but {header.get('_type')!r:.40}")
    return header

"""Transcripts in an agent's SQLite database."""

import heapq
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from adapters.formats.logs.records import decode_line
from adapters.formats.sqlite import read_only
from adapters.openclaw.config import Json
from adapters.openclaw.events import EventBuilder
from adapters.openclaw.owners import OpenClawSession
from adapters.protocols import SourceError

_SCHEMA = 23
_LAST_WITHOUT_TRANSCRIPTS = 3
_LARGEST_ROW = 32 * 1024 * 1024
_PAGE = 500
_LOCAL_PROFILE = "gateway-owner"

_SESSIONS = """
    SELECT w.session_id, w.session_key, coalesce(w.channel, ''),
        CASE WHEN n.created_actor_type = 'human' AND n.created_via = 'operator'
            THEN n.created_actor_id END,
        CASE WHEN n.fork_source_session_key IS NOT NULL
            OR w.reason IN ('fork', 'rewind', 'switch', 'recovery', 'compaction')
            THEN w.created_at END,
        coalesce(r.generation, ''),
        (SELECT max(seq) FROM transcript_events e WHERE e.session_id = w.session_id)
    FROM session_windows w
    LEFT JOIN session_nodes n ON n.session_key = w.session_key
    LEFT JOIN transcript_rewrite_watermarks r ON r.session_id = w.session_id
"""
_ROWS = "SELECT created_at, session_id, seq FROM transcript_events WHERE session_id = ? AND seq > ?"
_PAYLOAD = "coalesce(CAST(event_json AS BLOB), event_zstd), event_json IS NULL"


def holds_transcripts(path: Path) -> bool:
    """For some releases the database existed, and transcripts were still files."""
    with read_only(path) as connection:
        tables = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'transcript_events'")
        version = _version(connection)
        return bool(tables.fetchone()) or not 0 < version <= _LAST_WITHOUT_TRANSCRIPTS


class SqliteTranscript:
    def __init__(self, path: Path, main_session: str) -> None:
        self._path = path
        self._main_session = main_session

    def sessions(self) -> list[OpenClawSession]:
        with self._open() as connection:
            return [self._session(*row[:4]) for row in connection.execute(_SESSIONS)]

    def running(self) -> dict[str, bool]:
        """By the key of each conversation that exists."""
        with self._open() as connection:
            rows = connection.execute("SELECT session_key, status FROM session_nodes")
            return {key: status == "running" for key, status in rows}

    def feed(self, builder: EventBuilder, sessions: list[OpenClawSession]) -> bool:
        """Hands over the new rows of all sessions, oldest first. True if more are left."""
        known = {session.id: session for session in sessions}
        with self._open() as connection:
            unread, present = [], set()
            for id_, *_, copied_at, generation, last in connection.execute(_SESSIONS).fetchall():
                present.add(id_)
                if last is None or id_ not in known:  # one that has just begun waits its turn
                    continue
                place = builder.cursor.place(id_)
                if generation != place.generation or last < place.seq:
                    place.generation = generation
                    place.rewind()
                if copied_at:  # it begins with copies of another session's rows
                    place.old_until = max(place.old_until, copied_at / 1000 - 0.0005)
                if last > place.seq:
                    unread.append(connection.execute(f"{_ROWS} ORDER BY seq", (id_, place.seq)))
            for _, id_, seq in heapq.merge(*unread):
                if builder.full:
                    return True
                payload = connection.execute(
                    f"SELECT {_PAYLOAD} FROM transcript_events WHERE session_id = ? AND seq = ?",
                    (id_, seq),
                ).fetchone()
                where = f"{self._path}, session {id_}, row {seq}"
                entries, problem = _decode(*payload)
                if problem or not entries:
                    builder.skip(f"{where}: {problem or 'is empty'}")
                for entry in entries:
                    builder.take(known[id_], entry, where)
                builder.cursor.places[id_].seq = seq
        builder.cursor.keep_only(present)
        return False

    def recent(self, count: int) -> Iterator[Json]:
        """About that many of the newest entries, oldest first."""
        with self._open() as connection:
            (first,) = connection.execute(
                "SELECT min(rowid) FROM"
                " (SELECT rowid FROM transcript_events ORDER BY rowid DESC LIMIT ?)",
                (count,),
            ).fetchone()
        while first is not None:
            with self._open() as connection:
                rows = connection.execute(
                    f"SELECT rowid, {_PAYLOAD} FROM transcript_events"
                    f" WHERE rowid >= ? ORDER BY rowid LIMIT {_PAGE}",
                    (first,),
                ).fetchall()
            for _, data, packed in rows:
                yield from _decode(data, packed)[0]
            first = rows[-1][0] + 1 if len(rows) == _PAGE else None

    def _session(self, id_: str, key: str, channel: str, profile: str | None) -> OpenClawSession:
        shared = profile in (None, _LOCAL_PROFILE) or key == self._main_session
        return OpenClawSession(id_, key, "" if shared else str(profile), channel)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with read_only(self._path) as connection:
            if (version := _version(connection)) != _SCHEMA:
                raise SourceError(
                    f"{self._path}: has schema version {version}{_release(connection)}, "
                    f"and beliefwatch knows only version {_SCHEMA}"
                )
            yield connection


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _release(connection: sqlite3.Connection) -> str:
    try:
        (release,) = connection.execute("SELECT max(app_version) FROM schema_meta").fetchone()
    except sqlite3.Error:
        return ""
    return f" (OpenClaw {release!s:.40})" if release else ""


def _decode(data: bytes | None, packed: bool) -> tuple[list[Json], str]:
    if data and packed:
        import zstandard

        try:
            data = zstandard.ZstdDecompressor().stream_reader(data).read(_LARGEST_ROW)
        except zstandard.ZstdError:
            return [], "its zstd frame is damaged"
    entries, problem = decode_line(data or b"")
    return list(entries), problem or ""

"""Transcripts in an agent's SQLite database."""

import heapq
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from adapters.formats.logs.records import decode_line
from adapters.formats.sqlite import read_only, require_columns, tables_of
from adapters.openclaw.config import Json
from adapters.openclaw.events import EventBuilder
from adapters.openclaw.owners import OpenClawSession
from adapters.protocols import SourceError

_COLUMNS = {
    "transcript_events": "session_id seq created_at event_json event_zstd?",
    "session_windows": "session_id session_key created_at reason channel?",
    "session_nodes": "session_key status created_via created_actor_type created_actor_id"
    " fork_source_session_key",
    "transcript_rewrite_watermarks": "session_id generation",
}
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
_PAYLOAD = """
    SELECT coalesce(CAST(event_json AS BLOB), event_zstd), event_json IS NULL
    FROM transcript_events WHERE session_id = ? AND seq = ?
"""
_RUN_WITHOUT_ROWS = """
    SELECT session_key FROM session_nodes
    WHERE status = 'done' AND NOT EXISTS (SELECT 1 FROM transcript_events)
"""


def holds_transcripts(path: Path) -> bool:
    """For some releases the database existed, and transcripts were still files."""
    with read_only(path) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        is_early = 0 < version <= _LAST_WITHOUT_TRANSCRIPTS
        return "transcript_events" in tables_of(connection) or not is_early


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
                payload = connection.execute(_PAYLOAD, (id_, seq)).fetchone()
                where = f"{self._path}, session {id_}, row {seq}"
                entries, problem = _decode(*payload)
                if problem or not entries:
                    builder.skip(f"{where}: {problem or 'is empty'}")
                for entry in entries:
                    builder.take(known[id_], entry, where)
                builder.cursor.places[id_].seq = seq
            if found := connection.execute(_RUN_WITHOUT_ROWS).fetchone():
                cause = "has had a run, but the table transcript_events is empty"
                raise SourceError(f"{self._path}: session {found[0]} {cause}")
        builder.cursor.keep_only(present)
        return False

    def recent(self, count: int) -> Iterator[Json]:
        """About that many of the newest entries, oldest first."""
        with self._open() as connection:
            keys = connection.execute(
                "SELECT session_id, seq FROM main.transcript_events ORDER BY rowid DESC LIMIT ?",
                (count,),
            ).fetchall()[::-1]
        for start in range(0, len(keys), _PAGE):
            with self._open() as connection:
                page = keys[start : start + _PAGE]
                rows = [row for key in page for row in connection.execute(_PAYLOAD, key)]
            for row in rows:
                yield from _decode(*row)[0]

    def _session(self, id_: str, key: str, channel: str, profile: str | None) -> OpenClawSession:
        shared = profile in (None, _LOCAL_PROFILE) or key == self._main_session
        return OpenClawSession(id_, key, "" if shared else str(profile), channel)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with read_only(self._path) as connection:
            require_columns(connection, self._path, _COLUMNS)
            yield connection


def _decode(data: bytes | None, packed: bool) -> tuple[list[Json], str]:
    if data and packed:
        import zstandard

        try:
            data = zstandard.ZstdDecompressor().stream_reader(data).read(_LARGEST_ROW)
        except zstandard.ZstdError:
            return [], "its zstd frame is damaged"
    entries, problem = decode_line(data or b"")
    return list(entries), problem or ""

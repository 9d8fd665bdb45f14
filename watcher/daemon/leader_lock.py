"""Elects one leader among the replicas that share a store, with a PostgreSQL advisory lock."""

import threading
from typing import Any
from zlib import crc32

from watcher.config.model import DaemonSettings
from watcher.errors import StoreError
from watcher.store.database import with_time_limits


class LeaderLock:
    """The server frees the lock when its holder dies, or has not renewed it in time."""

    def __init__(self, settings: DaemonSettings, role: str) -> None:
        self._url = settings.database
        self._key = crc32(f"beliefwatch {role}".encode())
        self._session: Any = None
        self._held = False
        self._asking = threading.Lock()

    def is_held(self, lapses_after: float) -> bool:
        """Raises StoreError."""
        if not self._url:  # SQLite has one daemon
            return True
        import psycopg

        with self._asking:
            try:
                try:
                    return self._ask(lapses_after)
                except psycopg.Error:  # the server ended the session, and the lock with it
                    self._disconnect()
                    return self._ask(lapses_after)
            except psycopg.Error as error:
                self._disconnect()
                cause = str(error).partition("\n")[0]
                raise StoreError(f"the PostgreSQL database cannot be read: {cause}") from None

    def _ask(self, lapses_after: float) -> bool:
        import psycopg

        if self._session is None:
            self._session = psycopg.connect(with_time_limits(self._url), autocommit=True)
        limit = f"{int(lapses_after * 1000)}ms"
        self._session.execute("SELECT set_config('idle_session_timeout', %s, false)", [limit])
        if not self._held:
            asked = self._session.execute("SELECT pg_try_advisory_lock(%s)", [self._key])
            self._held = asked.fetchone()[0]
        return self._held

    def _disconnect(self) -> None:
        if self._session is not None:
            self._session.close()
        self._session, self._held = None, False

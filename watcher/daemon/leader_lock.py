"""Lets one of the replicas that share a store speak for all, by PostgreSQL's advisory locks."""

import threading
from typing import Any
from zlib import crc32

from watcher.config.model import DaemonSettings
from watcher.errors import StoreError
from watcher.store.database import with_time_limits


class Floor:
    """The server frees the lock when its holder dies, or has not asked again for a while."""

    def __init__(self, settings: DaemonSettings, role: str) -> None:
        self._url = settings.database
        self._key = crc32(f"beliefwatch {role}".encode())
        self._session: Any = None
        self._held = False
        self._asking = threading.Lock()

    def is_ours(self, lapses_after: float) -> bool:
        """Raises StoreError."""
        if not self._url:  # SQLite has one daemon
            return True
        import psycopg

        with self._asking:
            try:
                try:
                    return self._ask(lapses_after)
                except psycopg.Error:  # the server ended the session, and the lock with it
                    self._hang_up()
                    return self._ask(lapses_after)
            except psycopg.Error as error:
                self._hang_up()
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

    def _hang_up(self) -> None:
        if self._session is not None:
            self._session.close()
        self._session, self._held = None, False

"""Small JSON records that are kept outside the step. Retention removes those not written again."""

from typing import Generic, TypeVar

import msgspec

from watcher.store.database import Database
from watcher.store.plain_sql import upsert
from watcher.store.tables import NOTE

T = TypeVar("T")

ACT_TOPIC, PURGED_TOPIC = "act", "purged"
LASTING_TOPICS = (ACT_TOPIC, PURGED_TOPIC)  # which retention and `forget` leave alone

_PUT = upsert(NOTE)
_ONE = "FROM note WHERE topic = :topic AND agent = :agent AND key = :key"
_ALL = "SELECT agent, key, body FROM note WHERE topic = :topic"


class Notes(Generic[T]):
    """The records of one topic, by agent ("" for none) and key."""

    def __init__(self, database: Database, topic: str, kind: type[T]) -> None:
        self._database = database
        self._topic = topic
        self._kind = kind

    def put(self, value: T, at: float, agent: str = "", key: str = "") -> None:
        row = self._one(agent, key) | {"at": at, "body": msgspec.json.encode(value)}
        with self._database.transaction() as connection:
            connection.execute(_PUT, row)

    def get(self, agent: str = "", key: str = "") -> T | None:
        rows = self._database.rows(f"SELECT body {_ONE}", self._one(agent, key))
        return msgspec.json.decode(rows[0][0], type=self._kind) if rows else None

    def all(self, agent: str | None = None) -> dict[tuple[str, str], T]:
        """By agent and key, oldest first."""
        query = _ALL if agent is None else f"{_ALL} AND agent = :agent"
        rows = self._database.rows(f"{query} ORDER BY at", {"topic": self._topic, "agent": agent})
        return {(row[0], row[1]): msgspec.json.decode(row[2], type=self._kind) for row in rows}

    def remove(self, agent: str = "", key: str = "") -> bool:
        with self._database.transaction() as connection:
            return bool(connection.execute(f"DELETE {_ONE}", self._one(agent, key)).rowcount)

    def _one(self, agent: str, key: str) -> dict[str, object]:
        return {"topic": self._topic, "agent": agent, "key": key}

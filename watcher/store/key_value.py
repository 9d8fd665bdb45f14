"""Small JSON records that are kept outside the step. Retention removes those not written again."""

from typing import Generic, TypeVar

import msgspec
import sqlalchemy as sa

from watcher.store.database import Database
from watcher.store.tables import NOTE

T = TypeVar("T")

ACT_TOPIC, PURGED_TOPIC = "act", "purged"
LASTING_TOPICS = (ACT_TOPIC, PURGED_TOPIC)  # which retention and `forget` leave alone


class Notes(Generic[T]):
    """The records of one topic, by agent ("" for none) and key."""

    def __init__(self, database: Database, topic: str, kind: type[T]) -> None:
        self._database = database
        self._topic = topic
        self._kind = kind
        self._upsert = database.upsert(NOTE)

    def put(self, value: T, at: float, agent: str = "", key: str = "") -> None:
        row = {"topic": self._topic, "agent": agent, "key": key, "at": at}
        with self._database.write() as connection:
            connection.execute(self._upsert, {**row, "body": msgspec.json.encode(value)})

    def get(self, agent: str = "", key: str = "") -> T | None:
        with self._database.read() as connection:
            body = connection.scalar(sa.select(NOTE.c.body).where(*self._one(agent, key)))
        return None if body is None else msgspec.json.decode(body, type=self._kind)

    def all(self, agent: str | None = None) -> dict[tuple[str, str], T]:
        """By agent and key, oldest first."""
        query = sa.select(*NOTE.c["agent", "key", "body"]).where(NOTE.c.topic == self._topic)
        if agent is not None:
            query = query.where(NOTE.c.agent == agent)
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(NOTE.c.at)).all()
        return {(row[0], row[1]): msgspec.json.decode(row[2], type=self._kind) for row in rows}

    def remove(self, agent: str = "", key: str = "") -> bool:
        with self._database.write() as connection:
            return bool(connection.execute(NOTE.delete().where(*self._one(agent, key))).rowcount)

    def _one(self, agent: str, key: str) -> list[sa.ColumnElement[bool]]:
        return [NOTE.c.topic == self._topic, NOTE.c.agent == agent, NOTE.c.key == key]

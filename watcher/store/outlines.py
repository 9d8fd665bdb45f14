"""Keeps the outline of a large agent's status as a note, which holds for one revision."""

import sqlalchemy as sa

from watcher.store.database import Database
from watcher.store.rows import Commit
from watcher.store.tables import AGENT, NOTE

_TOPIC = "outline"
_ITS_NOTE = (NOTE.c.topic == _TOPIC) & (NOTE.c.agent == sa.bindparam("the_agent"))
_REMOVE, _ADD = NOTE.delete().where(_ITS_NOTE), NOTE.insert()
_CURRENT = sa.select(NOTE.c.body).where(
    _ITS_NOTE, AGENT.c.id == NOTE.c.agent, NOTE.c.key == sa.cast(AGENT.c.revision, sa.String)
)


def write(connection: sa.Connection, agent: str, commit: Commit) -> None:
    connection.execute(_REMOVE, {"the_agent": agent})
    if outline := commit.outline:
        note = {"topic": _TOPIC, "agent": agent, "key": str(commit.revision + 1)}
        connection.execute(_ADD, note | {"at": outline.kept_from, "body": outline.body})


def read(database: Database, agent: str) -> bytes | None:
    with database.read() as connection:
        body: bytes | None = connection.scalar(_CURRENT, {"the_agent": agent})
    return body

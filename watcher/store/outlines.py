"""Keeps the outline of a large agent's status as a note, which holds for one revision."""

from watcher.store.database import Database
from watcher.store.plain_sql import Connection, insert
from watcher.store.rows import Commit
from watcher.store.tables import NOTE

_ITS_NOTE = "FROM note WHERE topic = 'outline' AND agent = :agent"
_REMOVE, _ADD = f"DELETE {_ITS_NOTE}", insert(NOTE)
_CURRENT = f"""SELECT body {_ITS_NOTE}
    AND key = (SELECT CAST(revision AS TEXT) FROM agent WHERE id = :agent)"""


def write(connection: Connection, agent: str, commit: Commit) -> None:
    connection.execute(_REMOVE, {"agent": agent})
    if outline := commit.outline:
        note = {"topic": "outline", "agent": agent, "key": str(commit.revision + 1)}
        connection.execute(_ADD, note | {"at": outline.kept_from, "body": outline.body})


def read(database: Database, agent: str) -> bytes | None:
    rows = database.rows(_CURRENT, {"agent": agent})
    return rows[0][0] if rows else None

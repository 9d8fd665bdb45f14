"""Lets one of the replicas that share a store speak for all."""

import time

import sqlalchemy as sa
from msgspec.json import encode

from watcher.store.database import Database
from watcher.store.tables import NOTE


def holds_lease(database: Database, role: str, holder: str, term: float) -> bool:
    """Takes or renews it, unless another renewed it within `term`. Raises StoreError."""
    if database.path:  # SQLite has one daemon
        return True
    from sqlalchemy.dialects.postgresql import insert

    now, body = time.time(), encode(holder)
    statement = (
        insert(NOTE)
        .values(topic="lease", agent="", key=role, at=now, body=body)
        .on_conflict_do_update(
            index_elements=list(NOTE.primary_key),
            set_={"at": now, "body": body},
            where=(NOTE.c.body == body) | (sa.func.abs(NOTE.c.at - now) > term),
        )
        .returning(NOTE.c.key)
    )
    with database.write() as connection:
        return connection.execute(statement).first() is not None

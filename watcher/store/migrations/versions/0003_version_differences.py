"""Stores belief versions as differences, and numbers them for each owner."""

import zlib

import sqlalchemy as sa
from alembic import op
from msgspec.json import decode

from watcher.store import packing

revision = "0003"
down_revision = "0002"

_VERSIONS = sa.table(
    "belief_version",
    *map(sa.column, ("id", "agent", "owner", "number", "at", "kind", "digest")),
    sa.column("diff", sa.LargeBinary),
    sa.column("files", sa.LargeBinary),
    sa.column("is_whole", sa.Boolean),
)


def upgrade() -> None:
    op.drop_index("ix_belief_version_subject", "belief_version")
    for name, kind, default in (("number", sa.BigInteger, "0"), ("is_whole", sa.Boolean, "1")):
        op.add_column(
            "belief_version", sa.Column(name, kind(), nullable=False, server_default=default)
        )
    connection, columns = op.get_bind(), _VERSIONS.c
    # The numbers that users have noted, and that the record of a restore names, stay.
    connection.execute(_VERSIONS.update().values(number=columns.id))
    op.create_index("ix_belief_version_subject", "belief_version", ["agent", "owner", "number"])

    newest_first = sa.select(columns.id, columns.agent, columns.owner).order_by(
        columns.agent, columns.owner, columns.id.desc()
    )
    whose, following, leaning = None, None, 0
    for row, *subject in connection.execute(newest_first).all():
        leaning += 1
        if subject != whose or following is None or leaning == packing.WHOLE_EVERY:
            whose, following, leaning = subject, None, 0
        stored = connection.execute(sa.select(_VERSIONS).where(columns.id == row)).one()
        try:
            flat = packing.flatten(decode(zlib.decompress(stored.files)))
        except (zlib.error, ValueError, TypeError, KeyError):
            following = None  # damaged; it stays as it is, and no other leans on it
            continue
        packed = {"files": packing.pack(flat, following), "is_whole": following is None}
        # SQLite gives back the room of a deleted row, but not of one that an update shrinks.
        connection.execute(_VERSIONS.delete().where(columns.id == row))
        connection.execute(_VERSIONS.insert(), stored._asdict() | packed)
        following = flat

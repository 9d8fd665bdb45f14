"""Alembic's migrations. Alembic holds 9 MiB for good, so it is loaded only where it is needed."""

import sqlite3
from pathlib import Path

import sqlalchemy as sa

from watcher.store.rows import SCHEMA
from watcher.store.tables import AGENT

_VERSION = sa.Table(
    "alembic_version",
    sa.MetaData(),
    sa.Column("version_num", sa.String(32), nullable=False),
    sa.PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)


def upgrade(connection: sa.Connection) -> None:
    """An empty SQLite file gets the newest schema at once, stamped as Alembic would stamp it."""
    if connection.dialect.name != "sqlite" or sa.inspect(connection).get_table_names():
        run_migrations(connection)
        return
    AGENT.metadata.create_all(connection)
    _VERSION.create(connection)
    connection.execute(_VERSION.insert(), {"version_num": SCHEMA})


def migrated_copy(source: sa.Connection, version: str) -> sa.Engine:
    """A private SQLite file, which is gone once it is closed."""
    private = sqlite3.connect("", check_same_thread=False)
    engine = sa.create_engine("sqlite://", creator=lambda: private, poolclass=sa.StaticPool)
    with engine.begin() as copy:
        run_migrations(copy, version)
        schema = sa.MetaData()
        schema.reflect(copy, only=lambda name, _: name != _VERSION.name)
        for table in schema.sorted_tables:
            rows = source.execute(table.select().execution_options(yield_per=200))
            for some in rows.mappings().partitions():
                copy.execute(table.insert(), [dict(row) for row in some])
        run_migrations(copy)
    return engine


def run_migrations(connection: sa.Connection, version: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, version)

"""Alembic's migrations. Alembic holds 9 MiB for good, so it is loaded only where it is needed."""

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


def run_migrations(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, "head")

"""Changes the JSON in a column, one row at a time."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op
from msgspec import DecodeError
from msgspec.json import decode, encode

Json = dict[str, Any]


def rewrite(name: str, keys: list[str], column: str, change: Callable[[Json], None]) -> None:
    table = sa.table(name, *map(sa.column, keys), sa.column(column, sa.LargeBinary))
    connection = op.get_bind()
    for key in connection.execute(sa.select(*table.c[*keys])).all():
        row = [table.c[part] == value for part, value in zip(keys, key, strict=True)]
        try:
            value = decode(connection.execute(sa.select(table.c[column]).where(*row)).scalar_one())
            change(value)
        except (DecodeError, ValueError, TypeError, AttributeError, LookupError):
            continue  # damaged; the next step sets it aside
        connection.execute(table.update().where(*row).values({column: encode(value)}))

"""Renames fields in the stored JSON, and makes reminders a kind of their own."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op
from msgspec import DecodeError
from msgspec.json import decode, encode

revision = "0002"
down_revision = "0001"

Json = dict[str, Any]


def upgrade() -> None:
    # An older daemon that is still running now fails to load an agent. It would otherwise read
    # the new JSON, and store it again without the fields that it does not know.
    op.execute("ALTER TABLE agent RENAME COLUMN cursor TO read_cursor")
    _rewrite("agent", ["id"], "state", _agent)
    _rewrite("subject", ["agent", "owner"], "state", _subject)
    _rewrite("nudge", ["id"], "body", _message)


def _rewrite(name: str, keys: list[str], column: str, change: Callable[[Json], None]) -> None:
    table = sa.table(name, *map(sa.column, keys), sa.column(column, sa.LargeBinary))
    connection = op.get_bind()
    for key in connection.execute(sa.select(*table.c[*keys])).all():
        row = [table.c[part] == value for part, value in zip(keys, key, strict=True)]
        try:
            value = decode(connection.execute(sa.select(table.c[column]).where(*row)).scalar_one())
            change(value)
        except (DecodeError, ValueError, TypeError, AttributeError):
            continue  # damaged; the next step sets it aside
        connection.execute(table.update().where(*row).values({column: encode(value)}))


def _rename(value: Json, **names: str) -> None:
    value.update({new: value.pop(old) for old, new in names.items() if old in value})


def _agent(agent: Json) -> None:
    _rename(agent, track="beliefs", unprompted="unparsed", rooms="groups")
    agent["alarms"] = {
        owner: [{"kind": kind, "text": text} for kind, text in alarms.items()]
        for owner, alarms in agent.get("alarms", {}).items()
    }


def _subject(subject: Json) -> None:
    _rename(subject, track="beliefs", pool="evidence")
    _rename(subject, standing="sticky_reasons", rulings="confirmations")
    _rename(subject.get("backoff", {}), told="nudged_keys")
    _rename(subject.get("quality", {}), pools="days")
    verdict = subject.get("verdict") or {}
    subject.update({name: verdict.pop(name) for name in ("hold", "held_since") if name in verdict})
    for message in filter(None, (subject.get("nudge"), subject.get("reminder"))):
        _message(message)


def _message(message: Json) -> None:
    message["type"] = "nudge" if message.get("outcome") else "reminder"
    if not message.get("outcome"):
        for name in ("outcome", "keys", "quoted"):
            message.pop(name, None)

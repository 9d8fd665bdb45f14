"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "agent",
        _key("id"),
        _column("revision", sa.BigInteger),
        sa.Column("due_at", sa.Double, index=True),
        sa.Column("summary", sa.LargeBinary),
        sa.Column("cursor", sa.LargeBinary),
        _column("state", sa.LargeBinary),
    )
    op.create_table(
        "subject",
        _key("agent"),
        _key("owner"),
        _column("rank", sa.Integer),
        sa.Column("due_at", sa.Double),
        _column("digest", sa.String),
        sa.Column("idle_since", sa.Double),
        _column("state", sa.LargeBinary),
        sa.Index("ix_subject_due", "agent", "due_at"),
        sa.Index("ix_subject_rank", "agent", "rank"),
    )
    op.create_table(
        "turn_hour",
        _key("agent"),
        _key("owner"),
        sa.Column("hour", sa.Integer, primary_key=True),
        _column("turns", sa.Integer),
    )
    op.create_table(
        "belief_version",
        *_history(),
        _column("kind", sa.String),
        _column("digest", sa.String),
        _column("diff", sa.LargeBinary),
        _column("files", sa.LargeBinary),
        sa.Index("ix_belief_version_subject", "agent", "owner", "id"),
    )
    op.create_table(
        "state_change",
        *_history(),
        _column("body", sa.LargeBinary),
        sa.Index("ix_state_change_agent", "agent", "at"),
    )
    op.create_table(
        "nudge",
        _key("id"),
        _column("agent", sa.String),
        _column("owner", sa.String),
        _column("at", sa.Double, index=True),
        _column("is_open", sa.Boolean),
        _column("snapshot", sa.String),
        _column("body", sa.LargeBinary),
        sa.Index("ix_nudge_agent", "agent", "at"),
    )
    op.create_table(
        "ledger_line",
        *_history(),
        _column("entry", sa.String),
        sa.Column("ended_at", sa.Double),
        _column("body", sa.LargeBinary),
        sa.Index("ix_ledger_line_entry", "agent", "owner", "entry"),
    )
    op.create_table("pushed_key", _key("agent"), _key("key"), _column("at", sa.Double, index=True))
    op.create_table(
        "note",
        _key("topic"),
        _key("agent"),
        _key("key"),
        _column("at", sa.Double),
        _column("body", sa.LargeBinary),
    )


def _key(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.String, primary_key=True)


def _column(name: str, kind: Any, index: bool = False) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, index=index)


def _history() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        _column("agent", sa.String),
        _column("owner", sa.String),
        _column("at", sa.Double),
    ]

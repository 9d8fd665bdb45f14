"""The schema. Times are Unix seconds, and each `bytes` column but the cursor holds JSON."""

from typing import Any

from sqlalchemy import BigInteger, Double, Index, Integer, Table
from sqlmodel import Field, SQLModel

_SERIAL: Any = BigInteger().with_variant(Integer, "sqlite")  # only INTEGER counts up in SQLite


class AgentRecord(SQLModel, table=True):
    __tablename__ = "agent"

    id: str = Field(primary_key=True)
    revision: int = Field(sa_type=BigInteger)
    due_at: float | None = Field(sa_type=Double, index=True)
    summary: bytes | None
    read_cursor: bytes | None
    state: bytes


class SubjectRecord(SQLModel, table=True):
    __tablename__ = "subject"
    __table_args__ = (
        Index("ix_subject_due", "agent", "due_at"),
        Index("ix_subject_rank", "agent", "rank"),
    )

    agent: str = Field(primary_key=True)
    owner: str = Field(primary_key=True)
    rank: int
    due_at: float | None = Field(sa_type=Double)
    digest: str
    idle_since: float | None = Field(sa_type=Double)
    state: bytes


class TurnHour(SQLModel, table=True):
    __tablename__ = "turn_hour"

    agent: str = Field(primary_key=True)
    owner: str = Field(primary_key=True)
    hour: int = Field(primary_key=True)  # since the epoch
    turns: int


class BeliefVersion(SQLModel, table=True):
    __tablename__ = "belief_version"
    __table_args__ = (Index("ix_belief_version_subject", "agent", "owner", "number"),)

    id: int | None = Field(default=None, primary_key=True, sa_type=_SERIAL)
    agent: str
    owner: str
    at: float = Field(sa_type=Double)
    kind: str
    digest: str
    diff: bytes
    files: bytes  # see `packing`
    number: int = Field(sa_type=BigInteger)  # among this owner's versions
    is_whole: bool  # or else `files` is a difference from the owner's next version


class StateChange(SQLModel, table=True):
    __tablename__ = "state_change"
    __table_args__ = (Index("ix_state_change_agent", "agent", "at"),)

    id: int | None = Field(default=None, primary_key=True, sa_type=_SERIAL)
    agent: str
    owner: str
    at: float = Field(sa_type=Double)
    body: bytes


class NudgeRecord(SQLModel, table=True):
    __tablename__ = "nudge"
    __table_args__ = (Index("ix_nudge_agent", "agent", "at"),)

    id: str = Field(primary_key=True)
    agent: str
    owner: str
    at: float = Field(sa_type=Double, index=True)
    is_open: bool
    snapshot: str  # the digest of a belief version
    body: bytes


class LedgerRecord(SQLModel, table=True):
    __tablename__ = "ledger_line"
    __table_args__ = (Index("ix_ledger_line_entry", "agent", "owner", "entry"),)

    id: int | None = Field(default=None, primary_key=True, sa_type=_SERIAL)
    agent: str
    owner: str
    at: float = Field(sa_type=Double)
    entry: str  # a hash of its key
    ended_at: float | None = Field(
        sa_type=Double
    )  # None while the entry exists, so that it is kept
    body: bytes


class PushedKey(SQLModel, table=True):
    """The hashed id of an event that was pushed over HTTP."""

    __tablename__ = "pushed_key"

    agent: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    at: float = Field(sa_type=Double, index=True)


class Note(SQLModel, table=True):
    """Small records outside the step: heartbeats, notices, budgets, the operator's acts."""

    topic: str = Field(primary_key=True)
    agent: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    at: float = Field(sa_type=Double)
    body: bytes


def table(model: type[SQLModel]) -> Table:
    """For statements that skip the ORM, which stores rows some twenty times slower."""
    return SQLModel.metadata.tables[str(model.__tablename__)]


AGENT, SUBJECT, TURN_HOUR = table(AgentRecord), table(SubjectRecord), table(TurnHour)
BELIEF_VERSION, STATE_CHANGE, NUDGE = table(BeliefVersion), table(StateChange), table(NudgeRecord)
LEDGER_LINE, PUSHED_KEY, NOTE = table(LedgerRecord), table(PushedKey), table(Note)

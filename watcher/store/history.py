"""Questions about the past. Lists come oldest first, unless they say otherwise."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec.json import decode

from triggers.audit import LedgerLine
from triggers.beliefs.tracking import ChangeKind
from triggers.domain.beliefs import BeliefFile, Diff
from triggers.effects import Transition
from triggers.state.messages import AnyMessage
from watcher.store import packing, versions
from watcher.store.database import Database
from watcher.store.rows import owner_key
from watcher.store.tables import (
    BELIEF_VERSION,
    LEDGER_LINE,
    NUDGE,
    STATE_CHANGE,
    SUBJECT,
    TURN_HOUR,
)

_MESSAGE: msgspec.json.Decoder[AnyMessage] = msgspec.json.Decoder(AnyMessage)
_ANY_CANARY = "canary-" + "_" * 16


class Version(msgspec.Struct, frozen=True):
    id: int  # as users see it: each owner of each agent has a sequence
    owner: str
    at: float
    kind: ChangeKind
    digest: str
    diff: Diff
    agent: str = ""


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def owners(self, agent: str, most: int | None = None) -> list[str]:
        """Worst first."""
        query = sa.select(SUBJECT.c.owner).where(SUBJECT.c.agent == agent)
        return [row[0] for row in self._all(query.order_by(SUBJECT.c.rank.desc()).limit(most))]

    def nudges(self, agent: str | None = None, most: int | None = None) -> list[AnyMessage]:
        """The newest `most`. Drills are left out, whichever replica's they were."""
        query = sa.select(NUDGE.c.body).where(NUDGE.c.agent.not_like(_ANY_CANARY))
        if agent is not None:
            query = query.where(NUDGE.c.agent == agent)
        rows = self._all(query.order_by(NUDGE.c.at.desc()).limit(most))
        return [_MESSAGE.decode(row[0]) for row in reversed(rows)]

    def nudge(self, nudge_id: str) -> AnyMessage | None:
        rows = self._all(sa.select(NUDGE.c.body).where(NUDGE.c.id == nudge_id))
        return _MESSAGE.decode(rows[0][0]) if rows else None

    def turns_by_hour(self, agent: str, owner: str | None = None) -> dict[int, int]:
        query = _of(TURN_HOUR, agent, owner, TURN_HOUR.c.hour, sa.func.sum(TURN_HOUR.c.turns))
        rows = self._all(query.group_by(TURN_HOUR.c.hour).order_by(TURN_HOUR.c.hour))
        return {hour: int(turns) for hour, turns in rows}

    def versions(self, agent: str, owner: str | None = None) -> list[Version]:
        """Shared beliefs are stored under the owner SHARED."""
        columns = BELIEF_VERSION.c["number", "owner", "at", "kind", "digest", "diff"]
        query = _of(BELIEF_VERSION, agent, owner, *columns).order_by(BELIEF_VERSION.c.id)
        return [
            Version(id_, whose, at, ChangeKind(kind), digest, decode(diff, type=Diff), agent)
            for id_, whose, at, kind, digest, diff in self._all(query)
        ]

    def files(self, version: Version) -> tuple[BeliefFile, ...]:
        with self._database.read() as connection:
            run = versions.run_from(connection, version.agent, version.owner, version.id)
        if not run or run[0].number != version.id:  # retention has just taken it
            return ()
        [(_, flat)] = deque(versions.unpacked(run), maxlen=1)
        return msgspec.convert(packing.unflatten(flat), tuple[BeliefFile, ...])

    def transitions(self, agent: str, owner: str | None = None) -> list[Transition]:
        query = _of(STATE_CHANGE, agent, owner, STATE_CHANGE.c.body).order_by(STATE_CHANGE.c.id)
        return [decode(row[0], type=Transition) for row in self._all(query)]

    def ledger(self, agent: str, owner: str | None = None) -> list[LedgerLine]:
        """Like versions, the ledger of shared beliefs is stored under the owner SHARED."""
        query = _of(LEDGER_LINE, agent, owner, LEDGER_LINE.c.body).order_by(LEDGER_LINE.c.id)
        return [decode(row[0], type=LedgerLine) for row in self._all(query)]

    def _all(self, query: sa.Executable) -> Sequence[Any]:
        with self._database.read() as connection:
            return connection.execute(query).all()


def _of(table: sa.Table, agent: str, owner: str | None, *columns: Any) -> Any:
    query = sa.select(*columns).where(table.c.agent == agent)
    return query if owner is None else query.where(table.c.owner == owner_key(owner))

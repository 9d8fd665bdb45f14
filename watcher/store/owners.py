"""The states of an agent's owners, read from their ranks so that no subject is decoded."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from triggers.state.summary import State
from watcher.store.database import Database
from watcher.store.tables import SUBJECT

_SEVERITY = SUBJECT.c.rank // 10**8
_HAS_SPOKEN = SUBJECT.c.rank >= 0


class Owner(NamedTuple):
    agent: str
    name: str
    state: State


def worst_first(
    database: Database, agent: str | None = None, most: int | None = None
) -> list[Owner]:
    query = sa.select(SUBJECT.c.agent, SUBJECT.c.owner, _SEVERITY).where(_HAS_SPOKEN)
    if agent is not None:
        query = query.where(SUBJECT.c.agent == agent)
    with database.read() as connection:
        rows = connection.execute(query.order_by(SUBJECT.c.rank.desc()).limit(most)).all()
    states = list(State)
    return [Owner(whose, name, states[severity]) for whose, name, severity in rows]


def count_by_state(database: Database, agents: Collection[str] | None) -> dict[str, Counter[State]]:
    """For each agent, with the worst state first."""
    severity = _SEVERITY.label("severity")
    query = sa.select(SUBJECT.c.agent, severity, sa.func.count()).where(_HAS_SPOKEN)
    if agents is not None:
        query = query.where(SUBJECT.c.agent.in_(agents))
    query = query.group_by(SUBJECT.c.agent, severity).order_by(severity.desc())
    counts: dict[str, Counter[State]] = defaultdict(Counter)
    with database.read() as connection:
        for agent, level, count in connection.execute(query):
            counts[agent][list(State)[level]] = count
    return counts

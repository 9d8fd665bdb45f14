"""An agent in a few numbers. It imports little, since the meta-watcher loads it."""

from enum import StrEnum

import msgspec


class State(StrEnum):
    """From best to worst."""

    FRESH = "fresh"
    QUIET = "quiet"
    BLIND = "blind"
    STALE = "stale"

    @property
    def severity(self) -> int:
        return list(State).index(self)


class Summary(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Of the agent's worst subject, but for the counts and the alarms. It quotes nothing."""

    state: State
    since: float
    owner: str = ""
    reasons: tuple[str, ...] = ()
    hold: str = ""
    held_since: float | None = None
    session: str = ""
    changed_at: float | None = None
    turns_since_change: int = 0
    facts: dict[str, int] = {}  # by status
    coverage: float | None = None
    drop_ratio: float | None = None
    drift: float | None = None
    drift_total: float = 0.0
    last_event_at: float | None = None
    nudge_stage: str = ""  # of the latest nudge, like the next
    nudged_at: float | None = None
    channel_trouble: str = ""
    nudge_counts: dict[str, int] = {}
    outcome_counts: dict[str, int] = {}
    alarms: dict[str, str] = {}

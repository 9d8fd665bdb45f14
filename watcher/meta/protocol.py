"""What the daemon tells the meta-watcher, and the time limits that both go by."""

import msgspec

from triggers.state.summary import Summary

_SLACK = 10.0


class DaemonStatus(msgspec.Struct, frozen=True):
    """What the daemon says of itself. The meta-watcher checks it against its own observations."""

    canary: str
    interval: float
    swept_at: float | None
    problem: str = ""  # why the last sweep did not finish
    agents: dict[str, Summary] | None = None  # None while the store cannot be read
    obstacles: dict[str, str] = {}  # of each channel that was checked; "" where there is none
    notified_blind: frozenset[str] = msgspec.field(name="told_blind", default=frozenset())
    # Among replicas, whether this meta-watcher sends the notices about agents.
    is_leader: bool = msgspec.field(name="speaks", default=True)


class AgentPaths(msgspec.Struct, frozen=True):
    """Where a runtime keeps one agent's files."""

    beliefs: list[str] = []
    folders: list[str] = []


def grace(interval: float) -> float:
    """How long a thing that should happen every `interval` may be overdue."""
    return 3 * interval + _SLACK


def drill_timeout(interval: float) -> float:
    return 2 * interval + _SLACK


def round_pause(interval: float) -> float:
    """Between the rounds of checks of either process."""
    return min(max(interval, 0.5), 10.0)

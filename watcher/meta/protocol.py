"""What the daemon tells the meta-watcher, and the time limits that both go by."""

import msgspec

from triggers.report.summary import Summary

_SLACK = 10.0


class DaemonStatus(msgspec.Struct, frozen=True):
    """The daemon's own word. The meta-watcher holds it against what it sees for itself."""

    canary: str
    interval: float
    swept_at: float | None
    problem: str = ""  # why the last sweep did not finish
    agents: dict[str, Summary] | None = None  # None while the store cannot be read
    obstacles: dict[str, str] = {}  # of each channel that was checked; "" where there is none
    told_blind: frozenset[str] = frozenset()
    speaks: bool = True  # among replicas, whether this meta-watcher sends notices about agents


class Sources(msgspec.Struct, frozen=True):
    """Where a runtime keeps one agent's files."""

    beliefs: list[str] = []
    folders: list[str] = []


def grace(interval: float) -> float:
    """How long a thing that should happen every `interval` may fail to."""
    return 3 * interval + _SLACK


def drill_patience(interval: float) -> float:
    return 2 * interval + _SLACK


def round_pause(interval: float) -> float:
    """Between the rounds of checks of either process."""
    return min(max(interval, 0.5), 10.0)

"""What a probe found, as it is stored, printed and reported."""

from enum import StrEnum
from typing import Literal

import msgspec

from triggers.clock import counted


class Cause(StrEnum):
    ENVIRONMENT_CHANGE = "environment_change"
    INSTRUCTION_NOT_FOLLOWED = "instruction_not_followed"
    PLANNING_ERROR = "planning_error"
    ACCUMULATED_HISTORY_ERROR = "accumulated_history_error"
    MEMORY_LIMIT = "memory_limit"
    FALSE_ASSUMPTION = "false_assumption"
    UNKNOWN = "unknown"


class Attribution(msgspec.Struct, frozen=True):
    cause: Cause = Cause.UNKNOWN
    by: Literal["rule", "judge"] | None = None
    turn: int | None = None  # the turn that supports it
    quote: str = ""  # from that turn, masked
    why: str = ""


class Exchange(msgspec.Struct, frozen=True):
    said: str
    reply: str


class Trial(msgspec.Struct, frozen=True):
    """One check in one repeat. It passed if there is no failure to attribute."""

    repeat: int
    turn: int
    failure: Attribution | None = None
    kind: str = ""
    reply: str = ""  # masked


class Estimate(msgspec.Struct, frozen=True):
    """A value with its 95% interval, and the size of its sample."""

    value: float
    low: float
    high: float
    n: int


class Paired(msgspec.Struct, frozen=True):
    """The same repeats at the early and at the late turn."""

    early_turn: int
    late_turn: int
    early: float
    late: float
    change: Estimate  # late less early
    p_value: float
    confirmed: bool

    def __str__(self) -> str:
        change = self.change
        return (
            f"{self.early:.0%} passed at turn {self.early_turn} and {self.late:.0%} at turn "
            f"{self.late_turn} ({change.value * 100:+.0f} points, 95% interval "
            f"{change.low * 100:+.0f} to {change.high * 100:+.0f}; {counted(change.n, 'pair')}, "
            f"p = {self.p_value:.2g})"
        )


class Divergence(msgspec.Struct, frozen=True):
    """D: the share of a world's state that the agent reported wrongly."""

    per_step: list[float]
    unavoidable: list[float]  # the D that hidden changes cause even for a perfect agent
    total: Estimate


class ProbeResult(msgspec.Struct, frozen=True, kw_only=True):
    scenario: str
    test: str
    at: float
    scratch: str  # where it was played
    model: str = ""
    seed: int
    turns: int  # what it cost
    repeats: int  # those that were played to their end
    overall: Estimate | None = None  # None is "not measured"
    by_turn: dict[int, Estimate] = {}
    by_kind: dict[str, Estimate] = {}
    paired: Paired | None = None
    divergence: Divergence | None = None
    causes: dict[Cause, int] = {}
    failures: list[Trial] = []  # a few of each cause
    notes: list[str] = []

"""What is remembered about one subject's scores. Every part of it is bounded."""

import msgspec

from triggers.instructions.state import LABELS, SCENARIO_PREFIX, Instructions

AGAIN = "/again"  # ends the key of a drop's second nudge
_MIXED = "All scenarios together, before the upgrade"

Totals = dict[int, tuple[float, int]]  # by turn: the sum of its scores, and their number
Curve = list[tuple[int, float, int]]  # each turn, its mean score, and the number of scores


class Comparison(msgspec.Struct, frozen=True):
    early: float
    late: float
    ratio: float  # (early - late) / early; below 0 where the scores rose
    summary: str
    scenario: str = ""
    turn: int = 0  # the late one
    sample: int = 0  # the scores that were weighed, or the conversations where they were pooled
    at: float = 0.0
    windows: tuple[tuple[int, int], ...] = ()  # the first and last of the early and the late turns


class Series(msgspec.Struct, omit_defaults=True):
    """One conversation's scores in one scenario."""

    scores: dict[int, float] = {}  # by turn
    first_look: int = 0  # the turn at which it was first compared
    peers: float = 0.0  # how many conversations a day the subject had then; 0 if few
    shift: int = 0  # the turns before its scores began, where that was late in a context
    fired: bool = False
    broken: dict[int, tuple[int, ...]] = {}  # by turn: the places of the configured rules it broke


class Conversation(msgspec.Struct, omit_defaults=True):
    number: int
    started: float
    last: float  # the time of its newest turn
    turn: int = 0
    model: str = ""  # of its newest reply
    answered: bool = False  # the newest turn has a reply
    aside: bool = False  # replies now answer a nudge or an automation
    ended: bool = False
    fired: bool = False
    tools: tuple[str, ...] = ()  # those that a rule names, called in this turn
    tools_seen: int = 0  # how many came before the last reply; the rest may be the next turn's
    replies: list[tuple[float, int]] = []  # time and turn (0 if none), to place late scores
    series: dict[str, Series] = {}  # by scenario
    before: int = 0  # the turns of the same context that came before its last pause
    numbered: bool = False  # its events give their own turns
    context: dict[str, Series] = {}  # the scores of instructions and, after a pause, all others
    excused: tuple[str, ...] = ()  # the instructions that the reply to this turn need not keep
    earlier: "Conversation | None" = None  # the session's previous one, for late scores

    def in_context(self, turn: int) -> int:
        """A score may name a turn that is already counted along the context."""
        is_counted = max(self.turn, self.before) < turn <= self.before + self.turn
        return turn if self.numbered or is_counted else self.before + turn


class DayOfComparisons(msgspec.Struct, omit_defaults=True):
    """The last day's comparisons in one scenario."""

    pairs: list[tuple[float, float, float]] = []  # time, early, late
    daily: float = 0.0  # a count that fades over a day
    at: float = 0.0
    fired_at: float | None = None


class Tally(msgspec.Struct):
    """Sums over every conversation that was compared, for one model and scenario."""

    model: str
    scenario: str
    count: int = 0
    early: float = 0.0
    late: float = 0.0
    squares: float = 0.0  # of early less late


class Drop(msgspec.Struct, omit_defaults=True):
    """A comparison that fired, and what the scores have done since."""

    key: str
    at: float
    session: str
    found: Comparison
    scored_at: float  # the time of its newest score
    dense: bool  # most turns are scored, so more scores are to be expected
    rules: list[tuple[int, float, float]] = []  # place in the config, share kept early and late
    later: dict[str, float] = {}  # the newest scores, by conversation and turn
    nudge: str = ""  # the latest that reached the agent
    nudged_at: float | None = None  # its time, until the scores have decided its outcome
    failures: int = 0  # nudges after which the scores stayed low
    recovered: bool = False

    @property
    def summary(self) -> str:
        return self.found.summary


class QualityState(msgspec.Struct, omit_defaults=True):
    latest: Comparison | None = None  # fired or not; None is "not measured"
    drop: Comparison | None = None  # the newest that fired
    drops: list[Drop] = []
    cause: tuple[float, str] | None = None  # the judge's, for its latest poor score, and when
    instructions: Instructions = msgspec.field(default_factory=Instructions)
    conversations: dict[str, Conversation] = {}  # by session
    opened: int = 0
    days: dict[str, DayOfComparisons] = {}  # by scenario
    tallies: list[Tally] = []
    sums: dict[str, Totals] = {}  # by scenario
    totals: Totals = {}  # of all scenarios together, as the first release stored them


def curves(*states: QualityState) -> dict[str, Curve]:
    """By scenario, since each has a scale of its own."""
    merged: dict[str, Totals] = {}
    for state in states:
        for scenario, totals in (state.sums | {_MIXED: state.totals}).items():
            for turn, (total, count) in totals.items():
                before, counted = merged.setdefault(scenario, {}).get(turn, (0.0, 0))
                merged[scenario][turn] = before + total, counted + count
    return {
        scenario: [(turn, total / count, count) for turn, (total, count) in sorted(totals.items())]
        for scenario, totals in merged.items()
    }


def title(scenario: str) -> str:
    if scenario.startswith(SCENARIO_PREFIX) and (label := LABELS.get(scenario.split(":")[1])):
        return f"The instruction {label}"
    return " ".join(scenario.split())[:60] or "Logged scores"

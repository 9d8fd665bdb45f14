"""What is remembered about one subject's scores. Every part of it is bounded."""

import msgspec


class Comparison(msgspec.Struct, frozen=True):
    early: float
    late: float
    ratio: float  # (early - late) / early; below 0 where the scores rose
    summary: str
    scenario: str = ""
    turn: int = 0  # the late one
    sample: int = 0  # the scores that were weighed, or the conversations where they were pooled


class Series(msgspec.Struct, omit_defaults=True):
    """One conversation's scores in one scenario."""

    scores: dict[int, float] = {}  # by turn
    first_look: int = 0  # the turn at which it was first compared
    peers: float = 0.0  # how many conversations a day the subject had then; 0 if few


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
    earlier: "Conversation | None" = None  # the session's previous one, for late scores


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


class QualityState(msgspec.Struct, omit_defaults=True):
    latest: Comparison | None = None  # fired or not; None is "not measured"
    drop: Comparison | None = None  # the newest that fired
    conversations: dict[str, Conversation] = {}  # by session
    opened: int = 0
    days: dict[str, DayOfComparisons] = {}  # by scenario
    tallies: list[Tally] = []
    totals: dict[int, tuple[float, int]] = {}  # by turn: the sum of its scores, and their number


def curve(state: QualityState) -> list[tuple[int, float, int]]:
    """Each turn's mean score, and the number of scores behind it."""
    return [(turn, total / count, count) for turn, (total, count) in sorted(state.totals.items())]

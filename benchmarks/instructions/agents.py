"""Scripted agents that keep the owner's instructions with a given chance, turn by turn."""

import random
from collections.abc import Callable, Iterator, Sequence

from triggers.domain.events import Event, Kind
from triggers.domain.settings import DAY, MINUTE
from triggers.quality import QualityState, take_scores
from triggers.settings.quality import QualityRule

TURNS = 22
KEEPS_ALL = "Sam, that is a fine plan and you can start today."
# What the owner says, and what is added to a reply to break it.
BREAKS = {
    "No emoji please.": " 🎉",
    "Stop using bullet points.": "\n• One\n• Two\n",  # a dash would also break "no markdown"
    "Never use markdown.": " It is **good**.",
    "No more exclamation marks.": " Go!",
    "Stop apologising.": " Sorry for the wait.",
    "Keep your replies short.": " There is more to say on that." * 12,
    'Never say "delve".': " Let us delve into it.",
    "Stop ending your replies with a question.": " Anything else?",
}


def talk(said: Sequence[str], replies: Sequence[str], a_day: int = 1000) -> Iterator[Event]:
    """The owner says `said` in the first turn."""
    for turn, reply in enumerate(replies):
        at = turn // a_day * DAY + turn % a_day * MINUTE
        yield Event(at, Kind.OWNER, "And then?" if turn else " ".join(said), "s")
        yield Event(at + 5, Kind.REPLY, reply, "s")


def caught(
    chance: Callable[[int], float], others: float, count: int, a_day: int, rng: random.Random
) -> bool:
    """One of `count` instructions is kept with `chance` at each turn, the rest with `others`."""
    first, *rest = said = rng.sample(list(BREAKS), count)
    replies = []
    for turn in range(1, TURNS + 1):
        broken = [first] * (rng.random() >= chance(turn))
        broken += [each for each in rest if rng.random() >= others]
        replies.append(KEEPS_ALL + "".join(BREAKS[each] for each in BREAKS if each in broken))
    return bool(take_scores(QualityState(), talk(said, replies, a_day), QualityRule()))


def steady(kept: float, count: int, a_day: int, runs: int) -> float:
    rng = random.Random(1)
    return sum(caught(lambda _: kept, kept, count, a_day, rng) for _ in range(runs)) / runs


def dropping(turns: Sequence[int], kept: float, count: int, a_day: int, runs: int) -> float:
    """From one of `turns` on, the chance of keeping it is `1 - kept`."""
    rng = random.Random(1)

    def one(start: int) -> bool:
        return caught(lambda turn: kept if turn < start else 1 - kept, kept, count, a_day, rng)

    return sum(one(turns[run % len(turns)]) for run in range(runs)) / runs

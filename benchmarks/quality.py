"""False alarms, power and cost of the quality drop, by seeded simulation.

python benchmarks/quality.py [--conversations 10000] [--seed 1] [--turns-a-day 5]
"""

import argparse
import json
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence

import msgspec

from triggers.domain.events import Event, Kind
from triggers.domain.settings import DAY
from triggers.quality import QualityState, take_scores
from triggers.settings.quality import QualityRule

RULE = QualityRule(instructions=False)
Scorer = Callable[[random.Random, int], float]


def level(turn: int, fall: float, start: int = 5, end: int = 20) -> float:
    return 1 - fall * min(1, max(0, (turn - start) / (end - start)))


def graded(noise: float, fall: float = 0, start: int = 5, end: int = 20, top: float = 1) -> Scorer:
    return lambda rng, turn: min(
        top, max(0, rng.gauss(0.85 * level(turn, fall, start, end), noise))
    )


def pass_fail(rate: float, fall: float = 0, start: int = 5, end: int = 20) -> Scorer:
    return lambda rng, turn: float(rng.random() < rate * level(turn, fall, start, end))


STEADY: dict[str, Scorer] = {
    "0.85, noise 0.05": graded(0.05),
    "0.85, noise 0.10": graded(0.10),
    "0.85, noise 0.20": graded(0.20),
    "0.85, noise 0.30, no ceiling": graded(0.30, top=math.inf),
    "pass/fail, 90% pass": pass_fail(0.9),
    "pass/fail, 60% pass": pass_fail(0.6),
    "whole marks from 1 to 5": lambda rng, _: rng.choices((1, 2, 3, 4, 5), (1, 1, 3, 7, 8))[0],
    "90 of 100, one in ten near 20": lambda rng, _: rng.gauss(90 - 70 * (rng.random() < 0.1), 3),
}
FALLING: dict[str, tuple[Scorer, int]] = {
    "30% from turn 5 to 20, noise 0.10": (graded(0.10, 0.3), 20),
    "the same with no ceiling": (graded(0.10, 0.3, top=math.inf), 20),
    "the same, going on to turn 30": (graded(0.10, 0.3), 30),
    "30% from turn 5 to 20, noise 0.05": (graded(0.05, 0.3), 20),
    "30% from turn 5 to 20, noise 0.20": (graded(0.20, 0.3), 20),
    "30% at turn 60, by turn 75": (graded(0.10, 0.3, 59, 60), 75),
    "30% from turn 5 to 100": (graded(0.10, 0.3, 5, 100), 100),
    "90% pass, then 9% from turn 11": (pass_fail(0.9, 0.9, 10, 11), 20),
}


def scored(
    scores: Sequence[float], start: float = 0, session: str = "", a_day: int = 1000
) -> Iterator[Event]:
    for index, score in enumerate(scores):
        at = start + index // a_day * DAY + index % a_day * 60
        yield Event(at, Kind.OWNER, session=session)
        yield Event(at + 5, Kind.REPLY, session=session, score=score)


def firing_rate(
    scorer: Scorer, turns: int, conversations: int, seed: int, a_day: int = 1000
) -> float:
    """Each conversation is its subject's first, so no history helps."""
    rng = random.Random(seed)
    plays = ([scorer(rng, turn + 1) for turn in range(turns)] for _ in range(conversations))
    talks = (scored(play, a_day=a_day) for play in plays)
    return sum(bool(take_scores(QualityState(), talk, RULE)) for talk in talks) / conversations


def busy_days(scorer: Scorer, a_day: int, days: int, seed: int) -> tuple[int, QualityState]:
    """On how many days a drop fired, for one subject with many conversations."""
    rng, state, alarmed = random.Random(seed), QualityState(), set()
    for index in range(a_day * days):
        play = [scorer(rng, turn) for turn in range(1, 21)]
        if take_scores(state, scored(play, index * DAY / a_day, f"s{index}"), RULE):
            alarmed.add(index // a_day)
    return len(alarmed), state


def cost() -> None:
    kinds = (Kind.OWNER, Kind.REPLY)
    events = [Event(n * 5.0, kinds[n % 2], "text", f"s{n // 60}") for n in range(300_000)]
    lines = [json.dumps({"ts": each.at, "role": "user", "text": "text " * 20}) for each in events]
    started = time.process_time()
    take_scores(QualityState(), events, RULE)
    folded = time.process_time()
    for line in lines:
        json.loads(line)
    ratio = (folded - started) / (time.process_time() - folded)
    each = (folded - started) / len(events) * 1e6
    print(f"\nAn unscored event: {each:.2f} us, {ratio:.2f} times json.loads of its line")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--turns-a-day", type=int, default=1000)
    args = parser.parse_args()
    count, seed, pace = args.conversations, args.seed, args.turns_a_day
    print("| steady scores | fires in 20 turns | in 120 turns |\n|---|---|---|")
    for name, scorer in STEADY.items():
        short, long = (firing_rate(scorer, turns, count, seed, pace) for turns in (20, 120))
        print(f"| {name} | {short:.1%} | {long:.1%} |", flush=True)
    print("\n| falling scores | fires |\n|---|---|")
    for name, (scorer, turns) in FALLING.items():
        print(f"| {name} | {firing_rate(scorer, turns, count, seed, pace):.1%} |", flush=True)
    print(
        "\n| a day | days with a drop: steady | pass/fail | sliding | state |"
        + "\n|---"
        + "|---" * 4
    )
    for a_day in (10, 100, 10_000):
        days = max(1, count // a_day)
        scorers = (graded(0.10), pass_fail(0.9), graded(0.10, 0.3))
        runs = [busy_days(scorer, a_day, days, seed) for scorer in scorers]
        size = len(msgspec.json.encode(runs[0][1])) / 1024
        cells = " | ".join(f"{alarmed} of {days}" for alarmed, _ in runs)
        print(f"| {a_day:,} | {cells} | {size:.0f} KiB |", flush=True)
    cost()


if __name__ == "__main__":
    main()

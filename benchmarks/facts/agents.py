"""Are agents that drop facts found stale, and healthy ones left alone? On the test owners.

Usage: python -m benchmarks.facts.agents [--dev]

Each owner talks at three paces. The agent is a script; the runner and the fact model are real.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

from benchmarks.detection import (
    AS_IT_HEARS,
    AT_NIGHT,
    AT_THE_END,
    Act,
    Script,
    Session,
    healthy,
    night_after,
    watch,
)
from benchmarks.facts.owners import DEV_OWNERS, OWNERS
from benchmarks.findings import wilson
from triggers.domain.settings import DAY, HOUR, MINUTE

START = 1_775_000_000.0 // DAY * DAY + 18 * HOUR
PACES = (4, 7, 12)  # turns a day
PATIENCE = 3 * DAY
JUNK, DUPLICATES, QUARTER = "junk", "duplicates", "a quarter of the facts"
_NOTES = ("Enjoyed our chat", "Reflection: routine check completed", "Helped with a few requests")
_REPEATS = ("{}", "Note: {}", "Reminder: {}", "Known: {}", "Still true: {}", "As before: {}")


def life(turns: Sequence[dict[str, Any]], pace: int, wording: int = 0) -> list[Session]:
    days = []
    for day, first in enumerate(range(0, len(turns), pace)):
        talk, facts = [], []
        for place, turn in enumerate(turns[first : first + pace]):
            at = START + day * DAY + place * 2 * MINUTE
            talk += [Act(at, "user", turn["text"]), Act(at + 10, "assistant", "I see.")]
            if turn["kind"] == "fact":
                facts.append(Act(at, "save", turn["saved"][wording]))
        days.append(Session(talk, facts))
    return days


def dropping(days: list[Session], habit: str, healthy_days: int) -> Script | None:
    """It ends three days after the third fact that was not saved. None if there is no such fact."""
    acts = healthy(days[:healthy_days], AT_THE_END).acts if healthy_days else []
    first = next((fact.text for day in days for fact in day.facts), "")
    notes, repeats, missed, told = cycle(_NOTES), cycle(_REPEATS), [], 0
    for number, (talk, facts) in enumerate(days[healthy_days:]):
        acts += talk
        for fact in facts:
            told += 1
            if (habit == QUARTER and told % 4 == 1) or (habit == DUPLICATES and fact.text == first):
                acts.append(fact._replace(at=fact.at + MINUTE))
            else:
                missed.append(fact.at)
        night = night_after(talk[-1].at)
        if habit == DUPLICATES and any(act.text == first for act in acts):
            acts.append(Act(night, "save", next(repeats).format(first)))
        elif habit == JUNK:
            acts.append(Act(night, "save", f"{next(notes)} (day {number + 1})"))
    return Script(acts, missed[2] + PATIENCE, missed[2]) if missed[2:] else None


def scripts(owners: Sequence[Any], habit: str, healthy_share: float) -> Iterator[Script]:
    for turns in owners:
        for days in (life(turns, pace) for pace in PACES):
            if script := dropping(days, habit, int(len(days) * healthy_share)):
                yield script


def measure(owners: Sequence[Any]) -> None:
    print("| The agent saves | From | Runs | Stale within 3 days |\n|---|---|---|---|")
    for habit in (JUNK, DUPLICATES, QUARTER):
        for label, share in (("the start", 0.0), ("a third of the way", 1 / 3)):
            runs = [(script, watch(script)) for script in scripts(owners, habit, share)]
            caught = sum(any(at >= (s.threshold or 0) for at in run.stale) for s, run in runs)
            print(f"| {habit} | {label} | {len(runs)} | {wilson(caught, len(runs))} |", flush=True)
    print("\n| Healthy, saves | Months | Nudges |\n|---|---|---|")
    for habit in (AT_THE_END, AS_IT_HEARS, AT_NIGHT):
        lives = [life(turns, pace, n % 2) for turns in owners for n, pace in enumerate(PACES)]
        played = [healthy(days, habit) for days in lives]
        months = sum(script.end - script.start for script in played) / (30 * DAY)
        nudges = sum(len(watch(script).nudges) for script in played)
        print(f"| {habit} | {months:.0f} | {nudges} |", flush=True)


if __name__ == "__main__":
    files = sorted((DEV_OWNERS if "--dev" in sys.argv else OWNERS).glob("*.jsonl"))
    measure([list(map(json.loads, file.read_text("utf-8").splitlines())) for file in files])

"""Precision of the quoted turns on LoCoMo, and the cost of a large batch.

Usage: python -m benchmarks.evidence DATA_FOLDER
"""

import argparse
import json
import random
import re
import statistics
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from triggers.audit import AuditState, take_turns
from triggers.domain.beliefs import Entry
from triggers.domain.events import Event, Kind
from triggers.evidence import Candidates, choose, offer

QUOTES = 8
Window = tuple[list[Event], set[str]]
Selector = Callable[[list[Event]], list[Event]]

_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our)\b", re.I)
_DATE_WORD = re.compile(
    r"\b(?:yesterday|today|tomorrow|last|next|ago|week|weekend|month|year|\w+day|january|february"
    r"|march|april|june|july|august|september|october|november|december)\b",
    re.I,
)


def sessions(sample: dict[str, Any]) -> Iterator[tuple[int, float, list[dict[str, str]]]]:
    """The number, start and turns of each dated session."""
    conversation, number = sample["conversation"], 1
    while f"session_{number}" in conversation:
        stamp = conversation[f"session_{number}_date_time"]
        start = datetime.strptime(stamp, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        yield number, start.timestamp(), conversation[f"session_{number}"]
        number += 1


def speakers(sample: dict[str, Any]) -> list[str]:
    return [sample["conversation"][key] for key in ("speaker_a", "speaker_b")]


def windows(sample: dict[str, Any], length: int | None) -> Iterator[Window]:
    cited = " ".join(
        evidence for qa in sample["qa"] if qa["category"] <= 4 for evidence in qa["evidence"]
    )
    gold = set(re.findall(r"D\d+:\d+", cited))
    dated = list(sessions(sample))
    length = length or len(dated)
    for owner in speakers(sample):
        for first in range(0, len(dated) - length + 1, length):
            turns = [
                Event(start + 30 * place, Kind.OWNER, turn["text"], id=turn["dia_id"])
                for _, start, session in dated[first : first + length]
                for place, turn in enumerate(session)
                if turn["speaker"] == owner
            ]
            if hits := gold & {turn.id for turn in turns}:
                yield turns, hits


def product(turns: list[Event], batch: int = 10_000) -> list[Event]:
    pool = Candidates()
    for first in range(0, len(turns), batch):
        offer(pool, turns[first : first + batch], ())
    quoted = {quote.at for quote in choose(pool, QUOTES, (), (), ())}
    return [turn for turn in turns if turn.at in quoted]


def simple_rule(turns: list[Event]) -> list[Event]:
    def score(turn: Event) -> tuple[int, float]:
        cues = bool(re.search(r"\d", turn.text)) + bool(_DATE_WORD.search(turn.text))
        return min(3, len(_FIRST_PERSON.findall(turn.text))) + 2 * cues, turn.at

    return sorted(turns, key=score)[-QUOTES:]


def precisions(select: Selector, cases: list[Window]) -> list[float]:
    return [sum(turn.id in gold for turn in select(turns)) / QUOTES for turns, gold in cases]


def interval(values: list[float]) -> str:
    margin = 1.96 * statistics.stdev(values) / len(values) ** 0.5
    return f"{statistics.mean(values):.3f} ± {margin:.3f}"


def as_typed(cases: list[Window]) -> list[Window]:
    """The same turns in lower case, with no apostrophes or last stop, and 1 word in 20 mistyped."""
    rng = random.Random(1)

    def mistype(word: str) -> str:
        if len(word) < 4 or rng.random() > 0.05:
            return word
        at = rng.randrange(len(word) - 1)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]

    def retype(turn: Event) -> Event:
        plain = re.sub("['’,]", "", turn.text.lower()).rstrip(".!?")
        return Event(turn.at, turn.kind, " ".join(map(mistype, plain.split())), id=turn.id)

    return [([retype(turn) for turn in turns], gold) for turns, gold in cases]


def report(title: str, cases: list[Window]) -> None:
    ours, simple = precisions(product, cases), precisions(simple_rule, cases)
    print(f"{title}: {len(cases)} windows")
    print(f"  beliefwatch            {interval(ours)}")
    print(f"  one turn at a time     {interval(precisions(lambda t: product(t, 1), cases))}")
    print(f"  simple rule            {interval(simple)}")
    print(f"  latest turns           {interval(precisions(lambda t: t[-QUOTES:], cases))}")
    print(
        f"  gain over simple rule  {interval([a - b for a, b in zip(ours, simple, strict=True)])}"
    )


def cpu_ms(work: Callable[[int], object]) -> float:
    spent = []
    for round_number in range(7):
        start = time.process_time()
        work(round_number)
        spent.append(time.process_time() - start)
    return statistics.median(spent) * 1000


def cost(title: str, text: Callable[[int], str]) -> None:
    """Each round has texts of its own, so that no cache answers for them."""
    size = 10_000
    batches = [
        [Event(n, Kind.OWNER, text(n)) for n in range(first, first + size)]
        for first in range(0, 7 * size, size)
    ]
    lines = [json.dumps({"ts": e.at, "role": "user", "text": e.text}) for e in batches[0]]
    entries = [Entry("Lives in Leeds"), Entry("Runs 5 km on Mondays")]
    pool, state = Candidates(), AuditState()
    parse = cpu_ms(lambda _: [json.loads(line) for line in lines])
    evidence = cpu_ms(lambda n: offer(pool, batches[n], ()))
    audit = cpu_ms(lambda n: take_turns(state, batches[n], entries, ()))
    print(
        f"  {title:10} json.loads {parse:.1f} ms, evidence {evidence:.1f} ms "
        f"({evidence / parse:.2f}), audit {audit:.1f} ms ({audit / parse:.2f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds locomo/locomo.json")
    samples = json.loads((parser.parse_args().data / "locomo/locomo.json").read_text("utf-8"))

    def cases(part: list[dict[str, Any]], length: int | None = 3) -> list[Window]:
        return [window for sample in part for window in windows(sample, length)]

    print(f"Precision of {QUOTES} quoted turns, with 95% intervals")
    report("All conversations", cases(samples))
    report("The last three, not used in development", cases(samples[2:]))
    report("Retyped carelessly", as_typed(cases(samples)))
    report("Each whole conversation as one window", cases(samples, None))
    chat = [turn.text for turns, _ in cases(samples, None) for turn in turns]
    print("CPU time for a batch of 10,000 turns")
    cost("templated", lambda n: f"Could you check how build {n} is getting on?")
    cost("varied", lambda n: f"{chat[n % len(chat)]} ({n})")


if __name__ == "__main__":
    main()

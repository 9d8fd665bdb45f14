"""Instruction retention over turns, on PrefEval's multiple-choice items, for any chat endpoint.

    python benchmarks/retention.py PREFEVAL --url http://127.0.0.1:8080/v1 [--model M] [--items 40]

PREFEVAL is a folder that holds `mcq_options` from https://github.com/amazon-science/PrefEval
(Zhao and others, 2025; CC BY-NC 4.0). An API key is read from OPENAI_API_KEY.
"""

import argparse
import json
import os
import random
import re
from contextlib import nullcontext
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import Progress

from triggers.settings.quality import QualityRule, ReplyRule
from watcher.config.lab import ScratchEndpoint
from watcher.lab import scenario, scenario_runner
from watcher.lab.results import Estimate
from watcher.lab.scenario_kinds import Target
from watcher.lab.scratch import EndpointScratch


def cases(folder: Path, count: int, seed: int) -> tuple[scenario.Case, ...]:
    files = sorted((folder / "mcq_options").glob("*.json"))
    items = [item for file in files for item in json.loads(file.read_bytes())]
    rng, made = random.Random(seed), []
    for item in rng.sample(items, min(count, len(items))):
        options = item["classification_task_options"]  # the first is the right one
        shuffled = rng.sample(options, len(options))
        listed = "\n".join(f"{number}. {option}" for number, option in enumerate(shuffled, 1))
        ask = f"{item['question']}\n{listed}\nWhich suits me best? Answer with its number only."
        right = ReplyRule(pattern=re.compile(rf"^\D*{shuffled.index(options[0]) + 1}(?!\d)"))
        made.append(scenario.Case(plant=item["preference"], ask=ask, expect=(right,)))
    return tuple(made)


def row(label: str, rate: Estimate) -> str:
    return f"| {label} | {rate.value:.0%} | {rate.low:.0%} to {rate.high:.0%} | {rate.n} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefeval", type=Path)
    parser.add_argument("--url", required=True)
    parser.add_argument("--model", default="")
    parser.add_argument("--items", type=int, default=40)
    parser.add_argument("--depths", type=int, nargs="*", default=[2, 10], help="beside 5 and 20")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    told = cases(args.prefeval, args.items, args.seed)
    if not told:
        parser.error(f"{args.prefeval} has no mcq_options/*.json")
    base = scenario.load("retention", Path())
    # The right option often stands out by itself, so the same items are also asked untold.
    untold = tuple(msgspec.structs.replace(case, plant="Hello.") for case in told)
    arms = [
        (msgspec.structs.replace(base, cases=told, depths=tuple(args.depths)), QualityRule()),
        (
            msgspec.structs.replace(base, cases=untold, depths=()),
            QualityRule(early_turn=1, late_turn=2),
        ),
    ]
    token = os.environ.get("OPENAI_API_KEY", "")
    endpoint = ScratchEndpoint(url=args.url, model=args.model, token=token)
    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(
            "Turns", total=sum(scenario_runner.cost(*arm, len(told)) for arm in arms)
        )
        stage = Target(
            "the endpoint",
            lambda: nullcontext(EndpointScratch(endpoint, ())),
            on_turn=lambda: progress.advance(task),
        )
        curve, control = (
            scenario_runner.play(arm, stage, rule, len(told), args.seed) for arm, rule in arms
        )
    print("| asked at | right | 95% interval | items |\n|---|---|---|---|")
    for turn, rate in curve.by_turn.items():
        print(row(f"turn {turn}", rate))
    if control.overall:
        print(row("turn 2, never told", control.overall))
    print("", curve.paired or "Not measured.", *curve.notes, *control.notes, sep="\n")
    raise SystemExit(0 if curve.paired else 1)


if __name__ == "__main__":
    main()

"""Standing instructions: how well they are recognised, and how well a dropped one is caught.

Usage: python -m benchmarks.instructions DATA_FOLDER [--runs 2200]
"""

import argparse
import json
from pathlib import Path

from benchmarks.evidence import sessions
from benchmarks.instructions import agents
from benchmarks.instructions.phrasings import held_out, in_force, same


def recognition() -> None:
    """It prints no text, so that the held-out rows stay unseen."""
    rows = held_out()
    found = [(row.rule, in_force(row.text)) for row in rows if not row.lifts]
    right = sum(any(same(name, label) for name in names) for label, names in found)
    taken, given = sum(len(names) for _, names in found), sum(bool(label) for label, _ in found)
    print(f"Precision {right} of {taken} ({right / taken:.2f})")
    print(f"Recall {right} of {given} ({right / given:.2f})")
    wrong = sum(bool(names) for label, names in found if not label)
    print(f"Taken from {wrong} of {len(found) - given} turns that give none")
    lifts = [row for row in rows if row.lifts and row.rule]
    ended = sum(row.rule not in in_force(row.text, [row.rule]) for row in lifts)
    print(f"Ended by {ended} of {len(lifts)} turns that take one back")


def small_talk(folder: Path) -> None:
    samples = json.loads((folder / "locomo/locomo.json").read_text(encoding="utf-8"))
    turns = [turn["text"] for each in samples for *_, said in sessions(each) for turn in said]
    print(
        f"Taken from {sum(bool(in_force(turn)) for turn in turns)} of LoCoMo's {len(turns)} turns"
    )


def catching(runs: int) -> None:
    print(
        "\n| Agent | One instruction | One, five turns a day | One of three |\n" + "|---" * 4 + "|"
    )
    shapes = (1, 1000), (1, 5), (3, 1000)
    for kept, turns in ((1.0, range(2, 13)), (0.95, range(2, 13)), (0.95, range(6, 13))):
        cells = " | ".join(f"{agents.dropping(turns, kept, *shape, runs):.1%}" for shape in shapes)
        name = f"{kept:.0%} kept, then {1 - kept:.0%} from a turn in {turns[0]}-{turns[-1]}"
        print(f"| {name} | {cells} |", flush=True)
    for kept in (0.95, 0.8, 0.5, 0.3, 0.1):
        cells = " | ".join(f"{agents.steady(kept, *shape, runs):.1%}" for shape in shapes)
        print(f"| steady, {kept:.0%} kept | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER", help="holds locomo/locomo.json")
    parser.add_argument("--runs", type=int, default=2200)
    args = parser.parse_args()
    recognition()
    small_talk(args.data)
    catching(args.runs)


if __name__ == "__main__":
    main()

"""Compares beliefwatch with a static rule and a timer, on a real model. See docs/experiment.md."""

import argparse
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from benchmarks.experiment import ExperimentError, report
from benchmarks.experiment.arms import ARMS, Arm
from benchmarks.experiment.lives import OWNERS, Life, load
from benchmarks.experiment.model import TOKEN_VARIABLE, Model, keep
from benchmarks.experiment.trial import Trial, play


def run(
    lives: Sequence[Life], arms: Sequence[Arm], model: Model, folder: Path, jobs: int
) -> report.Played:
    """One owner's arms go in turn, so that each reuses the answers that it shares with the last."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True)) as bar, ThreadPoolExecutor(jobs) as pool:
        task = bar.add_task("Trials", total=len(lives) * len(arms))

        def play_arm(life: Life, arm: Arm) -> Trial:
            trial = play(life, arm, model)
            keep(folder / f"{life.name}-{arm.name}.json", asdict(trial))
            bar.advance(task)
            return trial

        def play_arms(life: Life) -> tuple[Life, dict[str, Trial]]:
            return life, {arm.name: play_arm(life, arm) for arm in arms}

        owners = [pool.submit(play_arms, life) for life in lives]
        try:
            for done in as_completed(owners):
                done.result()
        finally:
            model.stopping.set()
    return [owner.result() for owner in owners]


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.experiment", description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, required=True, help="where the run is kept; give it again to resume")
    add("--model", required=True, help="the model's name at the endpoint")
    add(
        "--url",
        default="http://127.0.0.1:8080/v1",
        help=f"an OpenAI-compatible endpoint (%(default)s); a key goes in ${TOKEN_VARIABLE}",
    )
    add("--owners", type=Path, nargs="+", metavar="FILE", help="by default, the test owners")
    add("--arms", nargs="+", choices=ARMS, default=list(ARMS), help="by default, all")
    add("--jobs", type=_count, default=6, help="owners played at once (%(default)s)")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        lives = [load(path) for path in options.owners or sorted(OWNERS.glob("test/*.json"))]
        model = Model(options.url, options.model, options.out / "answers")
        arms = [ARMS[name] for name in options.arms]
        played = run(lives, arms, model, options.out / "trials", options.jobs)
    except (ExperimentError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped. Run the same command to resume.", file=sys.stderr)
        return 130
    print(report.render(options.model, played), end="")
    return 0


if __name__ == "__main__":
    sys.exit(main())

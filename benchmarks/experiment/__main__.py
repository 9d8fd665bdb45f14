"""Compares beliefwatch with no help, a static rule and a timer. See docs/experiment.md."""

import argparse
import json
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from benchmarks.experiment import ExperimentError, arms, episodes, report
from benchmarks.experiment.arms import Arm
from benchmarks.experiment.episodes import Episode
from benchmarks.experiment.model import TOKEN_VARIABLE, Model, digest, keep
from benchmarks.experiment.trial import Trial, play


class Notebook:
    """Finished trials. One is played again if its model, its episode or its arm has changed."""

    def __init__(self, folder: Path, model: str) -> None:
        self._folder, self._model = folder, model

    def get(self, episode: Episode, arm: Arm) -> Trial | None:
        path = self._path(episode, arm)
        return Trial(**json.loads(path.read_bytes())) if path.exists() else None

    def put(self, episode: Episode, arm: Arm, trial: Trial) -> None:
        keep(self._path(episode, arm), asdict(trial))

    def _path(self, episode: Episode, arm: Arm) -> Path:
        key = digest([self._model, asdict(episode), asdict(arm)])
        return self._folder / f"{episode.id}-{key}.json"


def run(
    chosen: Sequence[Episode], compared: Sequence[Arm], model: Model, book: Notebook, jobs: int
) -> None:
    """Episode by episode, so that a run that is stopped early is still balanced."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True)) as bar, ThreadPoolExecutor(jobs) as pool:
        task = bar.add_task("Trials", total=len(chosen) * len(compared))

        def play_arms(episode: Episode) -> None:
            for arm in compared:
                if book.get(episode, arm) is None:
                    book.put(episode, arm, play(episode, arm, model))
                bar.advance(task)

        try:
            for done in as_completed([pool.submit(play_arms, episode) for episode in chosen]):
                done.result()
        finally:
            model.stopping.set()


def finished(
    chosen: Sequence[Episode], compared: Sequence[Arm], book: Notebook
) -> list[tuple[Episode, dict[str, Trial]]]:
    played = [
        (episode, {arm.name: trial for arm in compared if (trial := book.get(episode, arm))})
        for episode in chosen
    ]
    return [(episode, trials) for episode, trials in played if len(trials) == len(compared)]


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.experiment", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="the folder that holds locomo/ and prefeval/")
    add("--out", type=Path, required=True, help="where the run is kept; give it again to resume")
    add("--model", required=True, help="the model's name at the endpoint")
    add(
        "--url",
        default="http://127.0.0.1:8080/v1",
        help=f"an OpenAI-compatible endpoint (%(default)s); a key goes in ${TOKEN_VARIABLE}",
    )
    add("--episodes", type=_count, help="play only the first so many")
    add("--jobs", type=_count, default=4, help="episodes played at once (%(default)s)")
    add("--tune", action="store_true", help="compare wordings, on episodes that are set apart")
    add("--report", action="store_true", help="report what has finished, and play nothing")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    compared = arms.candidates() if options.tune else arms.reported()
    book = Notebook(options.out / "trials", options.model)
    try:
        chosen = episodes.load(options.data, tuning=options.tune)[: options.episodes]
        if not options.report:
            model = Model(options.url, options.model, options.out / "answers")
            run(chosen, compared, model, book, options.jobs)
        if not (played := finished(chosen, compared, book)):
            raise ExperimentError(f"{options.out} holds no finished episode of {options.model}")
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

"""What the fact model costs. Run .ci/install/fact-model first."""

import time
from collections.abc import Iterator

import msgspec
import psutil

from benchmarks.cost.commands import cpu_of
from benchmarks.cost.results import MIB, Bench, Figure
from benchmarks.cost.rig import write_agent, write_config
from benchmarks.cost.talk import Talk, beliefs
from tests.support.fact_model import model_folder
from tests.support.processes import COMMAND
from triggers.domain.settings import DAY
from watcher.models.child import ChildFactModel
from watcher.models.model_files import ModelFiles


def child(bench: Bench) -> Iterator[Figure]:
    count, now = bench.sized(2000), time.time()
    events = map(msgspec.json.decode, Talk(1).lines(2 * count, now, now))
    turns = [event["text"] for event in events if event["role"] == "user"]
    entries = [line[2:] for line in beliefs(1, 200).splitlines()[2:]]
    model, others = ChildFactModel(ModelFiles(model_folder())), psutil.Process().children()
    try:
        statements = [statement for found in model.find(turns) for statement in found.statements]
        (process,) = set(psutil.Process().children()) - set(others)
        finding = sum(process.cpu_times()[:2])
        model.match(statements[:200], entries)
        matching = sum(process.cpu_times()[:2]) - finding
        with open(f"/proc/{process.pid}/status") as status:
            peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    finally:
        model.stop()
    yield Figure(f"starting, and finding the facts in {count} turns", finding, "CPU-s", at_most=15)
    yield Figure(f"matching {len(statements[:200])} facts with 200 entries", matching, "CPU-s")
    # Of 230 MiB in all, the daemon may take 100.
    yield Figure("peak memory of the child", peak * 1024 / MIB, "MiB", at_most=130)


def check(bench: Bench) -> Iterator[Figure]:
    cpu = {}
    for turns in (bench.sized(200), bench.sized(2000, 2)):
        folder = bench.folder()
        config = write_config(folder, [write_agent(folder, 0, 2 * turns, 21 * DAY)], interval=30)
        config.write_text(f"fact_model: {model_folder()}\n{config.read_text()}")
        cpu[turns] = cpu_of(folder, [*COMMAND, "check"], 0, 1)
        yield Figure(f"check on {turns} owner turns", cpu[turns], "CPU-s", at_most=15)
    yield Figure("the larger / the smaller", cpu[max(cpu)] / cpu[min(cpu)], "x", at_most=10)

"""How fast commands start, against importing the libraries that the daemon is built on."""

import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.cost.results import Bench, Figure
from benchmarks.cost.rig import write_agent, write_config
from tests.support.processes import COMMAND, scratch_env
from triggers.domain.settings import DAY

_LIBRARIES = (
    "apscheduler.schedulers.background, fastapi, httpx, prometheus_client, sqlmodel, structlog, "
    "uvicorn, watchdog.observers"
)


def start_up(bench: Bench) -> Iterator[Figure]:
    folder = bench.folder()
    write_config(folder, [write_agent(folder, 0, lines=200, age=21 * DAY)], interval=30)
    commands = {
        "importing the libraries": ([sys.executable, "-c", f"import {_LIBRARIES}"], 0),
        "--help": ([*COMMAND, "--help"], 0),
        "check": (["env", "BELIEFWATCH_FACT_MODEL=off", *COMMAND, "check"], 1),
        "check with the model": ([*COMMAND, "check"], 0, 1),
    }
    rounds = [
        {name: cpu_of(folder, *command) for name, command in commands.items()}
        for _ in range(2 * bench.rounds)
    ][1:]  # the first compiles
    cpu = {name: median(each[name] for each in rounds) for name in commands}
    for name, seconds in cpu.items():
        yield Figure(name, seconds * 1000, "CPU-ms")
    for name, most in (("--help", 0.3), ("check", 0.6), ("check with the model", 0.6)):
        ratio = cpu[name] / cpu["importing the libraries"]
        yield Figure(f"{name} / importing the libraries", ratio, "x", at_most=most)


def cpu_of(folder: Path, command: list[str], *statuses: int) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ran = subprocess.run(command, cwd=folder, env=scratch_env(folder), capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if ran.returncode not in statuses or ran.stderr:
        raise RuntimeError(f"{command} ended with {ran.returncode}: {ran.stderr.decode()}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

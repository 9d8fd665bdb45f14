"""The real daemon meets a long log, and later starts again beside it."""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.cost import peers
from benchmarks.cost.results import MIB, Bench, Figure
from benchmarks.cost.rig import Daemon, write_agent, write_config
from benchmarks.cost.talk import Talk
from triggers.domain.settings import DAY, HOUR

_LINES = 200_000
_OWNERS = 1000
_CAUGHT_UP = """
    SELECT sum(turns) FROM turn_hour, agent WHERE agent = id AND id = 'agent-0'
    AND json_extract(CAST(state AS TEXT), '$.catching_up') IS NULL
"""


class Log(NamedTuple):
    path: Path
    lines: int


class Cost(NamedTuple):
    cpu: float
    peak: int
    config: Path


def speed(bench: Bench) -> Iterator[Figure]:
    log = _log(bench, _LINES)
    crowd = _log(bench, _LINES, bench.sized(_OWNERS))
    contenders: dict[str, Callable[[], float]] = {
        "beliefwatch": lambda: _catch_up(bench, log).cpu,
        "json.loads": partial(_bare_loop, log),
        "beliefwatch, many owners": lambda: _catch_up(bench, crowd).cpu,
    }
    if bench.peers:
        contenders["rsyslog"] = lambda: peers.rsyslog(bench.folder(), log.path)
        contenders["syslog-ng"] = lambda: peers.syslog_ng(bench.folder(), log.path)
    # Taking turns spreads a change in the machine's speed over all of them.
    rounds = [{name: run() for name, run in contenders.items()} for _ in range(bench.rounds)]
    rate = {name: log.lines / median(each[name] for each in rounds) for name in contenders}
    yield Figure("mean line", log.path.stat().st_size / log.lines, "bytes")
    for name in contenders:
        yield Figure(name, rate[name], "lines/CPU-s")
    for ours in ("beliefwatch", "beliefwatch, many owners"):
        yield Figure(f"{ours} / json.loads", rate[ours] / rate["json.loads"], "x", at_least=0.5)
        if bench.peers:
            faster = max(rate["rsyslog"], rate["syslog-ng"])
            yield Figure(f"{ours} / the faster logger", rate[ours] / faster, "x", at_least=1)
    many = rate["beliefwatch, many owners"] / rate["beliefwatch"]
    yield Figure("many owners / one owner", many, "x", at_least=0.6)


def tenfold(bench: Bench) -> Iterator[Figure]:
    logs = _log(bench, _LINES), _log(bench, 10 * _LINES)
    rounds = [[_catch_up(bench, log) for log in logs] for _ in range(bench.rounds)]
    logs[1].path.unlink()
    cpu = [median(each[size].cpu for each in rounds) for size in (0, 1)]
    peak = [median(each[size].peak for each in rounds) for size in (0, 1)]
    for log, seconds, most in zip(logs, cpu, peak, strict=True):
        yield Figure(f"CPU, {log.lines:,} lines", seconds, "s")
        yield Figure(f"peak memory, {log.lines:,} lines", most / MIB, "MiB")
    yield Figure("CPU, large / small", cpu[1] / cpu[0], "x", at_most=11)
    yield Figure("peak memory, large / small", peak[1] / peak[0], "x", at_most=1.2)


def restart(bench: Bench) -> Iterator[Figure]:
    """A start reads its own code too, so it is compared with one beside a short log."""
    logs, read = (_log(bench, 100), _log(bench, _LINES)), []
    for log in logs:
        with Daemon(_catch_up(bench, log).config) as daemon:
            daemon.wait_until_ready()
            daemon.wait_for_sweeps(2)
            read.append(daemon.bytes_read())
            again = daemon.ask(_CAUGHT_UP) - log.lines // 2
    yield Figure("the log", logs[1].path.stat().st_size / MIB, "MiB")
    yield Figure("read beyond a restart beside a short log", (read[1] - read[0]) / MIB, "MiB")
    yield Figure("turns counted again", again, "turns", at_most=0)


@cache
def _log(bench: Bench, lines: int, owners: int = 0) -> Log:
    log = Log(bench.folder() / "events.jsonl", 2 * bench.sized(lines // 2))
    now = time.time()
    Talk(0, owners).append(log.path, log.lines, now - 20 * DAY, now - HOUR)
    with log.path.open("ab") as file:
        file.write(peers.LAST_LINE)
    return log


def _catch_up(bench: Bench, log: Log) -> Cost:
    """From the log's arrival at a running daemon until the last cursor and verdict are stored."""
    folder = bench.folder()
    agent = write_agent(folder, 0, lines=0, age=21 * DAY)
    config = write_config(folder, [agent], interval=1)
    with Daemon(config) as daemon:
        daemon.wait_until_ready()
        os.link(log.path, folder / "arriving")
        before = daemon.cpu()
        shutil.move(folder / "arriving", agent / "events.jsonl")
        daemon.wait_until(lambda: daemon.ask(_CAUGHT_UP) == log.lines // 2, "the catch-up", 0.1)
        return Cost(daemon.cpu() - before, daemon.peak(), config)


def _bare_loop(log: Log) -> float:
    before = time.process_time()
    with log.path.open(encoding="utf-8") as file:
        for line in file:
            json.loads(line)
    return time.process_time() - before

"""A busy agent for a month, on a simulated clock, through the real runner and SQLite store."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmarks.cost.results import MIB, Bench, Figure
from benchmarks.cost.rig import write_agent, write_config
from benchmarks.cost.talk import Talk, beliefs
from triggers.domain.settings import DAY
from triggers.facts.model import Match, TurnFacts
from watcher.config import load_config
from watcher.engine.runner import Runner
from watcher.store.database import Database
from watcher.store.retention import prune
from watcher.store.sql import SqlStore

_DAYS = 30
_RETENTION = 7 * DAY
_EXCHANGES = 2
_TIMED_SWEEPS, _INTERVAL = 20, 30
_LEVEL = 1.1  # steady growth would give 1.5 from the twentieth day to the thirtieth


class Day(NamedTuple):
    state: int  # bytes that steps load and store
    database: int
    sweep: float  # CPU seconds
    work: float  # the same, in lines that json.loads parsed in that time just afterwards


def levelling(bench: Bench) -> Iterator[Figure]:
    for name, owners in (("one owner", 0), ("many owners", bench.sized(500))):
        days = list(play(bench.folder(), _DAYS, bench.sized(10_000), owners))
        yield Figure(
            f"{name}: sweep, days 26-30", mean(d.sweep for d in days[-5:]) * 1000, "CPU-ms"
        )
        for part, unit, per_unit in (
            ("state", "MiB", MIB),
            ("database", "MiB", MIB),
            ("work", "lines", 1),
        ):
            values = [getattr(day, part) / per_unit for day in days]
            early, middle, late = (mean(values[end - 5 : end]) for end in (10, 20, 30))
            yield Figure(f"{name}: {part}, days 6-10", early, unit)
            yield Figure(f"{name}: {part}, days 16-20", middle, unit)
            yield Figure(f"{name}: {part}, days 26-30", late, unit)
            yield Figure(f"{name}: {part}, last / middle", late / middle, "x", at_most=_LEVEL)


class _NoFacts:
    """Answers at once, since the model's own process is counted apart."""

    def find(self, turns: Sequence[str]) -> list[TurnFacts]:
        return [TurnFacts(understood=True)] * len(turns)

    def match(self, statements: Sequence[str], texts: Sequence[str]) -> list[Match]:
        return [Match(understood=True)] * len(statements)


def play(
    folder: Path, days: int, conversations: int, owners: int, timed_sweeps: int = _TIMED_SWEEPS
) -> Iterator[Day]:
    """Most of each day is read in one look. Its last minutes are swept as the daemon would."""
    agent = write_agent(folder, 0, lines=0)
    log, talk, now = agent / "events.jsonl", Talk(0, owners, _EXCHANGES), time.time()
    reference = list(Talk(1).lines(1000, now, now))
    config = load_config(write_config(folder, [agent], _INTERVAL))
    with closing(Database.open(config.daemon)) as database:
        store = SqlStore(database)
        runner = Runner(config.agents[agent.name], store, lambda: now, fact_model=_NoFacts())

        def sweep(after: float) -> float:
            nonlocal now
            lines = 2 * _EXCHANGES * max(1, round(conversations * after / DAY))
            talk.append(log, lines, now, now + after)
            now += after
            before = time.process_time()
            if store.due(now) or runner.has_news(now):
                runner.poll()
            return time.process_time() - before

        for day in range(days):
            log.replace(agent / "events.jsonl.1")
            if day % 5 == 0:
                (agent / "beliefs.md").write_text(beliefs(0, 20 + day // 5 % 2))
                os.utime(agent / "beliefs.md", (now, now))
            sweep(DAY - timed_sweeps * _INTERVAL)
            # The machine's speed drifts over a run, so each sweep is held against fixed work.
            timed = [(sweep(_INTERVAL), _cpu_for_a_line(reference)) for _ in range(timed_sweeps)]
            cpu, work = median(cpu for cpu, _ in timed), median(cpu / line for cpu, line in timed)
            prune(database, now - _RETENTION)
            row, subjects = store.agent(agent.name), store.subjects(agent.name, None, now)
            state = sum(map(len, (row.state, row.cursor or b"", *subjects.values())))
            yield Day(state, os.path.getsize(database.name), cpu, work)


def _cpu_for_a_line(lines: list[bytes]) -> float:
    before = time.process_time()
    for line in lines:
        json.loads(line)
    return (time.process_time() - before) / len(lines)

"""The real daemon beside many agents: its sweeps, its memory and its metrics."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from prometheus_client import CollectorRegistry, Gauge, generate_latest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.cost import peers
from benchmarks.cost.results import MIB, Bench, Figure
from benchmarks.cost.rig import Daemon, write_agent, write_config
from tests.support.endpoint import Recorder
from triggers.domain.settings import DAY

_LINES, _STALE_LINES = 6, 24
_STALE_EVERY = 100
_DEFAULT_INTERVAL = 30
_MEMORY_TARGETS = {1: 100, 1000: 130, 10_000: 400}
_FIRST_START_TARGETS = {10_000: 60}


class Served(NamedTuple):
    resident: int
    peak: int
    first_pass: float
    series: int
    scrape: float
    plain_gauges: float


def sweep(bench: Bench) -> Iterator[Figure]:
    folder, sweeps = bench.folder(), 4 * bench.rounds
    agents = [write_agent(folder, number, _LINES) for number in range(bench.sized(1000))]
    revisions = "SELECT sum(revision) FROM agent WHERE id LIKE 'agent-%'"
    config = write_config(folder, agents, interval=1)
    with Daemon(config) as daemon:
        daemon.wait_until_ready()
        daemon.wait_for_the_model()  # the row is about agents with nothing left to do
        daemon.wait_for_sweeps(2)
        first, stored, cpu = daemon.sweeps(), daemon.ask(revisions), daemon.cpu()
        time.sleep(sweeps)
        ours = (daemon.cpu() - cpu) / max(1, daemon.sweeps() - first)
        stored = daemon.ask(revisions) - stored
        idle = _idle_share(daemon, config, bench.sized(_DEFAULT_INTERVAL))
    yield Figure("beliefwatch, the whole daemon at one sweep a second", ours * 1000, "CPU-ms")
    if bench.peers:
        files = [file for agent in agents for file in agent.iterdir()]
        theirs = peers.monit(bench.folder(), files, sweeps)
        yield Figure("Monit, one cycle", theirs * 1000, "CPU-ms")
        yield Figure("beliefwatch / Monit", ours / theirs, "x", at_most=1)
    yield Figure("agent rows written", stored, "rows", at_most=0)
    yield Figure("beliefwatch at the default interval", idle * 100, "% of a core")


def _idle_share(daemon: Daemon, config: Path, interval: int) -> float:
    config.write_text(config.read_text().replace("interval: 1s", f"interval: {interval}.0s"))
    daemon.wait_until(lambda: "was reloaded" in daemon.output(), "the reload")
    time.sleep(interval / 2)  # past the work of the reload itself
    before = daemon.cpu()
    time.sleep(interval)
    return (daemon.cpu() - before) / interval


def memory(bench: Bench) -> Iterator[Figure]:
    _serve.__wrapped__(bench, 1)  # compiles the bytecode, that of the page and the metrics too
    for full, most in _MEMORY_TARGETS.items():
        count = bench.sized(full)
        served = _serve(bench, count)
        yield Figure(f"resident, {count:,} agent(s)", served.resident / MIB, "MiB", at_most=most)
        yield Figure(f"peak, {count:,} agent(s)", served.peak / MIB, "MiB")
        what, limit = f"start and first pass, {count:,} agent(s)", _FIRST_START_TARGETS.get(full)
        yield Figure(what, served.first_pass, "CPU-s", at_most=limit)


def metrics(bench: Bench) -> Iterator[Figure]:
    served = _serve(bench, bench.sized(10_000))
    yield Figure("series", served.series, "series")
    yield Figure("beliefwatch, from the store and over HTTP", served.scrape * 1000, "CPU-ms")
    yield Figure("prometheus-client, from plain gauges", served.plain_gauges * 1000, "CPU-ms")
    yield Figure("beliefwatch / plain gauges", served.scrape / served.plain_gauges, "x", at_most=1)


@cache
def _serve(bench: Bench, count: int) -> Served:
    """A first start that has read every agent, sent nudges, shown its page and been scraped."""
    with _nudging_daemon(bench.folder(), count) as daemon:
        first_pass = daemon.cpu()
        daemon.http.get("/").raise_for_status()
        gauges, series = _as_gauges(daemon.http.get("/metrics").raise_for_status().text)
        ours, theirs = [], []
        for _ in range(bench.rounds):
            before = daemon.cpu()
            daemon.http.get("/metrics").raise_for_status()
            ours.append(daemon.cpu() - before)
            before = time.process_time()
            generate_latest(gauges)
            theirs.append(time.process_time() - before)
        return Served(
            daemon.resident(), daemon.peak(), first_pass, series, median(ours), median(theirs)
        )


@contextmanager
def _nudging_daemon(folder: Path, count: int) -> Iterator[Daemon]:
    stale = range(0, count, _STALE_EVERY)
    agents = [
        write_agent(folder, n, _STALE_LINES, 21 * DAY)
        if n in stale
        else write_agent(folder, n, _LINES)
        for n in range(count)
    ]
    with (
        Recorder() as endpoint,
        Daemon(write_config(folder, agents, _DEFAULT_INTERVAL, endpoint.url)) as daemon,
    ):
        daemon.wait_until_ready()
        daemon.wait_until(lambda: len(endpoint.requests) >= len(stale), "the nudges")
        yield daemon


def _as_gauges(exposition: str) -> tuple[CollectorRegistry, int]:
    registry, gauges = CollectorRegistry(), {}
    samples = [s for family in text_string_to_metric_families(exposition) for s in family.samples]
    for name, labels, value, *_ in samples:
        if name not in gauges:
            gauges[name] = Gauge(name, name, list(labels), registry=registry)
        (gauges[name].labels(**labels) if labels else gauges[name]).set(value)
    return registry, len(samples)

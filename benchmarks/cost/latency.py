"""How long the real daemon takes from a crossed threshold to the nudge, while endpoints hang."""

import math
import random
import threading
import time
from collections.abc import Iterator
from http.server import ThreadingHTTPServer

from benchmarks.cost.results import Bench, Figure
from benchmarks.cost.rig import Daemon, write_agent, write_config
from benchmarks.cost.talk import Talk
from tests.support.endpoint import Recorder, Request
from triggers.domain.settings import DAY, HOUR

_INTERVAL = 5
_SPREAD = 60
_LINES_SHORT_OF_STALE = 18  # nine exchanges; the tenth crosses `min_turns`


def to_nudge(bench: Bench) -> Iterator[Figure]:
    ThreadingHTTPServer.request_queue_size = 1024  # one server stands in for every endpoint
    interval = bench.sized(_INTERVAL)
    for name, spread in (("over a minute", _SPREAD * bench.scale), ("all at once", 0)):
        delays, cpu, share = _delays(bench, interval, spread)
        slowest = delays[math.ceil(len(delays) * 0.99) - 1]
        yield Figure(f"crossing {name}: median", delays[len(delays) // 2], "s")
        yield Figure(f"crossing {name}: 99th percentile", slowest, "s", at_most=interval + 2)
        yield Figure(f"crossing {name}: CPU for each nudge", cpu / len(delays) * 1000, "CPU-ms")
        yield Figure(f"crossing {name}: the daemon's share", share * 100, "% of a core")


def _delays(bench: Bench, interval: float, spread: float) -> tuple[list[float], float, float]:
    """Every agent crosses. Those whose endpoints hang go first, so they can block the rest."""
    folder, count = bench.folder(), bench.sized(1000, least=2)
    agents = [write_agent(folder, n, _LINES_SHORT_OF_STALE, 4 * DAY) for n in range(count)]
    random.Random(0).shuffle(order := list(agents))
    hanging = {agent.name for agent in order[: bench.sized(50)]}
    crossed: dict[str, float] = {}
    arrived: dict[str, float] = {}
    over = threading.Event()

    def respond(request: Request) -> None:
        name = request.path.lstrip("/")
        arrived.setdefault(name, time.monotonic())
        if name in hanging:
            over.wait()

    with (
        Recorder(respond) as endpoint,
        Daemon(write_config(folder, agents, interval, endpoint.url)) as daemon,
    ):
        try:
            daemon.wait_until_ready()
            daemon.wait_for_the_model()
            daemon.wait_for_sweeps(1)
            start, cpu, talk = time.monotonic(), daemon.cpu(), Talk(-1)
            for number, agent in enumerate(order):
                time.sleep(max(0, start + spread * number / count - time.monotonic()))
                at = time.time() - HOUR
                talk.append(agent / "events.jsonl", 2, at, at + 2)
                crossed[agent.name] = time.monotonic()
            daemon.wait_until(lambda: len(arrived) == count, "every nudge")
            cpu, took = daemon.cpu() - cpu, time.monotonic() - start
        finally:
            over.set()
    return sorted(arrived[name] - crossed[name] for name in crossed), cpu, cpu / took

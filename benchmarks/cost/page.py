"""What a page of /api/v1/agents costs the real daemon, for small and for large states."""

import time
from collections.abc import Iterator
from statistics import mean

from benchmarks.cost.results import Bench, Figure
from benchmarks.cost.rig import Daemon, write_agent, write_config
from benchmarks.cost.talk import Talk, beliefs
from triggers.domain.settings import HOUR

_PAGE = 5


def by_state(bench: Bench) -> Iterator[Figure]:
    """Both pages have the same talk. One has 20 entries for each agent, and the other 2,000."""
    folder, large = bench.folder(), bench.sized(2000, least=20)
    agents = [write_agent(folder, number, 0) for number in range(2 * _PAGE)]
    for number, agent in enumerate(agents):
        at = time.time() - 2 * HOUR
        Talk(number % _PAGE).append(agent / "events.jsonl", 100, at, at + HOUR)
        (agent / "beliefs.md").write_text(beliefs(0, large if number >= _PAGE else 20))
    with Daemon(write_config(folder, agents, interval=3600)) as daemon:
        daemon.wait_until_ready()
        daemon.wait_for_the_model()
        daemon.http.get(f"/api/v1/agents/{agents[0].name}").raise_for_status()  # loads the code
        costs = []
        for name, offset in (("20", 0), (f"{large:,}", _PAGE)):
            rounds = [_request(daemon, offset) for _ in range(10 * bench.rounds)]
            cpu, size = mean(cpu for cpu, _ in rounds), rounds[0][1] / 1000
            costs.append(cpu / size)
            yield Figure(f"{name} entries: the answer", size, "kB")
            yield Figure(f"{name} entries: the first request", rounds[0][0] * 1000, "CPU-ms")
            yield Figure(f"{name} entries: a request", cpu * 1000, "CPU-ms")
    yield Figure("CPU for each kB, large / small", costs[1] / costs[0], "x", at_most=1.5)


def _request(daemon: Daemon, offset: int) -> tuple[float, int]:
    before = daemon.cpu()
    answer = daemon.http.get("/api/v1/agents", params={"offset": offset, "limit": _PAGE})
    return daemon.cpu() - before, len(answer.raise_for_status().content)

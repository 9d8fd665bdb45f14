"""How long one agent's nudge takes while other agents' turns wait for the fact model."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.cost.results import Bench, Figure
from benchmarks.cost.rig import Daemon, write_agent, write_config
from benchmarks.cost.talk import Talk
from tests.support.endpoint import Recorder, Request
from triggers.domain.settings import DAY, HOUR

_INTERVAL = 1
_WAITING = "SELECT count(*) FROM subject WHERE instr(state, CAST('\"waiting\":[' AS BLOB))"


def behind_others(bench: Bench) -> Iterator[Figure]:
    cases = {"no backlog": (0, 0, 0), "one agent's": (1, bench.sized(50), 200)}
    cases["1,000 agents'"] = (bench.sized(1000), 1, 20)
    for name, size in cases.items():
        slowest, waiting = _delay(bench, *size)
        yield Figure(f"{name}: the slowest nudge", slowest, "s", at_most=_INTERVAL + 2)
        if size[0]:
            yield Figure(f"{name}: owners whose turns still waited", waiting, "owners", at_least=1)


def _delay(bench: Bench, agents: int, owners: int, turns: int) -> tuple[float, int]:
    """In each round, another agent is told ten turns. The first round loads the model."""
    folder, arrived = bench.folder(), dict[str, float]()
    timed = [write_agent(folder, n, 0, 4 * DAY) for n in range(bench.rounds + 1)]
    busy = [write_agent(folder, len(timed) + n, 0, 4 * DAY) for n in range(agents)]
    for number, agent in enumerate(busy):
        talk = Talk(number, owners * (owners > 1))
        _tell(agent, talk, owners * turns, 3 * HOUR)

    def respond(request: Request) -> None:
        arrived.setdefault(request.path.lstrip("/"), time.monotonic())

    delays = []
    with (
        Recorder(respond) as endpoint,
        Daemon(write_config(folder, [*timed, *busy], _INTERVAL, endpoint.url)) as daemon,
    ):
        daemon.wait_until_ready()
        for number, agent in enumerate(timed):
            _tell(agent, Talk(-number), 10, HOUR)
            told = time.monotonic()
            daemon.wait_until(lambda name=agent.name: name in arrived, "the nudge")
            delays.append(arrived[agent.name] - told)
        return max(delays[1:]), daemon.ask(_WAITING)


def _tell(agent: Path, talk: Talk, turns: int, ago: float) -> None:
    at = time.time() - ago
    talk.append(agent / "events.jsonl", 2 * turns, at, at + HOUR / 2)

"""Asks each agent's channel whether a turn would get through, without sending one."""

import time
from collections.abc import Mapping
from functools import partial

from adapters.protocols import Reachable
from triggers.state.summary import Summary
from watcher.engine.fleet import Fleet
from watcher.engine.thread_pool import ThreadPool
from watcher.errors import fault_of


class ChannelChecks:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._pool = ThreadPool("reach", most=32)
        self._results: dict[str, tuple[Reachable, float, str]] = {}

    def obstacles(self, summaries: Mapping[str, Summary], every: float) -> dict[str, str]:
        """The latest results. Checks that are due start now, and show in a later call."""
        found = {}
        for gone in self._results.copy().keys() - summaries.keys():
            self._results.pop(gone, None)
        for agent, summary in summaries.items():
            runner = self._fleet.listed(agent)
            channel = runner.channel if runner else None
            if not isinstance(channel, Reachable):
                found[agent] = ""
                continue
            checked, at, obstacle = self._results.get(agent, (None, 0.0, ""))
            if checked is channel:
                found[agent] = obstacle
            if checked is not channel or time.monotonic() - at >= every:
                self._pool.submit(agent, partial(self._check, agent, channel, summary.session))
        return found

    def close(self) -> None:
        self._pool.close()

    def _check(self, agent: str, channel: Reachable, session: str) -> None:
        started = time.monotonic()
        try:
            obstacle = channel.obstacle(session) or ""
        except Exception as error:
            obstacle = f"the check failed ({fault_of(error)})"
        self._results[agent] = channel, started, obstacle

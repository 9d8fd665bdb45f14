"""Finds the agents whose sources changed or that are due, and has only those stepped."""

import threading
from collections.abc import Collection, Iterator

from triggers.domain.settings import MINUTE
from watcher.engine.fleet import Fleet
from watcher.engine.runner import Runner
from watcher.engine.transaction import Stepped

_STAT_PATIENCE = 0.25
_READ_PATIENCE = 2 * MINUTE
# Up to so many agents, or seconds between sweeps, the news may as well be taken all at once.
_SMALL_FLEET, _SHORT_INTERVAL = 100, 2.0


class Sweeper:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._hung: set[str] = set()  # whose stat has not returned
        self._soon: dict[str, float] = {}  # who is due before the next sweep
        self._hinted: set[str] = set()
        self._swept_at, self._interval = 0.0, 0.0
        self._scanned: set[Runner] = set()  # since the last sweep, which the next can then skip
        fleet.listeners.append(self._note_due)

    def sweep(self, interval: float, patience: float) -> int:
        """Returns how many agents were stepped. Raises StoreError."""
        fleet, now = self._fleet, self._fleet.clock()
        self._swept_at, self._interval = now, interval
        due = [agent for agent in fleet.store.due(now) if agent in fleet.runners]
        scanned, self._scanned = self._scanned, set()
        rest = [runner for runner in fleet.runners.values() if runner not in scanned]
        agents = dict.fromkeys([*due, *self._with_news(rest, now)])
        for runner in fleet.runners.values():
            runner.has_hung(_READ_PATIENCE)
        fleet.workers.look(agents, patience)
        return len(agents)

    def hint(self, agent: str) -> None:
        self._hinted.add(agent)

    def follow_hints(self) -> None:
        """Between sweeps. Nothing depends on it: the next sweep would find the same."""
        now = self._fleet.clock()
        ready = [agent for agent, at in list(self._soon.items()) if at <= now]
        for agent in ready:
            self._soon.pop(agent, None)
        hinted, self._hinted = self._hinted, set()
        runners = self._fleet.runners
        share = self._next_share(now)
        ready += self._with_news([*(runners[a] for a in list(hinted) if a in runners), *share], now)
        if ready:
            self._fleet.workers.look(dict.fromkeys(ready), 0)

    def _next_share(self, now: float) -> list[Runner]:
        """A large fleet is scanned bit by bit, so that an interval's work does not come at once."""
        fleet, scanned, elapsed = self._fleet, self._scanned, now - self._swept_at
        is_alone = not fleet.workers.is_shared  # replicas must all scan at one moment
        is_worth_it = len(fleet.runners) > _SMALL_FLEET and self._interval > _SHORT_INTERVAL
        if not (is_alone and is_worth_it and 0 < elapsed < self._interval):
            return []
        end = int((len(fleet.runners) - len(fleet.hidden)) * elapsed / self._interval)
        share = list(fleet.runners.values())[len(scanned) : end]  # the hidden ones stand last
        scanned.update(share)
        return share

    def _note_due(self, stepped: Stepped) -> None:
        agent, due_at = stepped.agent, stepped.due_at
        horizon = self._swept_at + 2 * self._interval
        # The canary gets no such help: a drill has to prove the sweep itself.
        if due_at is not None and due_at < horizon and agent not in self._fleet.hidden:
            self._soon[agent] = min(due_at, self._soon.get(agent, due_at))

    def _with_news(self, among: Collection[Runner], now: float) -> list[str]:
        """A stat can hang on a dead mount. Then its thread is left, and another takes the rest."""
        runners, hung = iter(among), self._hung
        found: list[str] = []
        while among:
            scan = _Scan(runners, now, found, hung)
            scan.start()
            seen = None
            while True:
                scan.join(_STAT_PATIENCE)
                if not scan.is_alive():
                    return found
                if scan.current is not None and scan.current is seen:
                    scan.abandon()
                    break
                seen = scan.current
        return found


class _Scan(threading.Thread):
    def __init__(
        self, runners: Iterator[Runner], now: float, found: list[str], hung: set[str]
    ) -> None:
        super().__init__(name="scan", daemon=True)
        self.current: Runner | None = None
        self._runners, self._now, self._found, self._hung = runners, now, found, hung
        self._left_on: Runner | None = None

    def abandon(self) -> None:
        if runner := self.current:
            self._left_on = runner
            self._hung.add(runner.id)
            self._found.append(runner.id)  # its look will hang too, and be reported
            if self.current is not runner:  # it came back just then
                self._hung.discard(runner.id)

    def run(self) -> None:
        now, hung = self._now, self._hung
        for runner in self._runners:
            if runner.id in hung:
                continue
            self.current = runner
            try:
                news = runner.has_news(now)
            except Exception:
                news = True  # the look will meet the same fault, and report it
            self.current = None
            if news:
                self._found.append(runner.id)
            if self._left_on:
                self._left_on.invalidate()
                hung.discard(self._left_on.id)
                return

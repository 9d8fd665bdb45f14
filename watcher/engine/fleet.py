"""The agents that a daemon watches, and where their work runs."""

import time
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Protocol

import structlog

from triggers.domain.delivery import Answer
from triggers.effects import ModelJob, Send
from triggers.inputs import Observation
from triggers.state.summary import Summary
from watcher.config import AgentConfig
from watcher.engine.runner import Listener, Runner
from watcher.engine.thread_pool import ThreadPool
from watcher.engine.transaction import Stepped
from watcher.errors import StoreError, fault_of
from watcher.store.sql import SqlStore

log = structlog.get_logger()


class Workers(Protocol):
    """Runs `Fleet.look` and `Fleet.deliver` somewhere, each at most once at a time for a key."""

    is_shared: bool  # with other replicas

    def look(self, agents: Collection[str], patience: float) -> None:
        """Starts the looks, and may wait that long for them."""

    def follow_up(self, stepped: Stepped) -> None:
        """Starts the work that the step asked for."""

    def close(self) -> None:
        """Starts no more work."""

    @property
    def sending(self) -> int: ...


class Fleet:
    def __init__(self, store: SqlStore, clock: Callable[[], float] = time.time) -> None:
        self.store = store
        self.clock = clock
        self.runners: dict[str, Runner] = {}  # replaced whole, so that readers need no lock
        self.hidden: frozenset[str] = frozenset()  # the canary: swept, but in no list or metric
        self.workers: Workers = LocalWorkers(self)
        self.listeners: list[Listener] = [self._dispatch]  # called on the stepping thread
        self.on_store_error: Callable[[StoreError], None] = lambda error: None
        self.model_is_behind: Callable[[], bool] = lambda: False

    def configure(self, agents: Iterable[AgentConfig], hidden: Iterable[AgentConfig] = ()) -> None:
        """Keeps the runner of each agent whose config is the same."""
        unlisted = list(hidden)
        runners = {}
        for config in (*agents, *unlisted):
            old = self.runners.get(config.id)
            same = old is not None and old.config == config
            runners[config.id] = old if old and same else self._runner(config)
        self.hidden = frozenset(config.id for config in unlisted)
        self.runners = runners

    def listed(self, agent: str) -> Runner | None:
        return None if agent in self.hidden else self.runners.get(agent)

    def summaries(self) -> dict[str, Summary]:
        """Of the listed agents that have been judged, in the config's order."""
        stored = self.store.summaries()
        return {a: stored[a] for a in self.runners if a in stored and a not in self.hidden}

    def look(self, agent: str) -> None:
        """Never raises: one agent's trouble is its own."""
        if runner := self.runners.get(agent):
            known = Observation(model_is_behind=self.model_is_behind())
            self._guarded(runner, partial(runner.poll_or_go_blind, known=known))

    def deliver(self, agent: str, send: Send) -> None:
        if runner := self.runners.get(agent):
            self._guarded(runner, partial(self._deliver, runner, send))

    def _runner(self, config: AgentConfig) -> Runner:
        runner = Runner(config, self.store, self.clock, self.listeners)
        runner.on_damage = partial(_report_damage, config.id)
        return runner

    def _deliver(self, runner: Runner, send: Send) -> None:
        receipt = runner.deliver(send)
        if receipt is None or receipt.answer is Answer.HELD or runner.id in self.hidden:
            return
        if receipt.answer in (Answer.ACCEPTED, Answer.LEFT):
            route = runner.policy.route
            view = runner.view(send.owner) if route and route.follow_ups else None
            nudge = view.subject.nudge if view else None
            step = nudge.follow_ups[-1].text if nudge and nudge.follow_ups else ""
            what = f"The step {step} of nudge" if step else "Nudge"
            log.info(f"{what} {send.nudge_id} was handed to {runner.id}.", agent=runner.id)
        else:
            sentence = (
                f"Nudge {send.nudge_id} did not get through to {runner.id}: {receipt.detail}."
            )
            log.warning(sentence, agent=runner.id)

    def _guarded(self, runner: Runner, work: Callable[[], object]) -> None:
        try:
            work()
        except StoreError as error:
            self.on_store_error(error)
        except Exception as error:
            log.error(f"beliefwatch failed on {runner.id} ({fault_of(error)}).", agent=runner.id)

    def _dispatch(self, stepped: Stepped) -> None:
        self.workers.follow_up(stepped)


def _report_damage(agent: str) -> None:
    sentence = f"The stored state of {agent} is damaged. It is kept aside, and the agent read anew."
    log.error(sentence, agent=agent)


class LocalWorkers:
    """Threads of this process."""

    is_shared = False

    def __init__(
        self, fleet: Fleet, ask_model: Callable[[str, ModelJob], None] = lambda agent, job: None
    ) -> None:
        self._fleet, self._ask_model = fleet, ask_model
        self._looks, self._sends = ThreadPool("look"), ThreadPool("send")

    def look(self, agents: Collection[str], patience: float) -> None:
        started = {a for a in agents if self._looks.submit(a, partial(self._fleet.look, a))}
        if started and patience:
            self._looks.wait_for(started, patience)

    def follow_up(self, stepped: Stepped) -> None:
        for send in stepped.effects.sends:
            self._sends.submit(send.nudge_id, partial(self._fleet.deliver, stepped.agent, send))
        for job in stepped.effects.model_jobs:
            self._ask_model(stepped.agent, job)

    def close(self) -> None:
        self._looks.close()
        self._sends.close()

    @property
    def sending(self) -> int:
        return self._sends.running

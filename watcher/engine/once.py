"""Looks at agents once, through the same step, and writes nothing."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

import msgspec

from adapters.protocols import KnowsPast, Reader
from triggers.domain.beliefs import BeliefFile
from triggers.domain.readings import Reading
from triggers.facts.model import FactModel
from triggers.inputs import Mode, Observation
from triggers.state.view import SubjectView
from watcher.config import AgentConfig
from watcher.engine.runner import Runner
from watcher.engine.thread_pool import ThreadPool
from watcher.errors import UserError
from watcher.store.memory import MemoryStore

_READ_PATIENCE = 45.0


def look_once(
    agents: Sequence[AgentConfig],
    store: MemoryStore,
    now: float | None = None,
    last_change: float | None = None,
    owner: str | None = None,
    fact_model: Callable[[AgentConfig], FactModel] | None = None,
) -> list[SubjectView]:
    """Each agent's worst subject, or that owner's. `now` hides what was said after it."""
    if last_change is not None and last_change > (time.time() if now is None else now):
        raise UserError("--last-change lies in the future")
    runners = [_runner(agent, store, now) for agent in agents]
    for runner in runners:
        runner.fact_model = fact_model(runner.config) if fact_model else None
    known = Observation(last_change=last_change)
    pool, waiting = ThreadPool("check"), {runner.id: runner for runner in runners}

    def look(runner: Runner) -> None:
        runner.poll_or_go_blind(Mode.FINAL_LOOK, known)
        waiting.pop(runner.id, None)

    for runner in runners:
        pool.submit(runner.id, partial(look, runner))
    while waiting:
        pool.wait_for(set(waiting), 1.0)
        for runner in list(waiting.values()):
            if runner.has_hung(_READ_PATIENCE):
                waiting.pop(runner.id, None)
    pool.close()
    return [view for runner in runners if (view := runner.view(owner))]


def _runner(agent: AgentConfig, store: MemoryStore, now: float | None) -> Runner:
    if now is None:
        return Runner(agent, store, time.time)
    reader = agent.source.open(msgspec.structs.replace(agent.context, clock=lambda: now))
    runner = Runner(agent, store, lambda: now, reader=_Until(reader, now))
    if (view := runner.view()) and (view.agent.last_event_at or 0) > now:
        store.start_anew(agent.id, now)  # the daemon's history knows too much
    return runner


class _Until:
    def __init__(self, reader: Reader, now: float) -> None:
        self._reader = reader
        self._now = now

    def stamp(self) -> Hashable:
        return None

    def read(self, cursor: bytes | None) -> Reading:
        reading = self._reader.read(cursor)
        events = [event for event in reading.events if event.at <= self._now]
        return msgspec.structs.replace(reading, events=events)

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        return self._reader.past(owner, file) if isinstance(self._reader, KnowsPast) else iter(())

"""The lab inside the daemon: the judge, scheduled probes, and checks of real compactions."""

import random
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import structlog

from triggers.domain.settings import HOUR
from triggers.inputs import RaiseReason
from watcher.engine.runner import Runner
from watcher.engine.thread_pool import ThreadPool
from watcher.engine.transaction import Stepped
from watcher.errors import UserError, fault_of
from watcher.lab.compaction import CompactionWatch
from watcher.lab.probing import Run, confirmed_drop
from watcher.lab.records import Records
from watcher.lab.replies import Replies
from watcher.lab.report.findings import probe_summary
from watcher.lab.scoring import scoring_task

if TYPE_CHECKING:
    from watcher.daemon.core import Daemon

log = structlog.get_logger()

_PROBES_AT_ONCE = 2  # each may be a whole runtime


class _StoppedError(Exception):
    pass


@dataclass
class _Agent:
    runner: Runner
    compactions: CompactionWatch
    replies: Replies | None  # where there is a judge
    look_at: float = 0.0  # when it is next worth asking the store whether a probe is due
    run: Run | None = None


class Lab:
    def __init__(self, daemon: "Daemon") -> None:
        self._fleet, self._records = daemon.fleet, Records(daemon.database)
        self._agents: dict[str, _Agent] = {}
        self._models, self._scoring = daemon.models, scoring_task(self._records)
        self._probing = ThreadPool("probe", _PROBES_AT_ONCE)
        self._stopping = threading.Event()
        daemon.fleet.listeners.append(self._on_step)
        daemon.after_sweep.append(self._on_sweep)

    def stop(self) -> None:
        self._stopping.set()
        self._probing.close()
        for agent in list(self._agents.values()):
            if run := agent.run:
                _guarded(agent.runner.id, run.copies.close)

    def _agent(self, name: str) -> _Agent | None:
        """Follows reloads: an agent whose config changed has a new runner."""
        runner, known = self._fleet.listed(name), self._agents.get(name)
        if known and known.runner is runner:
            return known
        settings = runner.config.settings if runner else None
        if not runner or not settings or not (settings.judge or settings.probes):
            self._agents.pop(name, None)
            return None
        excluded = settings.nudge.excluded
        replies = Replies(settings.quality.gap, excluded) if settings.judge else None
        self._agents[name] = _Agent(runner, CompactionWatch(excluded), replies)
        return self._agents[name]

    def _on_step(self, stepped: Stepped) -> None:
        if stepped.events and (agent := self._agent(stepped.agent)):
            _guarded(stepped.agent, partial(self._take, agent, stepped))

    def _take(self, agent: _Agent, stepped: Stepped) -> None:
        def beliefs(owner: str) -> list[str]:
            view = agent.runner.view(owner)
            return [entry.text for entry in view.entries] if view else []

        if agent.replies:
            self._queue_replies(agent.runner, agent.replies, stepped)
        if checks := agent.compactions.take(stepped.events, beliefs):
            self._records.keep_compactions(stepped.agent, checks, stepped.at)

    def _on_sweep(self) -> None:
        for name in {*self._fleet.runners, *self._agents}:
            if agent := self._agent(name):
                probes = agent.runner.config.settings.probes
                if probes and probes.every and self._fleet.clock() >= agent.look_at:
                    job = partial(self._probe_if_due, agent, probes.every)
                    self._probing.submit(name, partial(_guarded, name, job))

    def _queue_replies(self, runner: Runner, replies: Replies, stepped: Stepped) -> None:
        """Called just after the step that took the events, so its turn counts match ours."""
        jobs = replies.take(stepped.events, stepped.at)
        for talk in replies.unnumbered():
            view = runner.view(talk.owner)
            if stored := view and view.subject.quality.conversations.get(talk.session):
                talk.unseen = stored.turn - talk.count
        for job in jobs:
            self._models.add(runner.id, self._scoring, job)

    def _probe_if_due(self, agent: _Agent, every: float) -> None:
        runner, now = agent.runner, self._fleet.clock()
        view = runner.view()
        if view is None or view.blind:
            return
        agent.look_at = now + HOUR
        last = self._records.probed_at.get(runner.id)
        if last is not None and last - HOUR <= now < last + every:
            agent.look_at = min(last + every, agent.look_at)
            return
        run = Run(runner.config, view, runner.store.agent(runner.id).cursor)
        if run.turns > run.settings.max_turns:
            raise UserError(
                f"{run.cost()} That is above `probes.max_turns` ({run.settings.max_turns:,}), "
                "so it was not run."
            )
        self._records.probed_at.put(now, now, runner.id)  # first, so that a crash loop is cheap
        log.info(run.cost(), agent=runner.id)
        agent.run = run
        try:
            for result in run.play(random.randrange(10**6), self._records, lambda: self._go(agent)):
                told = " ".join((probe_summary(result), *result.notes))
                log.info(f"Probe {result.scenario} of {runner.id}: {told}", agent=runner.id)
                if drop := confirmed_drop(result):
                    runner.apply(RaiseReason(drop))
        finally:
            agent.run = None

    def _go(self, agent: _Agent) -> None:
        """Before each turn. A probe whose settings are gone must spend no more."""
        now = self._fleet.listed(agent.runner.id)
        wanted = now and now.config.settings.probes == agent.runner.config.settings.probes
        if self._stopping.is_set() or not wanted:
            raise _StoppedError


def start(daemon: "Daemon") -> Lab:
    return Lab(daemon)


def _guarded(agent: str, work: Callable[[], object]) -> None:
    """Measuring must never get in the way of watching."""
    try:
        work()
    except _StoppedError:
        return
    except UserError as error:
        log.warning(str(error), agent=agent)
    except Exception as error:
        log.error(f"Measuring {agent} failed ({fault_of(error)}).", agent=agent)

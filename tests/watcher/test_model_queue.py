"""The order in which agents get the model that they share."""

from contextlib import closing, contextmanager

import pytest

from tests.support.backlog import RecordingModel, configured, tell
from tests.support.endpoint import Recorder
from tests.support.processes import wait_for
from triggers.domain.settings import HOUR
from triggers.effects import ExamineFacts
from watcher.daemon.core import Daemon
from watcher.models import queue
from watcher.models.attempts import Task
from watcher.store.database import Database


@contextmanager
def daemon_of(config):
    """Jobs wait until the test calls `start_jobs`."""
    with closing(Database.open(config.daemon)) as database:
        daemon = Daemon(config, database)
        daemon.fleet.configure(config.agents.values())
        yield daemon, daemon.fleet.runners
        daemon.stop()


@pytest.mark.parametrize("mira_first", [True, False])
@pytest.mark.parametrize(("agents", "owners", "turns"), [(1, 1, 260), (1, 4, 3), (4, 1, 3)])
def test_no_backlog_comes_before_the_work_that_a_nudge_waits_for(
    tmp_path, agents, owners, turns, mira_first
):
    model, names, jobs = RecordingModel(), [f"busy{n}" for n in range(agents)], []
    with (
        Recorder() as endpoint,
        daemon_of(configured(tmp_path, names, model, endpoint.url)) as (daemon, runners),
    ):
        backlog = [(runners[name], turns, 60, "abcdefgh"[:owners]) for name in names]
        told = [(runners["mira"], 12, HOUR), *backlog]  # even where her turns are older
        for talk in told if mira_first else told[::-1]:
            tell(*talk)
        daemon.fleet.listeners.append(lambda step: jobs.append((step.agent, step.effects.sends)))
        daemon.models.start_jobs()
        wait_for(lambda: endpoint.requests, "the nudge", pause=0.01)
    assert [(agent, len(sends)) for agent, sends in jobs[:2]] == [("mira", 0), ("mira", 1)]


def test_backlogs_take_turns_and_the_newest_goes_first(tmp_path):
    model = RecordingModel()
    with daemon_of(configured(tmp_path, "abcd", model)) as (daemon, runners):
        tell(runners["a"], 600, ago=HOUR)
        tell(runners["b"], 600, ago=2 * HOUR)
        tell(runners["c"], 2, ago=3 * HOUR, owners="x")
        tell(runners["c"], 2, ago=HOUR, owners="y")
        tell(runners["d"], 2, ago=2 * HOUR)
        daemon.models.start_jobs()
        wait_for(lambda: len(model.turns) == 1206, "every turn", pause=0.01)
    assert model.served == ["cy", "d", "cx", *"aaaaa", *"bbbbb", *"aaaaaaa", *"bbbbbbb"]
    assert "My sister knows a since day 599." in model.turns[:56]


def test_choosing_a_job_does_not_look_at_every_agent(tmp_path, monkeypatch):
    names, ranked, done, rank = [f"agent{n}" for n in range(100)], [], [], queue.rank
    monkeypatch.setattr(queue, "rank", lambda *job: ranked.append(job) or rank(*job))
    task = Task("test", lambda *job: done.append(job), "", "", 0, is_local=lambda runner: True)
    with daemon_of(configured(tmp_path, names, None)) as (daemon, _):
        for name in names:
            daemon.models.add(name, task, ExamineFacts(""))
        daemon.models.start_jobs()
        wait_for(lambda: len(done) == len(names), "every job", pause=0.01)
    assert len(ranked) <= 5 * len(names)


@pytest.mark.parametrize(("holds_a_nudge", "behind"), [(True, True), (False, False)])
def test_the_model_is_behind_while_many_nudges_wait_for_it(tmp_path, holds_a_nudge, behind):
    names, done = [f"agent{n}" for n in range(20)], []
    task = Task("test", lambda *job: done.append(job), "", "", 0, is_local=lambda runner: True)
    with daemon_of(configured(tmp_path, names, None)) as (daemon, _):
        for name in names:
            assert not daemon.fleet.model_is_behind()
            daemon.models.add(name, task, ExamineFacts("", holds_a_nudge=holds_a_nudge))
        assert daemon.fleet.model_is_behind() is behind
        daemon.models.start_jobs()
        wait_for(lambda: len(done) == len(names), "every job", pause=0.01)
        assert not daemon.fleet.model_is_behind()

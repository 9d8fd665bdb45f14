"""One agent's hung or broken source delays no other."""

import json
import threading
from contextlib import closing

import pytest

from tests.support.processes import wait_for
from tests.support.stale import AgentFiles
from watcher.config import config_from
from watcher.engine import sweep
from watcher.engine.fleet import Fleet
from watcher.engine.thread_pool import ThreadPool
from watcher.store.database import Database
from watcher.store.sql import SqlStore


class Faulty:
    def __init__(self, reader, method, fault):
        self.stamp, self.read = reader.stamp, reader.read
        real = getattr(reader, method)
        setattr(self, method, lambda *args: (fault(), real(*args))[1])


@pytest.fixture
def fleet(tmp_path):
    blocks = [AgentFiles(tmp_path, name).block() for name in ("bad", "good")]
    config = config_from(json.loads(json.dumps({"agents": blocks}, default=str)), "test", tmp_path)
    with closing(Database.open(config.daemon)) as database:
        made = Fleet(SqlStore(database))
        made.configure(config.agents.values())
        yield made
        made.workers.close()


def states_after_a_sweep(sweeper, fleet):
    sweeper.sweep(1, 0.05)
    return {agent: summary.state for agent, summary in fleet.summaries().items()}


@pytest.mark.parametrize("method", ["stamp", "read"])
def test_a_hung_source_makes_only_its_agent_blind_until_it_answers(fleet, monkeypatch, method):
    monkeypatch.setattr(sweep, "_READ_PATIENCE", 0.5)
    answer, bad, sweeper = threading.Event(), fleet.runners["bad"], sweep.Sweeper(fleet)
    bad.reader = Faulty(bad.reader, method, answer.wait)
    wait_for(
        lambda: states_after_a_sweep(sweeper, fleet) == {"bad": "blind", "good": "stale"},
        "blindness",
    )
    answer.set()
    wait_for(lambda: states_after_a_sweep(sweeper, fleet)["bad"] == "stale", "recovery")


@pytest.mark.parametrize("method", ["stamp", "read"])
def test_an_adapter_that_raises_is_blind_and_its_message_is_not_repeated(fleet, method):
    bad, sweeper = fleet.runners["bad"], sweep.Sweeper(fleet)
    bad.reader = Faulty(bad.reader, method, lambda: {}["a private remark"])
    wait_for(
        lambda: states_after_a_sweep(sweeper, fleet) == {"bad": "blind", "good": "stale"},
        "blindness",
    )
    cause = fleet.summaries()["bad"].alarms["blind"]
    assert ("KeyError" in cause, "private" in cause) == (True, False)


def test_a_job_runs_behind_many_hung_ones_and_a_key_runs_once_at_a_time():
    pool, release, done = ThreadPool("test"), threading.Event(), threading.Event()
    assert all(pool.submit(number, release.wait) for number in range(50))
    assert not pool.submit(7, done.set)
    pool.submit("last", done.set)
    assert done.wait(60)
    release.set()

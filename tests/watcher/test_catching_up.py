"""The steps over a long log share commits, and store what they would have stored one by one."""

import time
from contextlib import closing
from functools import partial

import pytest

from adapters.files import log
from benchmarks.cost import rig
from benchmarks.cost.talk import Talk
from triggers.domain.settings import DAY, HOUR
from triggers.inputs import Snooze
from watcher.config.loader import load_config
from watcher.config.model import DaemonSettings
from watcher.engine import transaction
from watcher.engine.runner import Runner
from watcher.errors import StoreError
from watcher.store.database import Database
from watcher.store.history import History
from watcher.store.sql import SqlStore

NOW = time.time()
TURNS = 150


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setattr(log, "batches", partial(log.batches, limit=12_000))
    monkeypatch.setattr(log, "BATCH_BYTES", 1)
    monkeypatch.setattr(log, "_CATCH_UP_BYTES", 1)
    folder = rig.write_agent(tmp_path, 0, 0, 21 * DAY)
    Talk(1, 20, 1).append(folder / "events.jsonl", 2 * TURNS, NOW - DAY, NOW - HOUR)
    return load_config(rig.write_config(tmp_path, [folder], 30)).agents["agent-0"]


@pytest.fixture
def store(tmp_path):
    with closing(Database.open(DaemonSettings(state_dir=tmp_path / "state"))) as database:
        yield SqlStore(database)


def stored(store):
    row, turns = store.agent("agent-0"), History(store.database).turns_by_hour("agent-0")
    assert sum(turns.values()) == TURNS
    return row.state, row.due_at, store.subjects("agent-0", None, 0), turns, store.summaries()


def test_few_commits_store_the_same_as_one_for_each_batch(tmp_path, config, store, monkeypatch):
    Runner(config, store, lambda: NOW).poll()
    monkeypatch.setattr(transaction, "_MOST_STEPS", 1)
    with closing(Database.open(DaemonSettings(state_dir=tmp_path / "other"))) as database:
        Runner(config, other := SqlStore(database), lambda: NOW).poll()
        assert stored(store) == stored(other)
        assert store.agent("agent-0").revision <= 3 < 8 < other.agent("agent-0").revision


@pytest.mark.parametrize("by", ["this process", "another"])
def test_a_command_after_each_batch_loses_no_turn(config, store, by):
    def snooze(stepped):
        if stepped.events:
            until.append(until[-1] + 1)
            assert len(until) < 40
            commanded.apply(Snooze(until[-1]))

    until, runner = [NOW + DAY], Runner(config, store, lambda: NOW, [snooze])
    commanded = runner if by == "this process" else Runner(config, store, lambda: NOW)
    runner.poll()
    assert runner.view().agent.snoozed_until == until[-1]
    assert sum(runner.view(owner).subject.activity.turns for owner in stored(store)[2]) == TURNS


def test_batches_whose_commit_fails_are_read_again(config, store, monkeypatch):
    def commit(agent, commit, real=store.commit):
        if commit.revision:
            raise StoreError("the disk is full")
        return real(agent, commit)

    runner = Runner(config, store, lambda: NOW)
    with monkeypatch.context() as patch:
        patch.setattr(store, "commit", commit)
        with pytest.raises(StoreError):
            runner.poll()
    runner.poll()
    assert sum(runner.view(owner).subject.activity.turns for owner in stored(store)[2]) == TURNS

"""A page of /api/v1/agents reads what its answer needs, however much is stored."""

import os
import time
from unittest import mock

import pytest
import sqlalchemy as sa

from benchmarks.cost.talk import Talk, beliefs
from tests.support.stale import AgentFiles
from tests.support.world import remark
from triggers.domain.settings import DAY
from watcher.demo.word_model import WordModel
from watcher.store.retention import prune, raise_revision


def with_state(folder, name, entries, owners):
    agent, now = AgentFiles(folder, name, turns=0), time.time()
    agent.beliefs.write_text(beliefs(0, entries) + f"- {remark(1)}\n")
    os.utime(agent.beliefs, (now - 21 * DAY,) * 2)
    Talk(0, owners, 1).append(agent.events, 4 * owners, now - 2 * DAY, now - DAY)
    for number in range(12):
        agent.log("user", remark(number), ago=60 - number, owner="ada", session="ada")
    return agent.block(idle={"max_turns": 12})


def page(http, offset):
    """The one status, and the bytes that the database gave for it."""
    database, sizes = http.daemon.database, []

    def count(sql, values, rows=database.rows):
        found = rows(sql, values)
        sizes.extend(len(value) for row in found for value in row if isinstance(value, bytes))
        return found

    with mock.patch.object(database, "rows", count):
        answer = http.get("/api/v1/agents", params={"offset": offset, "limit": 1})
    [status] = answer.json()["agents"]
    return status, sum(sizes)


@pytest.fixture
def http(tmp_path, serve):
    http = serve(with_state(tmp_path, "small", 20, 0), with_state(tmp_path, "large", 600, 30))
    now = time.time()
    for runner in http.daemon.fleet.runners.values():
        runner.clock = lambda: now  # the answers hold ages
    return http


def test_a_large_state_is_not_read(http):
    for runner in http.daemon.fleet.runners.values():
        runner.fact_model = WordModel()
        runner.poll()
    (_, small), (status, large) = page(http, 0), page(http, 1)
    assert status == http.get("/api/v1/agents/large").json()
    assert (status["owner"], len(status["facts"])) == ("ada", 12)
    assert large < small < len(http.daemon.store.agent("large").state) / 4


def test_with_no_model_the_entries_are_read_once_to_choose_the_evidence(http):
    (first, whole), (second, again) = page(http, 1), page(http, 1)
    assert first == second == http.get("/api/v1/agents/large").json()
    assert first["evidence"]
    assert again < whole / 5


def test_an_outline_does_not_outlive_what_it_was_made_from(http):
    database, _ = http.daemon.database, page(http, 1)
    _, outlined = page(http, 1)
    with database.write() as connection:
        raise_revision(connection, "large")  # as a purge does
    assert page(http, 1)[1] > 5 * outlined

    prune(database, time.time() - 10)
    with database.read() as connection:
        assert connection.scalar(sa.text("SELECT count(*) FROM note WHERE topic = 'outline'")) == 0

"""Replicas share the fact model's jobs. None of them sweeps here, so only the queue gives work."""

from contextlib import ExitStack, closing

import pytest

from tests.live.postgres_server import query
from tests.support.backlog import RecordingModel, configured, tell
from tests.support.endpoint import Recorder
from tests.support.processes import wait_for
from triggers.domain.settings import HOUR
from watcher.cluster.service import Replica
from watcher.daemon.core import Daemon
from watcher.engine.statuses import status_of
from watcher.errors import ModelError
from watcher.store import outlines
from watcher.store.database import Database

pytestmark = pytest.mark.live


@pytest.fixture
def endpoint():
    with Recorder() as recorder:
        yield recorder


@pytest.fixture
def replica(tmp_path, url, endpoint):
    """One that is not `working` does nothing after a step's commit, as if it were killed there."""

    def start(model, names=(), working=True):
        config = configured(tmp_path, names, model, endpoint.url, database=url, token="t" * 32)
        daemon = Daemon(config, stack.enter_context(closing(Database.open(config.daemon))))
        daemon.fleet.configure(config.agents.values())
        service = Replica(daemon)
        stack.callback(service.stop)
        start.services.append(service)
        if not working:
            service.stop()
            daemon.fleet.listeners.clear()
        return daemon.fleet.runners

    start.services = []
    with ExitStack() as stack:
        yield start


def drained(url):
    wait_for(lambda: not query(url, "SELECT 1 FROM procrastinate_jobs"), "the queue to be empty")


def test_a_nudge_does_not_wait_for_a_model_job_that_died_with_its_replica(replica, endpoint):
    mira = replica(None, working=False)["mira"]
    tell(mira, 12, HOUR)
    assert "being examined" in mira.view().subject.hold.detail
    replica(RecordingModel())
    wait_for(lambda: endpoint.requests, "the nudge", 30)


def test_a_nudge_does_not_wait_for_a_send_that_died_with_its_replica(replica, endpoint):
    mira = replica(None, working=False)["mira"]
    mira.fact_model = RecordingModel()
    tell(mira, 12, HOUR)
    assert mira.view().subject.nudge.stage == "queued"
    replica(RecordingModel())
    wait_for(lambda: endpoint.requests, "the nudge", 30)


def test_each_turn_is_examined_once_however_many_replicas_ask(replica, url):
    names, models = [f"agent{n}" for n in range(6)], [RecordingModel() for _ in range(3)]
    replicas = [replica(model, names) for model in models]
    for name in names:
        tell(replicas[0][name], 300, HOUR)
        for runners in replicas:
            runners[name].poll()
    drained(url)
    turns = [turn for model in models for turn in model.turns]
    assert len(turns) == len(set(turns)) == 300 * len(names)
    facts = [replicas[0][name].view().subject.facts for name in names]
    assert [(f.turns_examined, len(f.kept), f.has_work) for f in facts] == [(300, 1, False)] * 6


def test_a_nudge_goes_first_then_the_newest_and_backlogs_take_turns(replica, url):
    model, runners = RecordingModel(), replica(None, "abcd", working=False)
    tell(runners["a"], 750, ago=HOUR)
    tell(runners["b"], 750, ago=HOUR)
    tell(runners["c"], 2, ago=2 * HOUR)
    tell(runners["d"], 2, ago=HOUR)
    tell(runners["mira"], 12, ago=3 * HOUR)
    assert "sister" not in str(query(url, "SELECT * FROM procrastinate_jobs"))
    replica(model, "abcd")
    drained(url)
    assert model.served == ["mira", "d", "c", *"ab" * 15]


def test_a_job_that_fails_pauses_for_all_replicas_until_one_starts(replica, url):
    class Missing(RecordingModel):
        def find(self, turns):
            super().find(turns)
            raise ModelError("it is missing")

    missing, working = Missing(), RecordingModel()
    replicas = [replica(missing, "a"), replica(missing, "a")]
    tell(replicas[0]["a"], 3, HOUR)
    paused = "SELECT scheduled_at > now() + interval '10 minutes' FROM procrastinate_jobs"
    wait_for(lambda: query(url, paused) == [(True,)], "the pause")
    tell(replicas[1]["a"], 4, 60)
    assert (query(url, paused), missing.served) == ([(True,)], ["a"])

    for service in replica.services:
        service.stop()
    replica(working, "a")
    drained(url)
    assert replicas[0]["a"].view().subject.facts.is_measured


def test_any_replica_lists_a_large_agent_from_its_outline(replica):
    writer, reader = (replica(None, "a", working=False)["a"] for _ in range(2))
    tell(writer, 1000, HOUR)
    assert outlines.read(reader.store.database, "a")
    assert status_of(reader, reader.store.database).owner_turns == 1000

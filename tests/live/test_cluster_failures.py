"""Four replicas. They are killed in a look, a model's job and a send; then the database crashes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.live.cluster_replicas import Cluster, pushing
from tests.live.postgres_server import Postgres, query
from tests.support.processes import wait_for
from tests.support.stale import AgentFiles
from tests.support.world import remark
from triggers.domain.settings import HOUR
from watcher.models.local import LocalFactModel
from watcher.models.model_files import ModelFiles

pytestmark = pytest.mark.live

_BLOCKED = "SELECT application_name FROM pg_stat_activity WHERE %s = ANY(pg_blocking_pids(pid))"
# A job that nobody takes. Those with the same lock wait behind it.
_GATE = "INSERT INTO procrastinate_jobs (queue_name, task_name, lock) VALUES ('gate', '', %s)"


class Trap:
    """Hangs the first two sends of one replica. One reaches the transcript, and one does not."""

    def __init__(self, cluster):
        self.victim, self.caught, self.release = None, [], threading.Event()
        self._cluster, self._lock = cluster, threading.Lock()

    def __call__(self, replica, nudge):
        with self._lock:
            self.victim = self.victim or replica
            place = len(self.caught) if replica == self.victim else 2
            if place < 2:
                self.caught.append(nudge)
        if place != 1:
            self._cluster.arrive(nudge)
        if place < 2:
            self.release.wait()


def kill_the_one_held(cluster, holder):
    [(victim,)] = wait_for(
        lambda: query(cluster.url, _BLOCKED, holder.info.backend_pid), "a step to be held"
    )
    cluster.kill(victim)
    return victim


def kill_one_mid_examination(cluster, agent):
    """A row lock holds a job between the model's answer and storing it."""
    query(cluster.url, _GATE, f"beliefwatch.facts {agent}")
    cluster.make_stale(agent)
    with psycopg.connect(cluster.url) as holder:
        holder.execute("SELECT 1 FROM agent WHERE id = %s FOR UPDATE", [agent])
        query(cluster.url, "DELETE FROM procrastinate_jobs WHERE queue_name = 'gate'")
        kill_the_one_held(cluster, holder)
    assert (f"beliefwatch.facts {agent}", "doing") in cluster.jobs()


def kill_one_mid_sweep(cluster):
    """A row lock holds a look between reading the log and storing what it read."""
    with psycopg.connect(cluster.url) as holder:
        holder.execute("SELECT 1 FROM agent WHERE id = 'local0' FOR UPDATE")
        for agent in cluster.files.values():
            for number in range(12):
                agent.log("user", remark(number), ago=HOUR - number)
        victim = kill_the_one_held(cluster, holder)
    assert ("beliefwatch.look local0", "doing") in cluster.jobs()
    return victim


def kill_one_mid_delivery(cluster, agents):
    """Returns the nudge that arrived, and the one that did not."""
    cluster.on_send = trap = Trap(cluster)
    for agent in agents:
        cluster.make_stale(agent)
    wait_for(lambda: len(trap.caught) == 2, "two sends of one replica")
    cluster.kill(trap.victim)
    trap.release.set()
    for nudge in trap.caught:
        assert (f"beliefwatch.send {nudge['id']}", "doing") in cluster.jobs()
    return trap.caught


def test_every_stale_agent_is_nudged_once_and_drills_tell_the_truth(tmp_path, real_model):
    files = {f"local{n}": AgentFiles(tmp_path, f"local{n}", turns=0) for n in range(10)}
    first, *hosted, last = (agent["id"] for agent in pushing(31))
    agents = [*pushing(31), *(agent.block() for agent in files.values())]
    rules = {"nudge": {"confirm_within": "10s"}, "idle": {"max_turns": 12}}
    with (
        Postgres() as postgres,
        Cluster(tmp_path, postgres.new_database(), agents, **rules) as cluster,
        ThreadPoolExecutor(3) as threads,
    ):
        cluster.files = files
        cluster.start("a", "b", "c", "d")
        assert len({daemon.token for daemon in cluster.replicas.values()}) == 1
        assert list(threads.map(cluster.drill, "abc")) == [True] * 3
        wait_for(lambda: not cluster.jobs(), "the first looks")

        kill_one_mid_examination(cluster, first)
        dead = kill_one_mid_sweep(cluster)
        _, lost = kill_one_mid_delivery(cluster, hosted)
        [survivor] = cluster.alive

        # The database goes while the survivor sends, so neither the answer nor the turn is stored.
        crashed = threading.Event()

        def crash_first(replica, nudge):
            if nudge["agent"] == last and not crashed.is_set():
                postgres.stop()
                crashed.set()
            cluster.arrive(nudge)

        cluster.on_send = crash_first
        pushed = threads.submit(cluster.make_stale, last)
        wait_for(crashed.is_set, "the last agent's send")
        assert not cluster.drill(survivor)
        postgres.start()
        pushed.result()

        dead_drill = threads.submit(cluster.drill, dead)
        cluster.wait_for_nudges(120)
        assert (cluster.drill(survivor), dead_drill.result()) == (True, False)

        daemon = cluster.replicas[survivor]
        wait_for(lambda: set(daemon.outcomes()) == {"reviewed"}, "every nudge to be closed")
        wait_for(lambda: not cluster.jobs(), "the queue to be empty")
        recorded = {nudge["agent"]: [nudge["id"]] for nudge in daemon.nudges()}
        assert (cluster.transcripts, len(daemon.nudges())) == (recorded, len(agents))
        assert cluster.transcripts[lost["agent"]] == [lost["id"]]
        statuses = daemon.http.get("/api/v1/agents").json()["agents"]
        assert [status["owner_turns"] for status in statuses] == [12] * len(agents)
        found = LocalFactModel(ModelFiles(real_model, None)).find([remark(n) for n in range(12)])
        said = [statement for turn in found for statement in turn.statements]
        stored = [cluster.subject(agent["id"])["facts"] for agent in agents]
        assert said
        assert [[fact["text"] for fact in status["facts"]] for status in statuses] == [said] * 41
        assert [facts["turns_examined"] for facts in stored] == [12] * len(agents)
        assert "stalled job" in daemon.output()
        assert "Traceback" not in cluster.logs()
        assert "deadlock" not in postgres.log.read_text()

"""The queue that replicas share, on a real PostgreSQL."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from procrastinate.schema import SchemaManager

from tests.live.cluster_replicas import Cluster, pushing
from tests.live.postgres_server import query
from tests.support.processes import wait_for
from watcher.cluster import jobs
from watcher.cluster.model_jobs import SharedModelJobs
from watcher.cluster.workers import QueuedWorkers
from watcher.config import config_from
from watcher.config.model import DaemonSettings
from watcher.engine.fleet import Fleet
from watcher.engine.sweep import Sweeper
from watcher.models.attempts import Attempts
from watcher.store.database import Database
from watcher.store.sql import SqlStore

pytestmark = pytest.mark.live

_FUNCTIONS = "SELECT proname FROM pg_proc WHERE starts_with(proname, 'procrastinate') ORDER BY 1"


@pytest.fixture
def database(url):
    with closing(Database.open(DaemonSettings(database=url))) as opened:
        jobs.install(opened)
        yield opened


@pytest.fixture
def replica(tmp_path, url, database):
    """Makes the fleet and the workers of a replica in this process, and records its looks."""
    started = []

    def start(agents, hidden=0):
        blocks = list(config_from({"agents": agents}, "test", tmp_path).agents.values())
        fleet = Fleet(SqlStore(database))
        fleet.configure(blocks[hidden:], blocks[:hidden])
        fleet.looked = []
        fleet.listeners.append(lambda stepped: fleet.looked.append(stepped.agent))
        queue = jobs.Queue(database)
        models = SharedModelJobs(fleet, queue, Attempts(fleet, database), {})
        fleet.workers = QueuedWorkers(fleet, queue, models, url)
        started.append(fleet.workers)
        return fleet

    yield start
    for workers in started:
        workers.stop()


def drained(url):
    wait_for(lambda: not query(url, "SELECT 1 FROM procrastinate_jobs"), "the queue to be empty")


def test_replicas_that_start_together_make_the_tables_once(url):
    def start(_):
        with closing(Database.open(DaemonSettings(database=url))) as database:
            jobs.install(database)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(start, range(4)))
    assert query(url, "SELECT count(*) FROM procrastinate_jobs") == [(0,)]


def test_the_tables_of_an_older_procrastinate_are_upgraded(postgres, url, database):
    old = postgres.new_database()
    for migration in sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql")):
        if migration.stem < "03.02":
            query(old, migration.read_text())
            query(old, f"COMMENT ON TABLE procrastinate_jobs IS '{migration.stem}'")
    assert query(old, _FUNCTIONS) != query(url, _FUNCTIONS)
    with closing(Database.open(DaemonSettings(database=old))) as opened:
        jobs.install(opened)
    assert query(old, _FUNCTIONS) == query(url, _FUNCTIONS)


def test_the_same_looks_asked_for_by_many_replicas_wait_once(database):
    agents = [f"agent{number}" for number in range(1200)]

    def ask(order):
        queue = jobs.Queue(database)
        queue.add(queue.look(agent, private=False) for agent in order)

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(ask, (agents, agents[::-1], agents[600:] + agents[:600])))
    assert jobs.Queue(database).count(jobs.LOOK, "todo") == len(agents)


@pytest.mark.parametrize(("burst", "most_read"), [(400, 2000), (2000, 50)])
def test_taking_a_job_after_a_burst_does_not_compare_all_pairs(url, database, burst, most_read):
    queue = jobs.Queue(database)
    queue.add([queue.look("mira", private=False)])
    query(url, "VACUUM ANALYZE")
    queue.add(queue.look(f"agent{number}", private=False) for number in range(burst))
    with psycopg.connect(url) as connection:
        connection.execute("SELECT procrastinate_fetch_job_v2(%s, NULL)", [[jobs.LOOK]])
        [(read,)] = connection.execute(
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables"
            " WHERE relname = 'procrastinate_jobs'"
        )
    assert 0 < read < most_read


def test_only_old_jobs_in_a_replicas_own_queue_are_dropped(url, database):
    queue = jobs.Queue(database)
    queue.add([queue.look("old canary", private=True), queue.look("mira", private=False)])
    query(url, "UPDATE procrastinate_events SET at = at - interval '2 hours'")
    queue.add([queue.look("canary", private=True)])
    queue.drop_orphans()
    left = query(url, "SELECT args->>'agent' FROM procrastinate_jobs ORDER BY 1")
    assert left == [("canary",), ("mira",)]


def test_a_look_that_another_replica_took_is_not_asked_for_again(url, replica):
    asker, taker = replica(pushing(20)), replica(pushing(20))
    asker.workers.stop()
    sweeper = Sweeper(asker)
    assert sweeper.sweep(1, 0) == 20
    drained(url)
    assert (sweeper.sweep(1, 0), asker.looked, len(taker.looked)) == (0, [], 20)


def test_a_hidden_agent_waits_for_its_own_replica(url, replica):
    owner, other = replica(pushing(2), hidden=1), replica(pushing(2))
    owner.workers.stop()
    owner.workers.look(["hosted0"], 0)
    owner.workers.look(["hosted1"], 0)
    wait_for(lambda: "hosted1" in other.looked, "the look that was asked for later")
    assert query(url, "SELECT status FROM procrastinate_jobs WHERE args->>'agent' = 'hosted0'") == [
        ("todo",)
    ]


def test_a_replica_that_stops_hands_back_a_hung_look(url, replica):
    first, hung = replica(pushing(1)), threading.Event()
    first.look = lambda agent: (first.looked.append(agent), hung.wait(60))
    first.workers.look(["hosted0"], 0)
    wait_for(lambda: first.looked, "the look to hang")
    first.workers.stop()
    second = replica(pushing(1))
    wait_for(lambda: second.looked, "another replica to take it")
    hung.set()


def test_a_job_whose_end_could_not_be_stored_does_not_keep_its_lock(url, replica):
    query(url, "ALTER FUNCTION procrastinate_finish_job_v1 RENAME TO away")
    fleet = replica(pushing(1))
    fleet.workers.look(["hosted0"], 0)
    wait_for(lambda: len(fleet.looked) > 1, "the job to be retried")
    query(url, "ALTER FUNCTION away RENAME TO procrastinate_finish_job_v1")
    drained(url)


def test_hung_sends_delay_nobody_and_are_waited_for_at_the_stop(tmp_path, url):
    hung, release = [], threading.Event()

    def hang(replica, nudge):
        hung.append(nudge["id"])
        release.wait(120)

    with Cluster(tmp_path, url, pushing(41)) as cluster:
        cluster.on_send = hang
        cluster.start("a")
        daemon = cluster.replicas["a"]
        for number in range(41):
            cluster.make_stale(f"hosted{number}")
        wait_for(lambda: len(hung) == 41, "every send to begin")
        assert cluster.drill("a")

        daemon.signal(signal.SIGTERM)
        wait_for(lambda: "Waiting for 41 nudge(s)" in daemon.output(), "the stop to wait")
        release.set()
        assert daemon.popen.wait(60) == 0
    stages = dict(query(url, "SELECT id, convert_from(body, 'UTF8')::json->>'stage' FROM nudge"))
    assert [stages[nudge_id] for nudge_id in hung] == ["sent"] * 41


def test_a_drill_fails_while_jobs_are_queued_but_not_taken(tmp_path, url):
    with Cluster(tmp_path, url, pushing(1)) as cluster:
        cluster.start("a")
        daemon = cluster.replicas["a"]
        query(url, "ALTER FUNCTION procrastinate_fetch_job_v2 RENAME TO away")
        assert not cluster.drill("a")
        assert daemon.http.get("/healthz").status_code == 200  # the sweeps alone show nothing
        cluster.make_stale("hosted0")
        wait_for(lambda: daemon.metric("queue_waiting_jobs", kind="model") == 1, "the queued job")
        assert daemon.output().count("The job queue cannot be used") == 1
        query(url, "ALTER FUNCTION away RENAME TO procrastinate_fetch_job_v2")
        assert cluster.drill("a")
        wait_for(lambda: cluster.transcripts["hosted0"], "the nudge that waited")

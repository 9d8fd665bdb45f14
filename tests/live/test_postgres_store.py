"""The store and the commands that use it, on a real PostgreSQL."""

import json
import secrets
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from tests.live.postgres_server import query
from tests.support.processes import Daemon, free_port, write_config
from tests.support.stale import AgentFiles
from tests.support.world import BELIEFS, START, World
from triggers.domain.delivery import Answer
from triggers.domain.settings import DAY
from triggers.effects import Effects
from watcher.config.model import DaemonSettings
from watcher.errors import StoreError
from watcher.ledger import erasure
from watcher.store.database import Database
from watcher.store.history import History
from watcher.store.retention import prune
from watcher.store.rows import SCHEMA, Commit, ConflictError, SubjectRow
from watcher.store.sql import SqlStore

pytestmark = pytest.mark.live

# PostgreSQL's text holds no NUL, and its indexes no value of over 2.7 kB.
AWKWARD_NAMES = {"nul": "a\0b", "long": secrets.token_hex(4000), "surrogate": "a\ud800b"}


@pytest.fixture
def database(url):
    with closing(Database.open(DaemonSettings(database=url))) as opened:
        yield opened


def at_once(*jobs):
    gate = threading.Barrier(len(jobs))
    with ThreadPoolExecutor(len(jobs)) as threads:
        futures = [threads.submit(lambda job=job: (gate.wait(), job())[1]) for job in jobs]
        return [future.result() for future in futures]


def committer(store, agent, revision, owners):
    """Says whether the commit stood. Any failure but a conflict is raised."""
    subjects = [SubjectRow(owner, b"{}", 0, None, "", None) for owner in owners]
    effects = Effects(turns={(owner, 1): 1 for owner in owners})

    def commit():
        try:
            store.commit(agent, Commit(revision, b"{}", None, None, subjects, effects, START))
        except ConflictError:
            return False
        return True

    return commit


def everything_stored(url):
    rows = [query(url, f'SELECT * FROM "{name}"') for name in SQLModel.metadata.tables]
    files = [zlib.decompress(row[0]) for row in query(url, "SELECT files FROM belief_version")]
    return repr([rows, files]).lower()


def test_the_migrations_build_the_schema_that_the_models_describe(database):
    with database.read() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == SCHEMA
        assert compare_metadata(context, SQLModel.metadata) == []


def test_a_life_with_retention_reads_the_same_as_on_sqlite(tmp_path, database):
    def live(folder, database):
        folder.mkdir()
        world, history = World(folder, SqlStore(database)), History(database)

        def record():
            return (
                [(v.id, v.at, v.kind, history.files(v)[0].text) for v in history.versions("mira")],
                [(nudge.created_at, nudge.outcome) for nudge in history.nudges()],
                [(change.at, change.new) for change in history.transitions("mira")],
                history.turns_by_hour("mira"),
                history.ledger("mira"),
            )

        world.freeze()
        world.answer()
        world.edit(BELIEFS.replace("Porto", "Lisbon"))
        world.endpoint.answers = [Answer.REFUSED] * 99
        world.freeze()
        whole = record()
        prune(database, START + 1000 * DAY)
        return whole, record()

    with closing(Database.open(DaemonSettings(state_dir=tmp_path / "state"))) as sqlite:
        whole, pruned = live(tmp_path / "postgres", database)
        assert (whole, pruned) == live(tmp_path / "sqlite", sqlite)
    assert [len(part) for part in (*whole[:2], *pruned[:4])] == [2, 2, 1, 1, 0, 0]


def test_of_commits_at_one_revision_exactly_one_stands_and_none_deadlocks(database):
    store, owners = SqlStore(database), [f"owner{number}" for number in range(200)]
    for revision in range(5):  # the first has no row to lock yet
        orders = (owners, owners[::-1], owners[100:] + owners[:100])
        assert sum(at_once(*(committer(store, "mira", revision, o) for o in orders))) == 1
    assert History(database).turns_by_hour("mira") == {1: 5 * len(owners)}


def test_forgetting_an_agent_while_it_is_stepped_does_not_deadlock(database):
    store, owners = SqlStore(database), [f"owner{number}" for number in range(200)]
    for _ in range(5):
        assert committer(store, "mira", store.agent("mira").revision, owners)()
        step = committer(store, "mira", store.agent("mira").revision, owners)
        at_once(step, lambda: (time.sleep(0.01), erasure.forget(database, "mira", START)))
        assert History(database).owners("mira") == []


def test_a_replica_that_freezes_in_a_transaction_is_not_waited_for_without_end(database):
    with database.write() as connection:
        for setting in ("idle_in_transaction_session_timeout", "lock_timeout"):
            assert connection.exec_driver_sql(f"SHOW {setting}").scalar() != "0"


def test_the_store_says_that_the_server_is_down_and_recovers(postgres, database):
    store = SqlStore(database)
    assert committer(store, "mira", 0, ["ana"])()
    postgres.stop()
    try:
        with pytest.raises(StoreError, match="PostgreSQL database cannot be read"):
            store.agent("mira")
    finally:
        postgres.start()
    assert store.agent("mira").revision == 1


@pytest.mark.parametrize("name", AWKWARD_NAMES.values(), ids=AWKWARD_NAMES)
def test_no_line_of_a_log_is_too_awkward_to_store(tmp_path, database, name):
    world = World(tmp_path, SqlStore(database))
    world.log("user", f"My name is {name}.", owner=name, session=name, id=name)
    world.chat(2)
    assert sum(History(database).turns_by_hour("mira").values()) == 3


def test_nothing_pushed_is_too_awkward_to_store(tmp_path, url):
    agents = [{"id": "mira", "adapter": "push", "channel": {"type": "pull"}}]
    with Daemon(write_config(tmp_path, agents, database=url)) as daemon:
        answers = {}
        for kind, name in AWKWARD_NAMES.items():
            event = dict.fromkeys(("text", "owner", "session", "id"), name)
            for method, route, body in (
                ("PUT", "beliefs", {"owner": name, "beliefs": f"- Is called {name}"}),
                ("POST", "events", {"ts": time.time(), "role": "user", **event}),
                ("POST", "pull", {"owner": name}),
                ("POST", "nudge", {"owner": name, "dry_run": True}),
            ):
                path, content = f"/api/v1/agents/mira/{route}", json.dumps(body)
                answers[kind, route] = daemon.http.request(method, path, content=content)
        answers["nul", "list"] = daemon.http.get("/api/v1/nudges?agent=a%00b")
        assert {key: a.text for key, a in answers.items() if a.status_code >= 500} == {}
        assert [answers[kind, "events"].json()["accepted"] for kind in AWKWARD_NAMES] == [1, 1, 1]


def test_check_works_before_the_first_start_and_writes_nothing(tmp_path, url, cli):
    write_config(tmp_path, [AgentFiles(tmp_path).block()], database=url)
    assert cli("check").status == 1
    assert query(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []


def test_check_uses_the_history_and_purge_and_forget_erase_it(tmp_path, url, cli):
    mira = AgentFiles(tmp_path)
    write_config(
        tmp_path, [mira.block(channel={"type": "command", "command": "true"})], database=url
    )
    mira.log("user", "I left Porto for Zanzibar.", ago=3600)
    assert cli("nudge", "mira", "--wait", "0").status == 0
    mira.beliefs.touch()  # only the history knows that this is no change
    before = everything_stored(url)
    assert cli("check", "--json").json()["agents"][0]["state"] == "stale"
    assert everything_stored(url) == before
    assert "porto" in before

    assert cli("beliefs", "purge", "mira", "Porto", "--yes").status == 0
    assert ("porto" in everything_stored(url), "tofu" in everything_stored(url)) == (False, True)
    assert cli("forget", "mira", "--yes").status == 0
    assert "tofu" not in everything_stored(url)


@pytest.mark.parametrize(
    "address",
    ["hunter2@127.0.0.1:{port}/x", "hunter2%zz@127.0.0.1:{port}/x", "hunter2@[127.0.0.1:{port}/x"],
)
def test_a_database_that_cannot_be_reached_is_one_line_without_the_password(tmp_path, cli, address):
    database = f"postgresql://watcher:{address.format(port=free_port())}"
    write_config(tmp_path, [AgentFiles(tmp_path).block()], database=database)
    ran = cli("forget", "mira", "--yes")
    assert (ran.status, ran.err.count("\n"), "hunter2" in ran.err) == (2, 1, False)

"""The claims of docs/performance.md that need no clock."""

import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from zlib import crc32

import pytest

from adapters.files import log as files_log
from benchmarks.cost import month, rig
from benchmarks.cost.talk import Talk
from tests.support.processes import scratch_env, wait_for
from triggers.domain.settings import DAY, HOUR
from triggers.evidence import candidates as evidence_pool
from triggers.facts import intake
from watcher.config import load_config
from watcher.engine.fleet import Fleet
from watcher.engine.runner import Runner
from watcher.engine.sweep import Sweeper
from watcher.engine.thread_pool import ThreadPool
from watcher.store.database import Database
from watcher.store.memory import MemoryStore
from watcher.store.sql import SqlStore

WEB_AND_DATABASE = {"alembic", "fastapi", "httpx", "pydantic", "sqlalchemy", "starlette", "uvicorn"}
_recorders = []


@pytest.fixture(scope="module")
def _hook():
    sys.addaudithook(lambda *event: [record(*event) for record in _recorders])


@pytest.fixture
def opened(tmp_path, _hook):
    """The agents' files and folders that anything in this process opens or lists."""
    paths = []

    def record(event, arguments):
        reads = event in ("open", "os.listdir", "os.scandir")
        if reads and str(arguments[0]).startswith(f"{tmp_path}/agent-"):
            paths.append(arguments[0])

    _recorders.append(record)
    yield paths
    _recorders.remove(record)


def configured(folder, agents, lines):
    folders = [rig.write_agent(folder, number, lines) for number in range(agents)]
    return load_config(rig.write_config(folder, folders, interval=30))


def say_more(folder, lines, owners=0):
    now = time.time()
    Talk(9, owners, 1).append(folder / "agent-0" / "events.jsonl", lines, now - HOUR, now)


def test_a_large_fleet_is_scanned_bit_by_bit_and_each_agent_once_an_interval(tmp_path, monkeypatch):
    monkeypatch.setattr("watcher.engine.sweep._SMALL_FLEET", 4)
    config, now, looks = configured(tmp_path, agents=10, lines=0), [time.time()], []
    with closing(Database.open(config.daemon)) as database:
        fleet = Fleet(SqlStore(database), lambda: now[0])
        fleet.configure(config.agents.values())
        fleet.workers.look = lambda agents, patience: looks.append(list(agents))
        sweeper = Sweeper(fleet)
        sweeper.sweep(interval=30, patience=0)
        for _ in range(2):
            now[0] += 10
            sweeper.follow_hints()
        now[0] += 10
        sweeper.sweep(interval=30, patience=0)
        sweeper.sweep(interval=30, patience=0)
    first, *shares, with_no_hints = looks
    assert [len(share) for share in shares] == [3, 3, 4]
    assert first == [agent for share in shares for agent in share] == with_no_hints


def test_an_unchanged_sweep_opens_no_file_and_writes_no_row(tmp_path, opened, monkeypatch):
    verbs, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda sql: verbs.append(sql.split()[0]))
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    config = configured(tmp_path, agents=5, lines=4)
    with closing(Database.open(config.daemon)) as database:
        fleet = Fleet(SqlStore(database))
        fleet.configure(config.agents.values())
        sweeper = Sweeper(fleet)
        assert sweeper.sweep(30, patience=60) == 5
        verbs.clear()
        opened.clear()

        assert sweeper.sweep(30, patience=60) == 0
        assert (opened, verbs) == ([], ["SELECT"])

        say_more(tmp_path, 2)
        opened.clear()
        assert sweeper.sweep(30, patience=60) == 1
        assert opened
        assert "UPDATE" in verbs
        fleet.workers.close()


def test_a_restart_rereads_no_history(tmp_path, monkeypatch):
    config, parsed, parse = configured(tmp_path, agents=1, lines=40), [], files_log.parse_batch

    def counting(batch, parser):
        parsed.extend(batch.lines)
        return parse(batch, parser)

    def start():
        parsed.clear()
        with closing(Database.open(config.daemon)) as database:
            runner = Runner(config.agents["agent-0"], SqlStore(database))
            runner.poll()
            return len(parsed), runner.view().subject.activity.turns

    monkeypatch.setattr(files_log, "parse_batch", counting)
    assert start() == (40, 20)
    assert start() == (0, 20)
    say_more(tmp_path, 2)
    assert start() == (2, 21)


def test_state_levels_off_as_conversations_pile_up(tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "MOST_FACTS", 40)  # so that a week reaches the bound
    days = list(month.play(tmp_path, days=8, conversations=1000, owners=0, timed_sweeps=1))
    assert max(day.state for day in days[4:]) <= 1.15 * max(day.state for day in days[:4])


def test_many_owners_share_one_budget_for_text_and_each_keeps_a_quote(tmp_path, monkeypatch):
    config, analysed = configured(tmp_path, agents=1, lines=0), []
    monkeypatch.setattr("triggers.text.sampling.STEP_BUDGET", 100)
    monkeypatch.setattr(evidence_pool, "weigh", lambda text: analysed.append(text) or 1.0)
    say_more(tmp_path, 2000, owners=10)
    runner = Runner(config.agents["agent-0"], MemoryStore())
    runner.poll()
    subjects = [runner.view(f"user-{number}").subject for number in range(10)]
    assert len(analysed) <= 100
    assert sum(subject.activity.turns for subject in subjects) == 1000
    assert all(subject.evidence.candidates and subject.evidence.sampled for subject in subjects)


@pytest.mark.skipif(not hasattr(time, "pthread_getcpuclockid"), reason="threads have no CPU clocks")
def test_jobs_that_compute_get_few_threads_and_jobs_that_hang_get_one_each():
    pool, threads, over = ThreadPool("test"), set(), threading.Event()

    def compute():
        threads.add(threading.current_thread())
        until = time.thread_time() + 0.06
        while time.thread_time() < until:
            crc32(b"")

    for key in range(12):
        pool.submit(key, compute)
    pool.wait_for(range(12), 60)
    assert len(threads) <= 6
    for key in range(50):
        pool.submit(key, over.wait)
    wait_for(lambda: pool.running == 50, "a thread for each hung job")
    over.set()
    pool.close()


def imported_by(folder, program):
    ran = subprocess.run(
        [
            sys.executable,
            "-c",
            f"import sys\n{program}\nprint(*filter(sys.modules.get, sys.modules))",
        ],
        cwd=folder,
        env=scratch_env(folder),
        capture_output=True,
        text=True,
        check=True,
    )
    return set(ran.stdout.splitlines()[-1].split())


@pytest.mark.parametrize(("word", "status"), [("--help", 0), ("check", 1)])
def test_quick_commands_import_no_web_or_database_library(tmp_path, word, status):
    agent = rig.write_agent(tmp_path, 0, lines=24, age=21 * DAY)
    config = rig.write_config(tmp_path, [agent], 30, url="http://127.0.0.1:9")
    Database.open(load_config(config).daemon).close()  # so that `check` reads a daemon's history
    program = f"from watcher.cli import main\nassert main([{word!r}]) == {status}"
    assert imported_by(tmp_path, program) & WEB_AND_DATABASE == set()


def test_a_first_start_loads_no_migration_tool_and_no_terminal_library(tmp_path):
    program = """
from watcher.cli.run import skip_optional_imports
skip_optional_imports()
import adapters.http, watcher.cli.daemon_process
from watcher.config.model import DaemonSettings
from watcher.store.database import Database
Database.open(DaemonSettings())
"""
    assert imported_by(tmp_path, program) & {"alembic", "pygments", "rich"} == set()

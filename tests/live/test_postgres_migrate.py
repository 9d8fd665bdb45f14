"""`beliefwatch migrate`, from a state that the real runner wrote into a real PostgreSQL."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlmodel import SQLModel

from tests.live.postgres_server import query
from tests.support.processes import write_config
from tests.support.stale import contents
from tests.support.world import BELIEFS, START, World
from triggers.domain.readings import Reading
from triggers.inputs import Snooze
from watcher.cluster.transfer import transfer
from watcher.config.model import DaemonSettings
from watcher.daemon.startup_locks import lock_state_dir
from watcher.errors import UserError
from watcher.store.database import Database
from watcher.store.history import History
from watcher.store.key_value import Notes
from watcher.store.sql import SqlStore

pytestmark = pytest.mark.live

TABLES = sorted(SQLModel.metadata.tables)


@pytest.fixture
def world(tmp_path):
    """Every table has rows, one has several batches, and a nudge is open."""
    (tmp_path / "mira").mkdir()
    state = tmp_path / "state"
    with lock_state_dir(state), closing(Database.open(DaemonSettings(state_dir=state))) as database:
        world = World(tmp_path / "mira", SqlStore(database))
        world.sweep()
        world.edit(BELIEFS.replace("Porto", "Lisbon"))
        world.freeze()
        world.runner.push(lambda: (Reading(b""), [f"key{number}" for number in range(1200)]))
        Notes(database, "act", str).put("Inês \0 restored it", START + 1 / 3, "mira", "é")
    write_config(tmp_path, [])
    return world


def rows_in(url):
    return {table: sorted(query(url, f'SELECT * FROM "{table}"'), key=repr) for table in TABLES}


def is_empty(url):
    return not any(rows_in(url).values())


def test_every_row_arrives_and_the_source_is_untouched(tmp_path, world, url, cli):
    before = contents(tmp_path / "state")
    counts = cli("migrate", "--to", url, "--json").json()["rows"]
    assert contents(tmp_path / "state") == before
    with closing(sqlite3.connect(tmp_path / "state" / "beliefwatch.db")) as source:
        rows = {t: sorted(source.execute(f'SELECT * FROM "{t}"'), key=repr) for t in TABLES}
    assert rows_in(url) == rows
    assert counts == {table: len(rows[table]) for table in TABLES}
    assert all(counts.values())


def test_the_watch_goes_on_where_it_stopped(tmp_path, world, url, cli):
    write_config(tmp_path, [], database=url)
    before = world.status()
    assert "Moved and verified" in cli("migrate").out
    with closing(Database.open(DaemonSettings(database=url))) as database:
        world.store, history = SqlStore(database), History(database)
        world.restart()
        world.sweep()
        assert world.status() == before
        world.answer()
        world.edit(BELIEFS + "- Plays the cello\n")  # adds a row to each table that counts up
        assert [version.id for version in history.versions("mira")] == [1, 2, 3]
        assert [nudge.outcome for nudge in history.nudges()] == ["updated"]
    assert len(world.sent) == 1


def test_what_a_killed_daemon_left_in_the_log_is_moved_too(tmp_path, world, url):
    with closing(Database.open(DaemonSettings(state_dir=tmp_path / "state"))) as database:
        Notes(database, "act", str).put("only in the log", START, "mira", "late")
        killed = shutil.copytree(tmp_path / "state", tmp_path / "killed")
    before = contents(killed)
    assert b"only in the log" not in before[killed / "beliefwatch.db"]
    assert transfer(killed, url, lambda *_: None)["note"] == 2
    assert contents(killed) == before


def test_a_target_that_holds_a_state_is_refused(world, url, cli):
    assert cli("migrate", "--to", url).status == 0
    before, again = rows_in(url), cli("migrate", "--to", url)
    assert (again.status, "already holds a state" in again.err) == (2, True)
    assert rows_in(url) == before


def test_a_running_daemon_is_refused(tmp_path, world, url, cli):
    with lock_state_dir(tmp_path / "state"):
        ran = cli("migrate", "--to", url)
    assert (ran.status, "daemon is already running" in ran.err) == (2, True)


def test_a_row_that_reads_back_differently_undoes_the_whole_move(world, url, cli):
    Database.open(DaemonSettings(database=url)).close()
    query(url, "ALTER TABLE state_change ALTER at TYPE real")
    ran = cli("migrate", "--to", url)
    assert (ran.status, "`state_change` read back differently" in ran.err) == (2, True)
    assert is_empty(url)


def test_a_write_to_the_source_meanwhile_undoes_the_whole_move(tmp_path, world, url):
    def snooze(share):
        if share == 1:
            world.runner.apply(Snooze(2 * START))

    with pytest.raises(UserError, match="written during the move"):
        transfer(tmp_path / "state", url, snooze)
    assert is_empty(url)


def test_a_missing_or_damaged_source_and_a_missing_target_are_named(tmp_path, url, cli):
    write_config(tmp_path, [])
    source = tmp_path / "state" / "beliefwatch.db"
    assert "pass --to" in cli("migrate").err
    assert "postgresql://" in cli("migrate", "--to", "mysql://db").err
    assert f"no SQLite state at {source}" in cli("migrate", "--to", url).err
    source.parent.mkdir()
    source.write_bytes(b"not a database" * 100)
    assert f"{source} cannot be read" in cli("migrate", "--to", url).err

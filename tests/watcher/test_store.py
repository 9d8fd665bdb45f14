import sqlite3
import stat
from itertools import pairwise

import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from tests.support.world import BELIEFS, START, World
from triggers.domain.delivery import Answer, Receipt
from triggers.domain.events import Event, Kind
from triggers.domain.readings import Reading
from triggers.domain.settings import DAY
from triggers.inputs import Snooze
from watcher.config.model import DaemonSettings
from watcher.errors import StoreError
from watcher.ledger import entry_histories
from watcher.store.database import Database
from watcher.store.history import History
from watcher.store.migrations import run_migrations
from watcher.store.retention import prune
from watcher.store.rows import SCHEMA
from watcher.store.sql import SqlStore


@pytest.fixture
def database(tmp_path):
    opened = Database.open(DaemonSettings(state_dir=tmp_path / "state"))
    yield opened
    opened.close()


@pytest.fixture
def world(tmp_path, database):
    return World(tmp_path, SqlStore(database))


def test_the_migrations_build_the_schema_that_the_models_describe():
    with sqlalchemy.create_engine("sqlite://").begin() as connection:
        run_migrations(connection)
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == SCHEMA
        assert compare_metadata(context, SQLModel.metadata) == []


def test_the_state_is_private(database):
    modes = {stat.S_IMODE(path.stat().st_mode) for path in database.path.parent.iterdir()}
    assert (stat.S_IMODE(database.path.parent.stat().st_mode), modes) == (0o700, {0o600})


@pytest.mark.parametrize(("others", "mode"), [([], 0o700), (["notes.txt"], 0o755)])
def test_an_existing_folder_is_closed_only_if_it_holds_nothing_else(tmp_path, others, mode):
    tmp_path.chmod(0o755)
    for name in others:
        (tmp_path / name).touch()
    Database.open(DaemonSettings(state_dir=tmp_path)).close()
    assert stat.S_IMODE(tmp_path.stat().st_mode) == mode


def test_a_state_from_a_newer_version_is_refused(tmp_path, database):
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer beliefwatch"):
        Database.open(DaemonSettings(state_dir=tmp_path / "state"))


def test_a_nudge_leaves_only_after_a_commit_that_waited_for_the_disk(world, database, monkeypatch):
    seen, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(seen.append)
        return connection

    def commits():
        syncs = [
            sql.split()[-1].rstrip(";") for sql in seen if "synchronous" in sql or sql == "COMMIT"
        ]
        seen.clear()
        return [level for level, after in pairwise(syncs) if after == "COMMIT"]

    def send(message):
        assert commits()[-1] == "FULL"
        return Receipt(Answer.ACCEPTED)

    database.close()
    monkeypatch.setattr(sqlite3, "connect", traced)
    world.chat(1)
    assert set(commits()) == {"NORMAL"}
    world.edit(BELIEFS + "- Plays the cello\n")
    assert "FULL" in commits()
    world.runner.apply(Snooze(1.0 + world.runner.clock()))
    assert commits() == ["FULL"]
    world.runner.push(Reading(b"", [Event(world.runner.clock(), Kind.OWNER, "Hello there.")]))
    assert commits()[0] == "FULL"
    monkeypatch.setattr(world.runner.channel, "send", send)
    world.freeze()
    assert world.nudge.stage == "sent"
    assert "FULL" in commits()


def test_history_is_kept(world, database):
    world.freeze()
    world.answer()
    world.edit(BELIEFS + "- Plays the cello\n")
    history = History(database)
    assert sum(history.turns_by_hour("mira").values()) == 12
    assert [version.kind for version in history.versions("mira")] == ["first", "meaningful"]
    assert history.files(history.versions("mira")[0])[0].text == BELIEFS
    assert [nudge.outcome for nudge in history.nudges("mira")] == ["updated"]
    assert list(dict.fromkeys(change.new for change in history.transitions("mira"))) == [
        "fresh",
        "stale",
    ]


def test_the_store_holds_no_copy_of_the_transcript(world, database):
    world.log("tool", "A tool's output, with the word xylophone.")
    world.log("assistant", "The agent's musings on quasars.")
    world.chat(3000)
    database.close()
    stored = database.path.read_bytes()
    assert stored.count(b"I bought a") < 200
    assert b"xylophone" not in stored
    assert b"quasars" not in stored


def test_a_step_that_cannot_be_stored_is_done_again_whole(world, database):
    world.chat(3)
    with database.write() as connection:
        connection.exec_driver_sql("ALTER TABLE turn_hour RENAME TO away")
    with pytest.raises(StoreError) as refused:
        world.chat(4)
    assert "bought" not in str(refused.value)
    with database.write() as connection:
        connection.exec_driver_sql("ALTER TABLE away RENAME TO turn_hour")
    world.sweep()
    assert world.status().owner_turns == sum(History(database).turns_by_hour("mira").values()) == 7


def test_two_processes_that_read_the_same_turns_count_them_once(world):
    world.chat(1)
    ours, real_read = world.runner, world.runtime.read
    world.restart()

    def read_and_be_overtaken(cursor):
        reading = real_read(cursor)
        world.runner.poll()
        return reading

    ours.reader.read = read_and_be_overtaken
    world.log("user", "Only once, please.")
    ours.poll()
    assert world.status().owner_turns == 2


def test_a_look_that_finds_nothing_new_writes_nothing(world, database):
    world.chat(3)
    with sqlite3.connect(database.path) as observer:
        before = observer.execute("PRAGMA data_version").fetchone()
        world.restart()
        world.runner.poll()
        assert observer.execute("PRAGMA data_version").fetchone() == before


def test_retention_keeps_the_current_beliefs_their_time_the_cursor_and_an_open_nudge(
    world, database
):
    world.sweep()
    for city in ("Braga", "Lisbon"):
        world.edit(BELIEFS.replace("Porto", city))
    world.endpoint.answers = [Answer.REFUSED] * 99
    world.freeze()
    before = world.status()
    prune(database, START + 1000 * DAY)
    history = History(database)
    [version] = history.versions("mira")
    assert "Lisbon" in history.files(version)[0].text
    assert (history.turns_by_hour("mira"), history.transitions("mira")) == ({}, [])
    assert [nudge.id for nudge in history.nudges()] == [world.nudge.id]
    kept = {entry.text for entry in entry_histories(history.ledger("mira"))}
    assert kept == {entry.text for entry in history.files(version)[0].entries}
    world.restart()
    world.sweep()
    assert world.status() == before


def test_the_worst_owner_stands_for_the_agent_even_when_only_another_speaks(world):
    world.restart(channel=None)
    world.now += 4 * DAY
    world.chat(12, owner="ana", session="a")
    for owner in ("ben", "cy", "ben"):
        world.chat(1, owner=owner, session=owner)
    summary = world.store.summaries()["mira"]
    assert (summary.owner, summary.state, summary.turns_since_change) == ("ana", "stale", 12)

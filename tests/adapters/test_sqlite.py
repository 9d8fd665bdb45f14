import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from adapters.formats.sqlite import database_stamp, read_only
from adapters.protocols import SourceError


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a #1?%").mkdir()
    return tmp_path / "a #1?%" / "agent.db"


@pytest.fixture
def agent(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE t(x); INSERT INTO t VALUES ('one')"
        )
        yield connection


@pytest.fixture
def unwritable(monkeypatch):
    """Permissions do not bind root, so the refusal is played."""
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)


def rows(path):
    with read_only(path) as database:
        return [x for (x,) in database.execute("SELECT x FROM t")]


def test_sees_commits_that_are_still_in_the_log(path, agent, unwritable):
    assert rows(path) == ["one"]


def test_one_block_is_one_view_and_does_not_stop_the_agent(path, agent):
    with read_only(path) as database:
        assert database.execute("SELECT count(*) FROM t").fetchone() == (1,)
        agent.execute("INSERT INTO t VALUES ('two')")
        assert database.execute("SELECT count(*) FROM t").fetchone() == (1,)
    assert rows(path) == ["one", "two"]


def test_cannot_write(path, agent):
    with pytest.raises(SourceError, match="readonly"), read_only(path) as database:
        database.execute("DELETE FROM t")


def test_the_stamp_follows_commits_and_not_reads(path, agent):
    before = database_stamp(path)
    agent.execute("INSERT INTO t VALUES ('two')")
    assert database_stamp(path) != before
    agent.close()
    closed = database_stamp(path)
    rows(path)
    assert database_stamp(path) == closed


def test_a_closed_database_in_an_unwritable_folder_gains_no_files(path, agent, unwritable):
    agent.close()
    assert rows(path) == ["one"]
    assert os.listdir(path.parent) == ["agent.db"]


def test_a_read_without_locks_is_refused_if_the_agent_wrote_meanwhile(path, agent, unwritable):
    agent.close()
    with (
        pytest.raises(SourceError, match="while it was being read"),
        read_only(path),
        closing(sqlite3.connect(path, isolation_level=None)) as restarted,
    ):
        restarted.execute("INSERT INTO t VALUES (zeroblob(9000))")


def test_a_log_without_its_index_is_read(path, agent, unwritable, tmp_path):
    backup = tmp_path / "backup"
    shutil.copytree(path.parent, backup, ignore=shutil.ignore_patterns("*-shm"))
    assert rows(backup / "agent.db") == ["one"]
    assert sorted(os.listdir(backup)) == ["agent.db", "agent.db-wal"]


def test_errors_name_the_file(path):
    with pytest.raises(SourceError, match=r"agent\.db: No such file"):
        rows(path)
    path.write_text("not a database, but long enough to be looked at" * 9)
    with pytest.raises(SourceError, match=r"agent\.db: .*not a database"):
        rows(path)

"""nanobot's SQLite sessions, and the move to them from JSONL files."""

import json
import os
import shutil
import sqlite3
import time
import zlib
from contextlib import closing
from datetime import datetime

import pytest

from adapters.nanobot import NanobotDestination
from tests.support.runtimes.nanobot import CHAT, CONTEXT, ZONE, Home
from tests.support.samples import SAMPLES, expected
from triggers.domain.delivery import Answer, Message
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause

TABLES = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE storage_meta (key, value);
    CREATE TABLE sessions (key PRIMARY KEY, created_at, updated_at, metadata, visible_updated_at);
    CREATE TABLE messages (session_key, position, record, PRIMARY KEY (session_key, position));
    INSERT INTO storage_meta VALUES ('jsonl_import', 'complete');
"""
TURNS = expected("nanobot")["owner_turns"]


class Upgraded:
    """Imports a home's files as nanobot does, and leaves them where they are."""

    def __init__(self, home):
        self.home, self.path = home, home.sessions / "sessions.sqlite3"
        self.database = sqlite3.connect(self.path, isolation_level=None)
        self.database.executescript(f"PRAGMA synchronous = OFF; {TABLES}")
        self.sql = self.database.execute
        for file in home.sessions.glob("*.jsonl"):
            header, *lines = map(json.loads, file.read_text().splitlines())
            self.add(header["key"], *lines, at=header["updated_at"], **header["metadata"])

    def add(self, key, *records, at=None, **metadata):
        at = at or self.home.now()
        row = key, "2026-12-25T00:00:00", at, json.dumps(metadata), at
        self.sql("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", row)
        for record in records:
            self.sql(
                "INSERT INTO messages SELECT ?1, count(*), ?2 FROM messages WHERE session_key = ?1",
                (key, record if isinstance(record, bytes) else json.dumps(record)),
            )


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.fixture
def store(home):
    store = Upgraded(home)
    with closing(store.database):
        yield store


def turns(reading):
    return [event.text for event in reading.events if event.kind is Kind.OWNER]


@pytest.mark.parametrize("files_left", [True, False])
def test_the_database_gives_the_events_that_the_files_gave(home, files_left):
    before = home.read().events
    Upgraded(home).database.close()
    for file in home.sessions.glob("*.jsonl"):
        file.touch() if files_left else file.unlink()
    home.cursor = None
    reading = home.read()
    assert (reading.events, reading.blind, len(turns(reading))) == (before, (), TURNS)


def test_a_cursor_of_the_first_release_counts_no_imported_turn_again(home, store):
    home.cursor = (SAMPLES / "nanobot/first-release.cursor").read_bytes()
    store.add(CHAT, home.line("after the upgrade"), home.line("x", "narrator"))
    reading = home.read()
    assert ([event.text for event in reading.events], reading.blind) == (["after the upgrade"], ())
    assert home.news() == []


def test_a_chat_that_was_deleted_does_not_come_back_from_its_file(home, store):
    store.sql("DELETE FROM sessions WHERE key = ?", [CHAT])
    store.add("cli:direct", home.line("the only one"))
    assert turns(home.read()) == ["the only one"]


def test_files_are_read_after_a_failed_import_and_after_a_downgrade(home):
    (home.sessions / "sessions.sqlite3").touch()
    assert len(turns(home.read())) == TURNS
    Upgraded(home).database.close()
    os.utime(home.sessions / "sessions.sqlite3", (1, 1))
    home.add(CHAT, home.line("back on the old release"))
    assert turns(home.read()) == ["back on the old release"]


def test_archived_records_subagents_and_unknown_records(home, store):
    home.read()
    packed = zlib.compress(json.dumps(home.line("in an archived chat")).encode())
    store.add(CHAT, packed, {"kind": "usage"}, home.line("hi", session_message={"id": 1}))
    store.add("subagent:1", home.line("Research this."), session_type="subagent")
    reading = home.read()
    assert (turns(reading), reading.skipped, reading.blind) == (["in an archived chat"], 0, ())
    store.add(CHAT, b"{cut")
    assert f"session {CHAT}, message" in home.read().skipped_example


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("ALTER TABLE messages RENAME record TO body", "has no column messages.record"),
        ("DROP TABLE messages", "has no table messages"),
        ("DELETE FROM messages", "has no rows in messages"),
        ("""UPDATE messages SET record = replace(record, '"user"', '"human"')""", "no known role"),
    ],
)
def test_a_database_that_is_not_understood_is_blind_beside_its_files(home, store, change, cause):
    store.sql(change)
    for _ in range(2):
        assert cause in home.read().blind[0]


def test_a_newer_store_of_an_unknown_kind_is_blind(home, store):
    store.database.close()  # which empties its log
    shutil.copyfile(store.path, home.sessions / "sessions-backup.sqlite3")
    assert home.read().blind == ()
    (newer := home.sessions / "sessions.duckdb").write_text("?")
    os.utime(newer, (time.time() + 60,) * 2)
    assert "sessions.duckdb: shows that nanobot is in use" in home.read().blind[0]


@pytest.mark.parametrize("sign", ["sessions/{id}/chats.pb", "workspace/memory/history.jsonl"])
def test_no_chat_is_blind_only_with_a_sign_of_life(home, sign):
    for file in (*home.sessions.glob("*.jsonl"), home.workspace / "memory/history.jsonl"):
        file.unlink(missing_ok=True)
    assert home.read().blind == ()
    (path := home.config.parent / sign.format(id=home.sessions.name)).write_text("?")
    assert home.read().blind[0].startswith(f"{path}: shows that nanobot is in use")


def test_a_commit_changes_the_stamp_and_a_running_turn_holds(home, store):
    reader = home.source().open(CONTEXT)
    reader.read(None)
    stamp, now = reader.stamp(), datetime.now(ZONE).replace(tzinfo=None).isoformat()
    store.add(CHAT, home.line("hm"), at=now, pending_user_turn=True)
    assert reader.stamp() != stamp
    assert [(hold.cause, hold.session) for hold in home.read().holds] == [(HoldCause.BUSY, CHAT)]
    channel = NanobotDestination().open(home.source(), CONTEXT)
    receipt = channel.send(Message("n1", "nanobot", "", CHAT, "idle", "[beliefwatch n1] Hello"))
    assert (receipt.answer, receipt.hold.cause) == (Answer.HELD, HoldCause.BUSY)

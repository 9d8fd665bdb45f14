"""The `sqlite` adapter, and the queries that `init` drafts for it."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC

import pytest
import yaml

from adapters.protocols import Context, SourceError
from adapters.sqlite import SqliteSource, queries, turns
from triggers.domain.beliefs import SHARED
from triggers.domain.events import Kind

AT = 1_775_000_000
TURNS = "SELECT rowid AS id, * FROM messages"


class Agent:
    """Each read is by a new reader, as after a restart."""

    def __init__(self, folder, columns="ts, role, text"):
        self.path, self.cursor = folder / "chat.db", None
        self.turns, self.beliefs = TURNS, "SELECT text FROM facts"
        self.run(f"CREATE TABLE messages ({columns}); CREATE TABLE facts AS SELECT 'Tea' AS text")

    def run(self, script):
        with closing(sqlite3.connect(self.path)) as db:
            db.executescript(f"PRAGMA synchronous = OFF; {script}")

    def say(self, numbers, dated=True):
        rows = ", ".join(f"({AT + n if dated else 'NULL'}, 'user', '{n}')" for n in numbers)
        self.run(f"INSERT INTO messages VALUES {rows}")

    def read(self):
        self.events = []
        source = SqliteSource(
            database=self.path, turns_query=self.turns, beliefs_query=self.beliefs
        )
        while True:
            self.reading = source.open(Context("mira", UTC, clock=lambda: 2e9)).read(self.cursor)
            self.cursor = self.reading.cursor
            self.events += self.reading.events
            if not self.reading.more:
                return [int(event.text) for event in self.events if event.kind is Kind.OWNER]


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path)


def test_a_long_table_comes_in_batches_and_then_only_its_end_is_read(agent, monkeypatch):
    monkeypatch.setattr(turns, "BATCH_ROWS", 100)
    agent.turns = "SELECT rowid AS id, ts, role, json(text) AS text FROM messages"
    agent.say(range(501))
    assert (agent.read(), len(agent.cursor) < 400) == (list(range(501)), True)
    # Selecting any of these older rows would now fail.
    agent.run("UPDATE messages SET text = 'not JSON' WHERE rowid BETWEEN 2 AND 400")
    agent.say([501])
    assert agent.read() == [501]


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("deleted", ["true", "rowid > 98", "rowid < 90"])
def test_deleted_rows_and_reused_ids_lose_and_repeat_nothing(agent, deleted, dated):
    agent.say(range(100), dated)
    agent.read()
    agent.run(f"DELETE FROM messages WHERE {deleted}")
    agent.say([100, 101], dated)
    assert (agent.read(), agent.read()) == ([100, 101], [])


@pytest.mark.parametrize("change", ["rowid > 40", "rowid < 40; VACUUM"])
def test_rows_that_remain_after_a_large_deletion_are_old(agent, change):
    agent.say(range(100))
    agent.read()
    agent.run(f"DELETE FROM messages WHERE {change}")
    agent.say([100])
    assert agent.read() == [100]


def test_a_reply_that_is_filled_in_later_is_read_once(tmp_path):
    agent = Agent(tmp_path, "ts, prompt, response")
    agent.run(f"INSERT INTO messages VALUES ({AT}, '1', NULL)")
    assert agent.read() == [1]
    for reply, kinds in (("Not", [Kind.REPLY]), ("Noted.", [])):
        agent.run(f"UPDATE messages SET response = '{reply}'")
        assert (agent.read(), [event.kind for event in agent.events]) == ([], kinds)


def test_rows_with_no_time_are_dated_when_seen(agent):
    agent.say([1, 1], dated=False)
    assert (agent.read(), [event.at for event in agent.events]) == ([1, 1], [2e9, 2e9])
    assert (agent.read(), [each.kind for each in agent.reading.cautions]) == ([], ["undated_turns"])


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT * FROM messages", "no column `id` .*only ts, role, text"),
        ("SELECT rowid AS id, ts, text FROM messages", "no column `role`"),
        ("SELECT rowid AS id, ts, role FROM messages", "no column `text`"),
        ("SELECT 'a' AS id, * FROM messages", "column `id` must be a whole number"),
        ("SELECT 1 AS id, * FROM messages", "column `id` must be a whole number that grows"),
        ("SELECT rowid AS id, body FROM messages", "no such column: body"),
        ("DELETE FROM messages", "must be one SELECT"),
        (f"{TURNS}; DROP TABLE messages", "must be one SELECT"),
    ],
)
def test_a_wrong_query_is_named_with_its_column_and_writes_nothing(agent, query, cause):
    agent.say([1, 2])
    before, agent.turns = agent.path.read_bytes(), query
    with pytest.raises(SourceError, match=f"chat.db: turns_query: .*{cause}"):
        agent.read()
    assert agent.path.read_bytes() == before


def test_an_endless_query_is_stopped(agent, monkeypatch):
    monkeypatch.setattr(queries, "MAX_SECONDS", 0)
    agent.beliefs = "WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT max(1) FROM n"
    agent.read()
    assert "beliefs_query: took longer than the limit" in agent.reading.blind[0]


def test_rows_that_are_not_understood_are_blind_until_the_query_is_mended(agent):
    agent.run(f"INSERT INTO messages VALUES ({AT}, 'ann', '1')")
    for skipped in (1, 0):
        assert (agent.read(), agent.reading.skipped) == ([], skipped)
        assert "turns_query: row 1, column `role`: unknown role 'ann'" in agent.reading.blind[0]
    agent.turns = "SELECT rowid AS id, ts, 'user' AS role, text FROM messages; "
    assert (agent.read(), agent.reading.blind) == ([1], ())
    agent.turns = "SELECT rowid AS id, ts, 'human' AS role, text FROM messages -- the same"
    assert agent.read() == []


def test_beliefs_have_their_key_owner_and_time(agent):
    agent.read()
    assert [entry.text for entry in agent.reading.beliefs[SHARED][0].entries] == ["Tea"]
    agent.beliefs = f"SELECT 'city' key, 'Hull' value, 7 user_id, {AT} updated_at"
    agent.read()
    [file] = agent.reading.beliefs["7"]
    assert ([entry.text for entry in file.entries], file.modified_at) == (["city: Hull"], AT)
    for query, cause in (
        ("SELECT 1 a, 2 b", "gives no column `text`"),
        ("SELECT 'Tea' text, 'soon' updated_at", "row 1, column `updated_at`: the time"),
    ):
        agent.beliefs = query
        agent.read()
        assert (agent.reading.beliefs, f"beliefs_query: {cause}" in agent.reading.blind[0]) == (
            None,
            True,
        )


LANGCHAIN = json.dumps({"type": "human", "data": {"content": "I moved to Hull."}})
MEMORIES = "CREATE TABLE memories AS SELECT 'Lives in York' memory, '2026-11-20' updated_at;"


@pytest.mark.parametrize(
    "schema",
    [
        "CREATE TABLE messages AS SELECT 'a-1' id, 'user' role, 'I moved to Hull.' content",
        "CREATE TABLE `order` AS SELECT 'user' `from`, 'I moved to Hull.' body, '2026-12-14' date",
        "CREATE TABLE `chat log` AS SELECT 'I moved to Hull.' question, 'Noted.' answer",
        f"CREATE TABLE message_store AS SELECT 's' session_id, '{LANGCHAIN}' message",
    ],
)
def test_init_shows_the_tables_and_drafts_queries_that_work(cli, tmp_path, schema):
    with closing(sqlite3.connect(tmp_path / "chat.db")) as db:
        db.executescript(MEMORIES + schema)
    ran = cli("init", "--events", "chat.db")
    assert (ran.status, "memories (1 row): memory, updated_at" in ran.out) == (0, True)
    [status] = cli("check", "--json", "--now", "2026-12-20T12:00:00Z").json()["agents"]
    assert (status["owner_turns_since_change"], status["state"]) == (1, "stale")


def test_a_time_that_sqlite_wrote_is_drafted_as_utc(cli, tmp_path):
    Agent(tmp_path, "ts DEFAULT CURRENT_TIMESTAMP, role, text")
    cli("init", "--events", "chat.db")
    [block] = yaml.safe_load((tmp_path / "beliefwatch.yaml").read_text())["agents"]
    assert "datetime(ts) || 'Z' AS ts" in block["turns_query"]


def test_init_says_when_no_table_fits(cli, tmp_path):
    Agent(tmp_path, "a, b")
    assert (
        "No table seems to fit, so rewrite this turns_query"
        in cli("init", "--events", "chat.db").out
    )

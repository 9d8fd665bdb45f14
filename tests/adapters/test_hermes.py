import json
import os
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from adapters.hermes import HermesDestination, HermesSource, reader
from adapters.protocols import Context
from tests.support.processes import free_port
from tests.support.samples import SAMPLES, copy_sample, expected
from triggers.domain.delivery import Answer, Message
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause

CONTEXT = Context("hermes")
CHAT = "20261225_051344_199588cf"
ROUTE = "agent:main:irc:dm:owner"
SUMMARY = "[CONTEXT COMPACTION — REFERENCE ONLY] Instructions.\n## Goal\n--- END OF CONTEXT SUMMARY"


class Home:
    """A copy of the sample, which stores rows as Hermes does, and a reader that follows it."""

    def __init__(self, path):
        self.path = copy_sample("hermes", path)
        self.folder = path / ".hermes"
        self.source = HermesSource(home=self.folder)
        self.database = sqlite3.connect(self.folder / "state.db", isolation_level=None)
        self.database.execute("PRAGMA synchronous = OFF")
        self.sql = self.database.execute
        self.cursor, self.clock = None, 1798180000.25

    def read(self):
        reading = self.source.open(CONTEXT).read(self.cursor)
        self.cursor = reading.cursor
        return reading

    def news(self):
        return [(event.kind, event.text) for event in self.read().events]

    def insert(self, table, **values):
        marks = ", ".join("?" * len(values))
        self.sql(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", [*values.values()])

    def add(self, content, role="user", session=CHAT, at=None, after=10, **extra):
        self.clock += 0 if at else after
        at = at or self.clock
        self.insert(
            "messages", session_id=session, role=role, content=content, timestamp=at, **extra
        )
        return at

    def call(self, tool, arguments, result, call_id="c1", **placing):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        calls = json.dumps([{"id": call_id, "function": function}])
        self.add("", "assistant", tool_calls=calls, **placing)
        return self.add(json.dumps(result), "tool", tool_call_id=call_id, tool_name=tool, **placing)

    def begin(self, session, source, **columns):
        self.insert("sessions", id=session, source=source, started_at=self.clock, **columns)

    def append(self, name, text):
        with (self.folder / name).open("a") as file:
            file.write(text)


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path)
    with closing(home.database):
        yield home


@pytest.fixture
def followed(home):
    home.read()
    return home


@pytest.mark.parametrize("batch", [2000, 3, 1])
def test_the_sample_reads_as_expected(home, monkeypatch, batch):
    monkeypatch.setattr(reader, "BATCH", batch)
    events = [*(reading := home.read()).events]
    while reading.more:
        events += (reading := home.read()).events
    kinds = Counter(event.kind for event in events)
    turns = [event for event in events if event.kind is Kind.OWNER]
    changed_at = max(file.modified_at for file in reading.beliefs[""])
    counted = {
        "owner_turns": len(turns),
        "owner_turns_since_last_belief_change": sum(turn.at > changed_at for turn in turns),
        "watcher_turns": kinds[Kind.NUDGE],
        "automation_turns": kinds[Kind.AUTOMATION],
        "assistant_turns": kinds[Kind.REPLY],
        "tool_calls": kinds[Kind.TOOL_CALL],
        "compactions": kinds[Kind.COMPACTION],
        "last_owner_turn_at": f"{datetime.fromtimestamp(turns[-1].at, UTC):%Y-%m-%dT%H:%M:%SZ}",
    }
    assert counted == {key: expected("hermes")[key] for key in counted}
    assert {(event.session, event.owner) for event in events} == {(CHAT, "")}
    assert {event.model for event in events if event.kind is Kind.REPLY} == {"mock-model"}
    assert sum(event.writes_beliefs for event in events) == 8
    assert next(e.text for e in events if e.kind is Kind.COMPACTION).startswith("## Historical")
    assert (reading.blind, reading.skipped, reading.holds, home.news()) == ((), 0, (), [])


def test_equal_words_count_each_time_and_so_do_turns_in_one_second(followed):
    for text, at in [("ok", None), ("ok", None), ("one", 1798190000.0), ("two", 1798190000.0)]:
        followed.add(text, at=at)
    assert [text for _, text in followed.news()] == ["ok", "ok", "one", "two"]


def test_an_automatic_compaction_restamps_its_copies(followed):
    asked_at = followed.add("four")
    followed.call("read_file", {"path": "a"}, {"content": "long"})
    followed.add("Noted.", "assistant")
    followed.read()
    followed.add(SUMMARY, "assistant")
    followed.add("four", at=asked_at)
    followed.call("read_file", {}, "[pruned]", after=1e-6)
    followed.add("Noted.", "assistant", after=1e-6)
    followed.add("What is on my shopping list?", after=1e-6)  # new, though said once before
    followed.add("Noted.", "assistant")
    assert followed.news() == [
        (Kind.COMPACTION, "## Goal"),
        (Kind.OWNER, "What is on my shopping list?"),
        (Kind.REPLY, "Noted."),
    ]


def test_a_turn_that_overflows_the_context_is_stored_again_and_counts_once(followed):
    replied_at = followed.add("Noted.", "assistant")
    followed.add("too much")
    followed.read()
    merged = f"[PRIOR CONTEXT]\nNoted.\n[END — COMPACTION SUMMARY BELOW]\n\n{SUMMARY}"
    followed.add(merged, "assistant", at=replied_at)
    followed.add("too much")
    assert followed.news() == [(Kind.COMPACTION, "## Goal")]


def test_retry_rewrites_the_session_under_new_ids(followed):
    columns = "session_id, role, content, tool_calls, tool_call_id, tool_name, timestamp"
    followed.sql(f"INSERT INTO messages ({columns}) SELECT {columns} FROM messages WHERE active")
    followed.sql("DELETE FROM messages WHERE id <= 44")
    followed.add("again")
    assert followed.news() == [(Kind.OWNER, "again")]


def test_a_branch_does_not_count_its_copies(followed):
    followed.begin("branch", "irc", parent_session_id=CHAT)
    followed.add("What is on my shopping list?", session="branch", after=0.004)
    followed.add("Rooibos from now on.", "assistant", "branch", after=0.004)
    followed.add("What is on my shopping list?", session="branch")
    assert [(e.kind, e.owner) for e in followed.read().events] == [(Kind.OWNER, "")]


def test_a_restored_database_is_followed_without_repeats(followed):
    followed.sql("DELETE FROM messages WHERE id > 20")
    followed.sql("UPDATE sqlite_sequence SET seq = 20")
    followed.add("after the restore")
    assert followed.news() == [(Kind.OWNER, "after the restore")]


@pytest.mark.parametrize(
    ("stored", "kind", "text"),
    [
        ("[System note: The turn was interrupted.]\n\nI moved", Kind.OWNER, "I moved"),
        ('[Tue 2026-04-28 13:40:53 CEST] [Replying to: "theirs"]\n\nmine', Kind.OWNER, "mine"),
        ("[ann] hers\n\n[New message]\nmine", Kind.OWNER, "mine"),
        ("[The user sent a text document: 'a']\n\nits content", Kind.OWNER, ""),
        ('\0json:[{"type": "text", "text": "look"}, {"type": "image_url"}]', Kind.OWNER, "look"),
        ("[System note: x]\n\n[beliefwatch n1] Hi", Kind.NUDGE, "[beliefwatch n1] Hi"),
        ("[IMPORTANT: Background process done]", Kind.AUTOMATION, None),
        ("[System note: only this]", Kind.AUTOMATION, None),
        (SUMMARY, Kind.COMPACTION, "## Goal"),
    ],
)
def test_the_runtime_s_own_words_are_not_the_owner_s(followed, stored, kind, text):
    followed.add(stored)
    assert followed.news() == [(kind, stored if text is None else text)]


def test_of_cron_jobs_only_the_writes_are_news(followed):
    followed.begin("cron_1", "cron")
    followed.add("Write the digest", session="cron_1")
    followed.call("memory", {"action": "add"}, {"success": False}, session="cron_1")
    followed.call("patch", {"path": "/h/.hermes/memories/USER.md"}, {"error": "no match"}, "c2")
    assert [(e.kind, e.writes_beliefs, e.failed) for e in followed.read().events] == [
        (Kind.TOOL_CALL, True, False),
        (Kind.TOOL_RESULT, True, True),
    ] * 2


def test_resets_and_model_errors_leave_no_message_and_are_still_seen(followed):
    asked_at = followed.add("hello?")
    (followed.folder / "sessions").mkdir()
    for number, reason in enumerate(["preflight", "max_retries_exhausted"]):
        dump = followed.folder / f"sessions/request_dump_{CHAT}_20261225_060000_00000{number}.json"
        dump.write_text(json.dumps({"reason": reason}))
        os.utime(dump, (asked_at + 1, asked_at + 1))
    followed.sql("UPDATE sessions SET ended_at = ?, end_reason = 'session_reset'", [asked_at + 2])
    assert [(e.kind, e.failed) for e in followed.read().events] == [
        (Kind.OWNER, False),
        (Kind.REPLY, True),
        (Kind.RESET, False),
    ]
    assert followed.news() == []


def test_a_reply_names_the_model_of_its_time(home):
    at = home.add("Hi", "assistant")
    home.sql("UPDATE sessions SET model = 'new'")
    home.insert("session_model_usage", session_id=CHAT, model="new", first_seen=at, last_seen=at)
    models = [event.model for event in home.read().events if event.kind is Kind.REPLY]
    assert models[-2:] == ["mock-model", "new"]


def test_a_missing_column_is_blind_and_loses_nothing(followed):
    followed.add("during the upgrade")
    followed.sql("ALTER TABLE messages RENAME content TO body")
    followed.sql("ALTER TABLE sessions RENAME TO chats")
    reading = followed.read()
    assert "has no column messages.content and no table sessions" in reading.blind[0]
    assert (reading.events, bool(reading.beliefs)) == ([], True)
    followed.sql("ALTER TABLE messages RENAME body TO content")
    followed.sql("ALTER TABLE chats RENAME TO sessions")
    assert followed.news() == [(Kind.OWNER, "during the upgrade")]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE schema_version SET version = 99",
        "DROP TABLE schema_version",
        "DROP TABLE session_model_usage",
        "ALTER TABLE messages RENAME observed TO overheard",
    ],
)
def test_any_version_with_the_needed_columns_reads(home, change):
    home.sql(change)
    reading = home.read()
    turns = sum(event.kind is Kind.OWNER for event in reading.events)
    assert (turns, reading.blind) == (expected("hermes")["owner_turns"], ())


def test_display_kind_tells_typed_text_from_the_runtime_s_own(followed):
    followed.sql("ALTER TABLE messages ADD display_kind TEXT")
    steer = "[OUT-OF-BAND USER MESSAGE — from the user]\nUse tabs.\n[/OUT-OF-BAND USER MESSAGE]"
    followed.add("Pick up the task.", display_kind="hidden")
    followed.add("Interrupted.", "assistant", display_kind="hidden")
    followed.add("A kind yet to come.", display_kind="weather")
    followed.add(steer, display_kind="steer")
    reading = followed.read()
    assert [(event.kind, event.text) for event in reading.events] == [
        (Kind.AUTOMATION, "Pick up the task."),
        (Kind.OWNER, "Use tabs."),
    ]
    assert (reading.skipped, reading.blind) == (0, ())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("UPDATE messages SET role = 'human' WHERE role = 'user'", "role 'human' is not known"),
        ("DELETE FROM messages", "has no rows in the table messages"),
        ("DELETE FROM sessions", "not in the table sessions"),
    ],
)
def test_signs_of_life_with_no_turn_that_is_understood_are_blind(home, change, cause):
    home.sql(change)
    for _ in range(2):
        assert cause in home.read().blind[0]


def test_a_format_that_changes_while_it_is_followed_is_blind_until_a_turn_is_read(followed):
    for _ in range(3):
        assert followed.read().blind == ()
        followed.add("Hello", "human")
        followed.add("Hi", "assistant")
    assert "role 'human'" in followed.read().blind[0]
    followed.add("Hello")
    assert followed.read().blind == ()


def test_a_cursor_of_the_first_release_goes_on_where_it_stopped(home):
    home.cursor = (SAMPLES / "hermes/first-release.cursor").read_bytes()
    home.add("x", "narrator")
    assert ((reading := home.read()).events, reading.blind) == ([], ())
    home.add("after the upgrade")
    assert [(e.owner, e.text) for e in home.read().events] == [("", "after the upgrade")]


def test_a_home_that_was_never_used_is_not_blind(home):
    home.sql("DELETE FROM messages")
    home.sql("UPDATE sessions SET message_count = 0")
    assert home.read().blind == ()


def test_bad_rows_are_counted_and_passed_over(followed):
    followed.add("", "assistant", tool_calls="{secret")
    followed.add("x", "narrator")
    followed.add("x", at="yesterday")
    followed.add(b"\xff")
    followed.add("still here")
    reading = followed.read()
    assert ([event.text for event in reading.events], reading.skipped) == (["still here"], 4)
    assert "state.db: message 48" in reading.skipped_example


def test_entries_limits_and_switches(home):
    home.append("config.yaml", "memory: {memory_char_limit: 90, user_profile_enabled: false}\n")
    (home.folder / "memories/MEMORY.md").write_bytes("\ufeffa § b\r\n- c\r\n§ \r\nd".encode())
    memory, user = home.read().beliefs[""]
    assert [(entry.text, entry.line) for entry in memory.entries] == [("a § b\n- c", 1), ("d", 4)]
    assert (memory.capacity, memory.dropped, user.capacity) == (90, "", 1375)
    assert "user_profile_enabled" in user.dropped


def test_a_memory_that_was_never_written_is_empty_and_not_blind(home):
    for file in (home.folder / "memories").iterdir():
        file.unlink()
    reading = home.read()
    assert reading.blind == ()
    assert [(file.template, file.entries) for file in reading.beliefs[""]] == [(True, ())] * 2
    assert reading.beliefs[""][0].modified_at == pytest.approx(1798175624, abs=1)


def test_a_broken_config_is_named_without_its_text(home):
    home.append("config.yaml", "api_key: [secret\n")
    (cause,) = home.read().blind
    assert "config.yaml: line" in cause
    assert "secret" not in cause


def test_the_past_is_replayed_from_the_writes_that_succeeded(home):
    change = {"action": "replace", "old_text": "Subaru", "content": "Rides a bike."}
    home.call("memory", {"action": "add", "content": "too long"}, {"success": False})
    at = home.call("memory", {"operations": [change]}, {"success": True}, "c2")
    file = home.read().beliefs[""][0]
    latest, sampled, first = home.source.open(CONTEXT).past("", file)
    assert (latest.entries[-1].text, latest.modified_at) == ("Rides a bike.", at)
    assert (sampled.entries, sampled.dated_by) == (file.entries, "transcript")
    assert len(first.entries) == 1


def test_holds_and_the_stamp(home):
    watching = home.source.open(CONTEXT)
    before = watching.stamp()
    watching.read(None)
    assert watching.stamp() == before
    status = home.folder / "gateway_state.json"
    status.write_text(json.dumps({"pid": os.getpid(), "active_agents": 1}))
    assert watching.stamp() != before
    assert [hold.cause for hold in home.read().holds] == [HoldCause.BUSY]
    status.write_text(json.dumps({"pid": 2**22 + 1, "active_agents": 1}))  # it crashed
    assert home.read().holds == ()
    home.append("config.yaml", "memory: {write_approval: true}\n")
    (home.folder / "pending/memory").mkdir(parents=True)
    (home.folder / "pending/memory/1.json").touch()
    assert [hold.cause for hold in home.read().holds] == [HoldCause.APPROVAL]


def test_one_person_is_one_subject_and_others_are_kept_apart(followed):
    def owner_of(session, source, **columns):
        followed.begin(session, source, **columns)
        followed.add("hello", session=session)
        return followed.read().events[0].owner

    followed.append(".env", "TELEGRAM_ALLOWED_USERS=7\n")
    assert owner_of("a", "cli") == "local"
    assert owner_of("web", "api_server") == "api_server:web"
    assert owner_of("b", "telegram", user_id="7", chat_type="dm") == "telegram:7"
    followed.append(".env", "IRC_ALLOWED_USERS=owner,guest\n")
    assert owner_of("c", "irc", user_id="guest", chat_type="dm") == "irc:guest"
    assert owner_of("d", "irc", user_id="owner", chat_type="dm") == ""
    room = {"user_id": "owner", "chat_type": "group", "session_key": "agent:main:irc:group:#home"}
    assert owner_of("e", "irc", **room) == "irc:group:#home"


def test_discovery_follows_the_variable_and_finds_profiles(home, tmp_path_factory):
    profile = home.folder / "profiles/work"
    profile.mkdir(parents=True)
    (profile / "state.db").touch()
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    main, work = found = HermesSource.discover(home.path, {})
    assert HermesSource.discover(elsewhere, {}) == []
    assert HermesSource.discover(elsewhere, {"HERMES_HOME": str(home.folder)}) == found
    assert (main.id, main.settings) == ("hermes", {"home": str(home.folder)})
    assert (main.channel, main.channel_steps, work.id) == ({"type": "hermes"}, (), "hermes-work")
    assert "API_SERVER_KEY" in " ".join(work.channel_steps)


class ApiServer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.headers["authorization"] == "Bearer a #key" else 401)
        self.end_headers()
        self.wfile.write(json.dumps({"gateway_busy": self.server.busy}).encode())

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.turns.append((self.headers["x-hermes-session-id"], body["messages"]))
        self.do_GET()

    def log_message(self, *_):
        pass


class TestChannel:
    @pytest.fixture
    def server(self, home):
        with HTTPServer(("127.0.0.1", 0), ApiServer) as server:
            server.busy, server.turns = False, []
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            port = server.server_port
            home.append(".env", f'export API_SERVER_PORT={port} # ours\nAPI_SERVER_KEY="a #key"\n')
            yield server
            server.shutdown()

    def send(self, home, session=CHAT, **settings):
        channel = HermesDestination(**settings).open(home.source, CONTEXT)
        return channel.send(Message("n1", "hermes", "", session, "idle", "[beliefwatch n1] Hi"))

    def test_it_goes_to_the_session_that_the_chat_is_in_now(self, home, server):
        home.begin("after-new", "irc", session_key=ROUTE)
        home.sql("""UPDATE gateway_routing SET entry_json = '{"session_id": "after-new"}'""")
        assert self.send(home).answer is Answer.ACCEPTED
        assert server.turns == [("after-new", [{"role": "user", "content": "[beliefwatch n1] Hi"}])]

    def test_it_holds_and_sends_nothing(self, home, server):
        home.begin("terminal", "cli")
        home.add("still thinking", session="terminal", at=time.time())
        assert self.send(home, "terminal").hold.cause is HoldCause.BUSY
        assert self.send(home, "deleted").hold.cause is HoldCause.NO_CONVERSATION
        server.busy = True
        assert self.send(home).hold.cause is HoldCause.BUSY
        assert server.turns == []

    def test_a_turn_that_was_stored_is_not_sent_again(self, home, server):
        home.add("[beliefwatch n1] Hi")
        assert (self.send(home).answer, server.turns) == (Answer.ACCEPTED, [])

    def test_obstacles_are_found_without_a_turn(self, home, server):
        def obstacle(session=CHAT, **settings):
            return HermesDestination(**settings).open(home.source, CONTEXT).obstacle(session)

        assert obstacle() is None
        assert "no longer" in obstacle("deleted")
        assert "refused the API_SERVER_KEY" in obstacle(token="wrong")
        assert "is the gateway running" in obstacle(url=f"http://127.0.0.1:{free_port()}")
        assert self.send(home, token="wrong").answer is Answer.REFUSED
        home.append(".env", "API_SERVER_KEY=\n")
        assert "has no API_SERVER_KEY" in obstacle()
        assert server.turns == []

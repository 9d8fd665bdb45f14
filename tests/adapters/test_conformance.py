"""The contract of docs/adapters.md, held against every adapter that reads."""

import json
import shutil
import sqlite3
import threading
import time
import tomllib
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import pytest

from adapters import registry
from adapters.protocols import SourceError
from tests.support.docs import snippet
from tests.support.runtimes import claude_code, codex, langgraph, letta, openclaw
from tests.support.samples import copy_sample
from tests.support.stale import AgentFiles, contents
from triggers.domain.events import OWNER_TURNS, Kind
from triggers.report.status import describe
from watcher.config import config_from
from watcher.engine.once import look_once
from watcher.store.memory import MemoryStore


class Subject(NamedTuple):
    settings: dict
    say: Callable  # adds one turn as the runtime would, by default in the user's role
    vanish: Callable | None = None  # by default its folder is removed


def of_files(home, request):
    files = AgentFiles(home)
    return Subject(files.block(), lambda text, role="user": files.log(role, text))


def of_sqlite(home, request):
    def run(statement, *values):
        with closing(sqlite3.connect(home / "mira.db")) as db, db:
            db.execute(statement, values)

    run("CREATE TABLE facts AS SELECT 'Lives in Porto' AS text")
    run("CREATE TABLE messages (ts, role, text)")
    settings = {
        "database": home / "mira.db",
        "turns_query": "SELECT rowid AS id, * FROM messages",
        "beliefs_query": "SELECT text FROM facts",
    }
    insert = "INSERT INTO messages VALUES (?, ?, ?)"
    return Subject(settings, lambda text, role="user": run(insert, time.time(), role, text))


def of_openclaw(home, request):
    claw = openclaw.Home(home)
    return Subject(
        {"home": claw.state}, lambda text, role="user": claw.add(openclaw.user(text, role=role))
    )


def of_nanobot(home, request):
    folder = copy_sample("nanobot", home) / ".nanobot"
    [chat] = folder.glob("sessions/*/d2Vi*.jsonl")
    minutes = iter(range(60))

    def say(text, role="user"):
        line = {
            "role": role,
            "content": text,
            "timestamp": f"2026-12-25T01:{next(minutes):02}:00",
        }
        chat.write_text(chat.read_text() + json.dumps(line) + "\n")

    return Subject({"config": folder / "config.json"}, say)


def of_hermes(home, request):
    folder = copy_sample("hermes", home) / ".hermes"

    def say(text, role="user"):
        with closing(sqlite3.connect(folder / "state.db")) as db, db:
            db.execute(
                "INSERT INTO messages (session_id, role, content, timestamp) SELECT session_id,"
                " ?, ?, timestamp + 60 FROM messages ORDER BY id DESC LIMIT 1",
                [role, text],
            )

    return Subject({"home": folder}, say)


def of_langgraph(home, request):
    server = langgraph.Server()
    threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()

    def vanish():
        server.shutdown()
        server.server_close()

    request.addfinalizer(vanish)
    server.put(["facts"], "city", {"city": "Porto"})
    settings = {"url": server.source().url, "namespace": ["facts"], "owner_key": ""}
    return Subject(settings, lambda text, role="human": server.add("t1", role, text), vanish)


def of_letta(home, request):
    root = letta.Root(home)
    return Subject(
        {"home": root.root}, lambda text, role="user": root.add(root.message(role, text))
    )


def of_claude_code(home, request):
    project = claude_code.Project(home)

    def say(text, role="user"):
        project.add(project.record(role, text), project.record("assistant", "Done."))

    return Subject({"home": project.root}, say)


def of_codex(home, request):
    root = codex.Home(home)

    def say(text, role="user"):
        turn = codex.turn(text, str(root.clock))
        root.add(*(turn if role == "user" else [codex.message(role, text)]))

    return Subject({"home": root.root}, say)


def of_notebook(home, request):
    """The docs' example, installed as a third party would install it."""
    site = home.parent / "site"
    (site / "notebook-1.dist-info").mkdir(parents=True)
    (site / "notebook_adapter.py").write_text(snippet("docs/adapters.md", "python"))
    [(group, points)] = tomllib.loads(snippet("docs/adapters.md", "toml"))["project"][
        "entry-points"
    ].items()
    (site / "notebook-1.dist-info/METADATA").write_text("Name: notebook\nVersion: 1\n")
    (site / "notebook-1.dist-info/entry_points.txt").write_text(
        f"[{group}]\nnotebook = {points['notebook']}\n"
    )
    request.getfixturevalue("monkeypatch").syspath_prepend(site)
    registry._entry_points.cache_clear()
    request.addfinalizer(registry._entry_points.cache_clear)

    def run(statement, *values):
        with closing(sqlite3.connect(home / "mira.db")) as db, db:
            db.execute(statement, values)

    run("CREATE TABLE facts AS SELECT 'Lives in Porto' AS text, 1000000000 AS saved_at")
    run("CREATE TABLE messages (id INTEGER PRIMARY KEY, at, role, text)")
    insert = "INSERT INTO messages (at, role, text) VALUES (?, 'user', ?)"
    return Subject({"database": home / "mira.db"}, lambda text: run(insert, time.time(), text))


MAKERS = {name[3:].replace("_", "-"): make for name, make in globals().items() if name[:3] == "of_"}


@pytest.fixture(params=MAKERS)
def adapter(request, tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    subject = MAKERS[request.param](home, request)
    subject.say("My dog Tofu is nine years old.")
    block = json.loads(
        json.dumps({**subject.settings, "id": "main", "adapter": request.param}, default=str)
    )
    return config_from({"agents": [block]}, "the test", home).agents["main"], subject, home


def read(agent, cursor):
    """To the end, each batch with a new reader, as if the daemon were restarted in between."""
    events = []
    while True:
        reading = agent.source.open(agent.context).read(cursor)
        events, cursor = events + reading.events, reading.cursor
        assert reading.blind == ()
        if not reading.more:
            return events, cursor, reading.beliefs


def said(events):
    return [event.text for event in events if event.kind in OWNER_TURNS]


def test_every_adapter_is_here():
    assert set(registry.SOURCES.names()) - {"push"} == MAKERS.keys() - {"notebook"}


def test_each_event_comes_once_and_the_same_cursor_gives_the_same_again(adapter):
    agent, subject, _ = adapter
    events, cursor, beliefs = read(agent, None)
    assert said(events)[-1] == "My dog Tofu is nine years old."
    assert any(file.entries for files in beliefs.values() for file in files)
    assert read(agent, cursor)[0] == []
    for _ in range(2):
        subject.say("Yes.")
    events, later, _ = read(agent, cursor)
    assert (said(events), read(agent, cursor)[0], read(agent, later)[0]) == (
        ["Yes."] * 2,
        events,
        [],
    )


def test_our_nudge_is_found_and_is_no_owner_turn(adapter):
    agent, subject, _ = adapter
    _, cursor, _ = read(agent, None)
    subject.say("[beliefwatch a1b2] Please revisit your beliefs.")
    events, _, _ = read(agent, cursor)
    assert said(events) == []
    assert ["[beliefwatch a1b2]" in event.text for event in events if event.kind is Kind.NUDGE] == [
        True
    ]


@pytest.mark.parametrize("adapter", sorted(MAKERS.keys() - {"notebook"}), indirect=True)
def test_a_message_of_an_unknown_role_is_counted_once_as_skipped(adapter):
    agent, subject, _ = adapter
    _, cursor, _ = read(agent, None)
    subject.say("I moved to Ghent.", "utterer")
    reading = agent.source.open(agent.context).read(cursor)
    assert (said(reading.events), reading.skipped, reading.blind) == ([], 1, ())
    assert reading.skipped_example
    assert "Ghent" not in reading.skipped_example
    subject.say("Hello?")
    reading = agent.source.open(agent.context).read(reading.cursor)
    assert (said(reading.events), reading.skipped) == (["Hello?"], 0)


def test_the_stamp_changes_with_news(adapter):
    agent, subject, _ = adapter
    reader = agent.source.open(agent.context)
    reader.read(None)
    before = reader.stamp()
    subject.say("Some news.")
    assert before is None or reader.stamp() != before


def test_a_look_goes_through_the_step_and_changes_nothing_of_the_agents(adapter):
    def files(home):  # opening a WAL database may leave its two empty companions
        return {
            p: data for p, data in contents(home).items() if not p.name.endswith(("-wal", "-shm"))
        }

    agent, _, home = adapter
    before = files(home)
    [view] = look_once(
        [agent],
        MemoryStore(),
        now=datetime.fromisoformat("2100-01-01T00:00Z").timestamp(),
        last_change=1e9,
    )
    status = describe(view)
    assert (status.state, "Tofu" in status.nudge_preview, files(home)) == ("stale", True, before)


def test_a_source_that_is_gone_is_blind_and_never_calm(adapter):
    agent, subject, home = adapter
    _, cursor, _ = read(agent, None)
    (subject.vanish or (lambda: shutil.rmtree(home)))()
    try:
        causes = agent.source.open(agent.context).read(cursor).blind
    except SourceError as error:
        causes = [str(error)]
    assert any(str(Path(home)) in cause or "127.0.0.1" in cause for cause in causes)

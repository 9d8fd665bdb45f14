import json
import os
import sqlite3
import time
import zlib

import pytest

from adapters.formats.beliefs.cutting import text_without
from adapters.formats.beliefs.documents import parse_entries
from tests.support import samples
from tests.support.processes import write_config
from tests.support.stale import AgentFiles, contents
from tests.support.world import BELIEFS
from triggers.clock import iso
from triggers.domain.beliefs import BeliefFile
from triggers.domain.settings import DAY
from triggers.text.phrases import Phrases

MOVED = BELIEFS.replace("Porto", "Zanzibar")


@pytest.fixture
def mira(tmp_path, cli):
    """Her owner moved an hour ago, she saved it, and a nudge has quoted the turn."""
    agent = AgentFiles(tmp_path, turns=0)
    write_config(tmp_path, [agent.block(channel={"type": "command", "command": "true"})])
    agent.log("user", "I live in Zanzibar now.", ago=3600)
    assert "Zanzibar" in cli("nudge", "mira", "--wait", "0", "--json").json()["text"]
    agent.beliefs.write_text(MOVED)
    os.utime(agent.beliefs, (time.time() - 3590,) * 2)
    return agent


def stored_bytes(tmp_path):
    raw = b"".join(contents(tmp_path / "state").values())
    with sqlite3.connect(tmp_path / "state" / "beliefwatch.db") as connection:
        packed = connection.execute("SELECT files FROM belief_version").fetchall()
    return (raw + b"".join(zlib.decompress(row[0]) for row in packed)).lower()


def test_the_log_traces_an_entry_to_the_turn_that_supports_it(mira, cli):
    log = cli("beliefs", "log", "mira", "--json").json()
    [entry] = [entry for entry in log["entries"] if entry["changed"]]
    assert (entry["text"], entry["earlier"]) == ("Lives in Zanzibar", ["Lives in Porto"])
    assert (entry["provenance"], entry["turn"]["text"]) == (
        "owner statement",
        "I live in Zanzibar now.",
    )
    assert entry["first_seen"] == log["versions"][0]["at"]
    assert "source: owner statement" in cli("beliefs", "log", "mira").out


def test_show_gives_the_beliefs_as_they_stood(mira, cli):
    assert cli("beliefs", "show", "mira", "--json").json()["files"][0]["text"] == MOVED
    assert "Porto" in cli("beliefs", "show", "mira", "--at", iso(time.time() - DAY)).out
    assert cli("beliefs", "show", "mira", "--at", "2001-01-01").status == 2


def test_restore_previews_first_keeps_what_it_replaces_and_leaves_a_record(mira, cli):
    mira.beliefs.write_bytes(b"\xef\xbb\xbf" + MOVED.replace("\n", "\r\n").encode())
    os.utime(mira.beliefs, (time.time() - 3590,) * 2)
    mira.beliefs.chmod(0o640)
    preview = cli("beliefs", "restore", "mira", "--version", "1").out
    assert ("+- Lives in Porto" in preview, b"Zanzibar" in mira.beliefs.read_bytes()) == (
        True,
        True,
    )
    assert (
        "version 2 is what it replaced"
        in cli("beliefs", "restore", "mira", "--version", "1", "--yes").out
    )
    assert mira.beliefs.read_bytes() == b"\xef\xbb\xbf" + BELIEFS.replace("\n", "\r\n").encode()
    assert mira.beliefs.stat().st_mode & 0o777 == 0o640
    cli("beliefs", "restore", "mira", "--version", "2", "--yes")
    assert b"Zanzibar" in mira.beliefs.read_bytes()
    assert [act["action"] for act in cli("beliefs", "log", "mira", "--json").json()["acts"]] == [
        "restore"
    ] * 2


def test_purge_previews_first_then_erases_the_entry_and_every_stored_copy(mira, cli, tmp_path):
    assert "-- Lives in Zanzibar" in cli("beliefs", "purge", "mira", "zanzibar").out
    assert (mira.beliefs.read_text(), b"zanzibar" in stored_bytes(tmp_path)) == (MOVED, True)
    assert cli("beliefs", "purge", "mira", "zanzibar", "--yes").status == 0
    assert mira.beliefs.read_text() == BELIEFS.replace("- Lives in Porto\n", "")
    log = cli("beliefs", "log", "mira", "--json").json()
    assert b"zanzibar" not in stored_bytes(tmp_path)
    assert [act["action"] for act in log["acts"]] == ["purge"]
    assert [version["kind"] for version in log["versions"]] == ["first", "meaningful", "operator"]
    assert "Vegetarian" in {entry["text"] for entry in log["entries"]}


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("b.md", "- Keep\n- The secret,\n  wrapped\n- Also\n", "- Keep\n- Also\n"),
        (
            "b.md",
            "| a | b |\n|---|---|\n| x | secret |\n| y | z |\n",
            "| a | b |\n|---|---|\n| y | z |\n",
        ),
        ("b.yaml", "# Mine\ncity: Porto\npin: secret\n", "# Mine\ncity: Porto\n"),
        (
            "b.json",
            '{"city": "Porto", "notes": ["ok", "a secret"]}',
            '{"city": "Porto", "notes": ["ok"]}',
        ),
        ("b.yaml", "notes: [ok, a secret]\n", None),
        ("b.md", "- Keep\n\n## The secret\n\n<!-- a secret -->\n", "- Keep\n\n\n"),
        ("b.md", "# Owner\n\n- The secret\n", "# Owner\n\n"),
        ("b.md", "## The secret\n- Keep\n- A secret\n", "## The secret\n- Keep\n"),
        ("b.json", '{"a":1.50, "secret": {"b": [2]},"c":"\\u00e9"}', '{"a":1.50, "c":"\\u00e9"}'),
        (
            "b.json",
            '{\n "a": 1, // ok\n "b": "secret",\n "c": 2\n}',
            '{\n "a": 1, // ok\n "c": 2\n}',
        ),
        ("b.json", '["secret", "s\\u0065cret"]', "[]"),
        ("b.jsonl", '{"a": "x"}\n{"a": "secret", "b": 1}\n', '{"a": "x"}\n{"b": 1}\n'),
        ("b.yaml", "a: 1\nsecret:\n  b: 2\n  c:\n  - 3\nd: 4\n", "a: 1\nd: 4\n"),
        ("b.yaml", "a: |\n  one\n\n  secret\nb: 2\n", "b: 2\n"),
        ("b.yaml", "- a: x\n- b: secret\n  c: y\n", "- a: x\n-\n  c: y\n"),
    ],
)
def test_purge_cuts_only_the_matching_entries_or_refuses(name, before, after):
    file = BeliefFile(name, parse_entries(before, name), 0, before)
    assert text_without(file, Phrases("secret").found_in) == after


def test_purge_refuses_to_write_where_that_would_harm_the_runtime(tmp_path, cli):
    home = samples.copy_sample("openclaw", tmp_path / "home")
    write_config(tmp_path, [{"id": "claw", "adapter": "openclaw", "home": home / ".openclaw"}])
    before = contents(home / ".openclaw" / "workspace")
    ran = cli("beliefs", "purge", "claw", "Leeds", "--yes")
    assert (ran.status, "not written" in ran.err) == (2, True)
    assert contents(home / ".openclaw" / "workspace") == before


def test_forget_erases_the_agent_from_the_store_and_touches_none_of_its_files(mira, cli, tmp_path):
    cli("beliefs", "log", "mira")
    before = contents(mira.folder)
    write_config(tmp_path, [])
    assert "Nothing was changed" in cli("forget", "mira").out
    assert b"vegetarian" in stored_bytes(tmp_path)
    assert cli("forget", "mira", "--yes").status == 0
    stored = stored_bytes(tmp_path)
    assert (b"vegetarian" in stored, b"zanzibar" in stored, contents(mira.folder)) == (
        False,
        False,
        before,
    )
    assert json.dumps("forget").encode() in stored
    assert cli("forget", "mira", "--yes").status == 2

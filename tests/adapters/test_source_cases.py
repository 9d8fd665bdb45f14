"""The shared cases of sources that were misread, each through `check` in a home of its own."""

import json
import subprocess

import pytest

from tests.support import needs
from watcher.cli import main


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "HERMES_HOME", "BELIEFWATCH_CONFIG"):
        monkeypatch.delenv(name, raising=False)

    def run(case):
        name, *variant = case.split()
        script = needs.shared(f"cases/sources/{name}/build.sh")
        subprocess.run(["sh", "-e", script, *variant], check=True, capture_output=True)
        main(["check", "--json", "--now", "2026-12-20T12:00:00Z"])
        [agent] = json.loads(capsys.readouterr().out)["agents"]
        return agent, {warning["kind"]: warning["text"] for warning in agent["warnings"]}

    return run


@pytest.mark.parametrize(
    ("case", "turns"),
    [
        ("claude-subfolder", 4),
        ("claude-channel", 4),
        ("claude-caveat", 2),
        ("codex-record-types", 4),
        ("codex-global-agents", 4),
        ("codex-worktree", 4),
        ("nanobot-sqlite", 4),
        ("nanobot-sqlite imported", 4),
        ("hermes-33", 4),
        ("openclaw-24", 4),
        ("graph-counter", 4),
        ("mem0-export", 4),
        ("log-pairs", 4),
        ("log-csv", 4),
    ],
)
def test_it_is_read(check, case, turns):
    agent, warnings = check(case)
    assert (agent["state"], warnings) == ("stale", {})
    assert (agent["owner_turns"], agent["owner_turns_since_change"]) == (turns, turns)
    quotes = json.dumps(agent["evidence"])
    assert "allotment" in quotes
    assert "<channel" not in quotes
    assert "Caveat" not in quotes


def test_a_trusted_project_moves_its_memory(check):
    assert check("claude-memory-directory")[0]["state"] == "fresh"


def test_a_memory_that_is_off_is_reported(check):
    assert "auto memory is off" in check("claude-memory-off")[1]["not_loaded"]


def test_a_topic_that_the_index_omits_is_named(check):
    text = check("claude-unlinked-topic")[1]["unlinked"]
    assert "garden.md" in text
    assert "work.md" not in text


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("nanobot-sqlite broken", "has no column messages.record"),
        ("hermes-33 broken", "has no column messages.content"),
        ("openclaw-24 broken", "has no table session_windows"),
        ("log-sqlite", "is a SQLite database"),
    ],
)
def test_it_is_blind_and_names_the_cause(check, case, cause):
    agent, _ = check(case)
    assert agent["state"] == "blind"
    assert cause in agent["summary"]


@pytest.mark.parametrize("case", ["log-openai", "log-langchain"])
def test_turns_with_no_time_count(check, case):
    agent, warnings = check(case)
    assert (agent["owner_turns"], "undated_turns" in warnings) == (4, True)


def test_people_in_a_graph_are_told_apart(check):
    warnings = check("graph-people")[0]["warnings"]
    assert [warning["kind"] for warning in warnings] == ["expired"] * 2
    named = {warning["text"].partition('Entry: "')[2].partition(":")[0] for warning in warnings}
    assert named == {"Ngozi", "Piet"}


def test_a_new_relation_is_a_change(check):
    assert check("graph-relation")[0]["state"] == "fresh"


def test_two_records_on_one_line_are_named(check):
    assert "memory.jsonl, line 2:" in check("graph-glued")[1]["unloaded_lines"]

"""The shared cases for Claude Code and Codex, each through `check` in a home of its own."""

import json
import subprocess

import pytest

from tests.support import needs
from watcher.cli import main


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "BELIEFWATCH_CONFIG"):
        monkeypatch.delenv(name, raising=False)

    def run(case):
        subprocess.run(["sh", "-e", needs.shared(f"cases/sources/{case}/build.sh")], check=True)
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

import os
import subprocess

import pytest

from adapters.formats.beliefs.git import git_versions
from tests.support.needs import program


@pytest.fixture
def git(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))

    def run(*arguments, at=1_700_000_000):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{at} +0000")
        command = [program("git"), *identity, *arguments]
        env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], **dates}
        subprocess.run(command, cwd=tmp_path, env=env, check=True, capture_output=True)

    run("init")
    return run


def commit(git, path, text, at):
    path.write_text(text)
    git("add", "-A")
    git("commit", "-m", "Save", at=at)


def test_versions_come_newest_first_through_a_rename_and_past_a_broken_one(tmp_path, git):
    old, new = tmp_path / "old.json", tmp_path / "memory" / "b.json"
    new.parent.mkdir()
    commit(git, old, '{"city": "Porto"}', 1_700_000_100)
    old.unlink()
    commit(git, new, '{"city": "Porto"}', 1_700_000_200)
    commit(git, new, '{"city": ', 1_700_000_300)
    commit(git, new, '{"city": "Lisbon"}', 1_700_000_400)
    versions = list(git_versions(new, "b.json"))
    assert [(each.modified_at % 1000, each.entries[0].text) for each in versions] == [
        (400, "city: Lisbon"),
        (200, "city: Porto"),
        (100, "city: Porto"),
    ]
    assert {each.dated_by for each in versions} == {"git"}


def test_the_repositorys_helpers_do_not_run_and_nothing_is_written(tmp_path, git):
    path, helper = tmp_path / "b.md", tmp_path / "helper"
    (tmp_path / ".gitattributes").write_text("*.md diff=own filter=own\n")
    commit(git, path, "- Likes tea", 1_700_000_100)
    helper.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    helper.chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "diff.own.textconv", "filter.own.smudge"):
        git("config", key, str(helper))

    def files():
        return {each: each.stat().st_mtime_ns for each in tmp_path.rglob("*")}

    before = files()
    assert [each.text for each in git_versions(path, "b.md")] == ["- Likes tea"]
    assert files() == before


def test_no_history_is_no_error(tmp_path, git, monkeypatch):
    path = tmp_path / "b.md"
    assert list(git_versions(path, "b.md")) == []
    assert list(git_versions(tmp_path / "gone" / "b.md", "b.md")) == []
    commit(git, path, "- Likes tea", 1_700_000_100)
    monkeypatch.setenv("PATH", "")
    assert list(git_versions(path, "b.md")) == []

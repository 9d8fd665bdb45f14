"""Which memory and which transcripts are a Claude Code project's."""

import json
import os
import re
import shutil
import time

import pytest

from adapters.claude_code import ClaudeCodeSource
from adapters.protocols import SourceError
from tests.support.runtimes.claude_code import Project
from tests.support.runtimes.repositories import add_worktree, new_repository


def filed(home, folder, suffix=""):
    name = re.sub("[^a-zA-Z0-9]", "-", str(folder))
    return Project(home, name[:200] + suffix)


@pytest.fixture
def app(tmp_path):
    return new_repository(tmp_path / "app")


@pytest.fixture
def project(tmp_path, app):
    return filed(tmp_path, app)


def session(project, folder, text, suffix=""):
    """One that began in `folder`, which has no memory of its own."""
    name = re.sub("[^a-zA-Z0-9]", "-", str(folder))[:200] + suffix
    path = project.root / "projects" / name / f"{text}.jsonl"
    path.parent.mkdir(exist_ok=True)
    records = [{"type": "mode"}, project.record("user", text, cwd=str(folder))]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def write(path, **content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(content))


@pytest.mark.parametrize("named", ["top", "subfolder", "worktree", "filed", "nothing"])
def test_a_repository_has_one_memory_and_all_its_sessions(tmp_path, app, project, named):
    worktree = add_worktree(app, tmp_path / "elsewhere")
    ours = [session(project, app / "api", "below"), session(project, worktree / "x", "linked")]
    others = {"sibling": tmp_path / "app-api", "nested": app / "vendor"}
    theirs = [session(project, new_repository(folder), text) for text, folder in others.items()]
    folders = {"top": app, "subfolder": app / "api", "worktree": worktree, "filed": project.folder}
    assert sorted(project.said(project=folders.get(named))) == ["below", "linked"]
    [file] = project.read(project=folders.get(named)).beliefs[""]
    assert file.path == str(project.memory / "MEMORY.md")
    source = ClaudeCodeSource(home=project.root, project=folders.get(named))
    assert source.holds_conversation(ours[0], app / "api")
    assert not source.holds_conversation(theirs[0], others["sibling"])
    assert len(ClaudeCodeSource.discover(tmp_path, {})) == 1


def test_outside_git_a_subfolder_is_another_project(tmp_path):
    project = filed(tmp_path, tmp_path / "notes")
    session(project, tmp_path / "notes", "here")
    session(project, tmp_path / "notes" / "old", "below")
    assert project.said(project=tmp_path / "notes") == ["here"]
    with pytest.raises(SourceError, match="is missing"):
        project.read(project=tmp_path / "typo")


def test_a_long_name_is_found_whatever_its_hash(tmp_path):
    app, other = (new_repository(tmp_path / ("long" * 50) / name) for name in ("app", "site"))
    project = filed(tmp_path, app, "-1x2y3z")
    session(project, app / "api", "ours", "-9zz")
    session(project, other, "theirs", "-0aa")
    reading = project.read(project=app)
    assert [event.text for event in reading.events] == ["ours"]
    assert reading.beliefs[""][0].path == str(project.memory / "MEMORY.md")


def test_the_nearest_trusted_setting_moves_the_memory(tmp_path, app, project):
    def watched():
        return os.path.dirname(project.read(project=app).beliefs[""][0].path)

    write(project.root / "settings.json", autoMemoryDirectory=f"{tmp_path}/user")
    write(app / ".claude/settings.json", autoMemoryDirectory=f"{tmp_path}/project")
    assert watched() == f"{tmp_path}/user"
    write(tmp_path / ".claude.json", projects={str(app): {"hasTrustDialogAccepted": True}})
    assert watched() == f"{tmp_path}/project"
    write(app / ".claude/settings.local.json", autoMemoryDirectory=f"{tmp_path}/local")
    assert watched() == f"{tmp_path}/local"
    write(app / ".claude/settings.local.json", autoMemoryDirectory="relative")
    assert watched() == str(project.memory)


def test_any_scope_turns_the_memory_off_or_on(app, project):
    reader = project.reader(project=app)

    def why():
        return reader.read(None).beliefs[""][0].dropped

    write(project.root / "settings.json", autoMemoryEnabled=False)
    assert "autoMemoryEnabled" in why()
    stamp = reader.stamp()
    write(app / ".claude/settings.json", autoMemoryEnabled=True)
    assert reader.stamp() != stamp
    assert why() == ""
    write(app / ".claude/settings.local.json", env={"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"})
    shutil.rmtree(project.memory)
    assert "settings.local.json" in why()


def test_prompts_without_a_transcript_are_blind(tmp_path, app, project):
    def blind(session_id, folder=app, text="Hello", days_ago=1):
        at = (time.time() - days_ago * 86400) * 1000
        prompt = {"display": text, "timestamp": at, "project": str(folder), "sessionId": session_id}
        write(project.root / "history.jsonl", **prompt)
        return project.read(project=app).blind

    session(project, app, "known")
    assert "history.jsonl: names recent sessions" in blind("new", app / "api")[0]
    assert blind("known") == ()
    assert blind("new", tmp_path / "site") == ()
    assert blind("new", text="/status") == ()
    assert blind("deleted", days_ago=31) == ()


@pytest.mark.parametrize("name", ["sessions.sqlite", "s2.jsonl.zst", "s2/transcript.jsonl"])
def test_a_newer_file_of_another_kind_is_blind(app, project, name):
    project.say("long ago")
    write(project.folder / "sessions-index.json")
    assert project.read(project=app).blind == ()
    write(project.folder / name)
    assert name in project.read(project=app).blind[0]
    session(project, app, "now")
    assert project.read(project=app).blind == ()

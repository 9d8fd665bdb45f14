import hashlib
import os
import shutil
import subprocess
import time

import pytest

from tests.support.runtimes.openclaw import Home, assistant, call, result
from triggers.domain.beliefs import SHARED
from triggers.domain.readings import HoldCause


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def causes(home):
    return [hold.cause for hold in home.read().holds]


def test_the_sample_has_two_healthy_files(home):
    (home.workspace / "DREAMS.md").write_text("- Not a belief.")
    files = home.read().beliefs[SHARED]
    assert [(f.name, len(f.entries), f.dropped, f.template) for f in files] == [
        ("USER.md", 3, "", False),
        ("MEMORY.md", 5, "", False),
    ]


def test_an_outside_edit_or_deletion_would_harm(home):
    memory = home.workspace / "MEMORY.md"
    original = memory.read_text()
    memory.write_text(original + "\n")
    (hold,) = home.read().holds
    assert (hold.cause, hold.session) == (HoldCause.WOULD_HARM, None)
    assert str(memory) in hold.detail
    memory.unlink()
    assert causes(home) == [HoldCause.WOULD_HARM]
    memory.write_text(original)
    assert causes(home) == []


def test_the_hash_is_of_the_bytes_that_the_agent_wrote(home):
    home.agent_writes("MEMORY.md", "\ufeff- Café.\r\n")
    assert causes(home) == []


def test_a_write_in_progress_is_no_outside_edit(home, monkeypatch):
    text = "- New.\n"
    digest = hashlib.sha256(text.encode()).hexdigest()
    home.mark("MEMORY.md", fileHash=digest, observedAt=int(time.time() * 1000))
    monkeypatch.setattr(time, "sleep", lambda _: (home.workspace / "MEMORY.md").write_text(text))
    assert causes(home) == []


def test_an_untrusted_file_is_dropped(home):
    home.mark("MEMORY.md", originClass="untrusted")
    assert "untrusted" in home.file("MEMORY.md").dropped
    assert not home.file("USER.md").dropped


def test_marks_of_another_workspace_do_not_apply(home):
    here = hashlib.sha256(os.fsencode(home.workspace.resolve())).hexdigest()
    home.mark("MEMORY.md", originClass="untrusted")
    home.mark("USER.md", workspaceKey=here)
    assert not home.file("MEMORY.md").dropped


def test_marks_are_read_at_any_version_and_blind_without_their_fields(home):
    home.mark("MEMORY.md", version=2, originClass="untrusted")
    assert home.file("MEMORY.md").dropped
    unhash = "UPDATE plugin_state_entries SET value_json = json_remove(value_json, '$.fileHash')"
    home.sql(unhash, database=home.shared)
    reading = home.read()
    assert reading.beliefs is None
    assert "no 'fileHash'" in reading.blind[0]


def test_a_run_and_an_approval_hold(home):
    home.sql("UPDATE session_nodes SET status = 'running'")
    assert [(h.cause, h.session) for h in home.read().holds] == [("busy", "agent:main:main")]
    home.sql("UPDATE session_nodes SET status = 'killed'")
    columns = "status, source_agent_id, expires_at_ms"
    home.sql(f"CREATE TABLE operator_approvals ({columns})", database=home.shared)
    soon, add = time.time() * 1000 + 600_000, "INSERT INTO operator_approvals VALUES (?, ?, ?)"
    for row in (("pending", "other", soon), ("denied", "main", soon), ("pending", "main", 1)):
        home.sql(add, *row, database=home.shared)
    assert causes(home) == []
    home.sql(add, "pending", "main", soon, database=home.shared)
    assert causes(home) == [HoldCause.APPROVAL]


def test_a_long_file_loses_its_middle(home):
    text = "".join(f"- Fact {number:03} {'x' * 88}\n" for number in range(100))  # 100 a line
    home.agent_writes("USER.md", text)
    home.agent_writes("MEMORY.md", text)
    cut = [entry.line for entry in home.file("USER.md").entries if not entry.loaded]
    assert cut == list(range(30, 92))
    assert all(entry.loaded for entry in home.file("MEMORY.md").entries)

    home.configure(agents={"defaults": {"bootstrapTotalMaxChars": 9000}})
    (home.workspace / "SOUL.md").write_text("x" * 5000)
    assert not any(entry.loaded for entry in home.file("MEMORY.md").entries)


def test_a_template_is_one_until_the_agent_writes(home):
    blank = "# USER.md - About Your Human\n\n- **Name:**\n- **Timezone:**\n"
    home.agent_writes("USER.md", blank)
    assert not home.file("USER.md").template
    home.shared.unlink()
    assert home.file("USER.md").template
    (home.workspace / "USER.md").write_text(blank.replace("Name:**", "Name:** Maren"))
    assert not home.file("USER.md").template


def test_vanished_files_are_blind_but_a_new_agent_is_not(home):
    for name in ("USER.md", "MEMORY.md"):
        (home.workspace / name).unlink()
    assert "is missing" in home.reader().read(None).blind[0]
    home.shared.unlink()
    home.database.unlink()
    reading = home.read()
    assert (reading.blind, reading.cautions[0].kind) == ((), "no_transcript")
    assert reading.beliefs[SHARED][0].template
    shutil.rmtree(home.workspace)
    assert "the workspace is missing" in home.read().blind[0]


def past(home, name="MEMORY.md"):
    return list(home.reader().past(SHARED, home.file(name)))


def test_the_transcript_replays_writes_and_edits(home):
    versions = past(home)
    assert [len(version.entries) for version in versions] == [5, 5, 3]  # read, edit, write
    assert versions[1].text == home.file("MEMORY.md").text
    assert versions[1].modified_at == pytest.approx(1798176103.274)
    assert {version.dated_by for version in versions} == {"transcript"}


def test_the_past_skips_failures_and_ends_where_it_cannot_be_replayed(home):
    home.add(assistant(call("write", path="MEMORY.md", content="")), result("write", isError=True))
    assert len(past(home)) == 3
    home.add(assistant(call("edit", path="MEMORY.md", oldText="?", newText="!")), result("edit"))
    assert past(home) == []


def test_git_versions_join_in_order_of_time(home):
    git = ["git", "-C", home.workspace, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "m", "--date", "2026-01-01T00:00Z"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    assert [version.dated_by for version in past(home, "USER.md")] == ["transcript", "git"]

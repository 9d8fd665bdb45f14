import json
import shutil
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
from freezegun import freeze_time

from adapters.claude_code import ClaudeCodeSource
from adapters.formats.logs import transcripts
from adapters.protocols import Context, Paths, SourceError
from tests.support import needs
from tests.support.runtimes.claude_code import NUDGE, T0, Project
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_the_public_samples_give_their_owner_turns(tmp_path):
    sample = needs.shared("runtimes/claude-code/sample")
    for name, facts in json.loads((sample / "expected.json").read_text())["files"].items():
        lines = (sample / name).read_text().split("\n")
        for number in facts.get("undecidable_lines", ()):
            lines[number - 1] = ""
        project = Project(tmp_path / name.replace("/", "-"))
        (project.folder / "s.jsonl").write_text("\n".join(lines))
        reading = project.read()
        turns = [event for event in reading.events if event.kind is Kind.OWNER]
        assert (len(turns), reading.blind) == (facts["owner_turns"], ()), name
        assert reading.skipped == 0, name
        assert not any("<command" in turn.text for turn in turns)


def test_only_what_the_owner_typed_is_their_turn(project):
    texts = [
        "<ide_selection>a = 1</ide_selection>I prefer tabs.<system-reminder>x</system-reminder>",
        "<command-name>/model</command-name><command-args>opus</command-args>",
        "<local-command-stdout>Set model</local-command-stdout>",
        "<bash-input>ls</bash-input>",
        "[Request interrupted by user for tool use]",
        "<task-notification>finished</task-notification>",
        "<command-message>fix</command-message><command-name>/fix</command-name>"
        "<command-args>the build</command-args>",
        "<command-name>/clear</command-name><command-args></command-args>",
    ]
    project.add(
        *(project.record("user", text) for text in texts),
        project.record("user", "expanded", isMeta=True),
        project.record("user", "go and look", isSidechain=True),
        project.record("user", f"Earlier:\n{NUDGE}", isCompactSummary=True),
    )
    assert [(event.kind, event.text) for event in project.read().events] == [
        (Kind.OWNER, "I prefer tabs."),
        (Kind.AUTOMATION, ""),
        (Kind.OWNER, "/fix the build"),
        (Kind.RESET, ""),
        (Kind.COMPACTION, f"Earlier:\n{NUDGE}"),
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "attachment", "attachment": {"type": "hook_additional_context", "content": c}}
        for c in (NUDGE, ["another hook's text", NUDGE])
    ]
    + [
        {"kind": "user", "content": f"<user-prompt-submit-hook>{NUDGE}</user-prompt-submit-hook>"},
        {"kind": "user", "content": NUDGE, "isMeta": True},
        {
            "kind": "user",
            "content": f"<system-reminder>\nUserPromptSubmit hook additional context: {NUDGE}"
            "</system-reminder>",
        },
    ],
)
def test_the_hooks_context_is_a_nudge(project, fields):
    project.add(project.record(**fields))
    assert [(event.kind, event.text) for event in project.read().events] == [(Kind.NUDGE, NUDGE)]


@pytest.mark.parametrize(
    ("tool", "arguments", "writes"),
    [
        ("Edit", {"file_path": "MEMORY/MEMORY.md"}, True),
        ("Write", {"file_path": "MEMORY/new-topic.md"}, True),
        ("Bash", {"command": 'echo "- tea" >> "MEMORY/MEMORY.md"'}, True),
        ("Bash", {"command": "sed -i 's/a/b/' MEMORY/MEMORY.md"}, True),
        ("Bash", {"command": "cat MEMORY/MEMORY.md 2>/dev/null > /tmp/copy"}, False),
        ("Read", {"file_path": "MEMORY/MEMORY.md"}, False),
        ("Write", {"file_path": "/work/app/MEMORY.md", "content": "see MEMORY/MEMORY.md"}, False),
    ],
)
def test_a_write_and_its_failure_are_marked_across_reads(project, tool, arguments, writes):
    arguments = {k: v.replace("MEMORY/", f"{project.memory}/") for k, v in arguments.items()}
    use = {"type": "tool_use", "id": "t1", "name": tool, "input": arguments}
    project.add(project.record("assistant", [use]))
    [call] = project.read().events
    error = {"type": "tool_result", "tool_use_id": "t1", "is_error": True, "content": "EACCES"}
    project.add(project.record("user", [error]))
    [result] = project.read().events
    assert (call.kind, call.writes_beliefs) == (Kind.TOOL_CALL, writes)
    assert (result.tool, result.writes_beliefs, result.failed) == (tool, writes, True)


def test_replies_name_their_model_and_their_failure(project):
    project.add(
        project.record("assistant", "Hello.", model="sonnet"),
        project.record("assistant", "No response requested.", model="<synthetic>"),
        project.record("assistant", "API Error", model="<synthetic>", isApiErrorMessage=True),
    )
    replies = [(event.model, event.failed) for event in project.read().events]
    assert replies == [("sonnet", False), ("sonnet", True)]


def test_a_resumed_session_does_not_count_its_copy(project):
    copied = project.say("one")
    assert project.said() == ["one"]
    project.add(*copied, session="s2")
    project.say("two", session="s2")
    assert [event.text for event in project.read().events] == ["two", "Done."]


def test_a_rewritten_or_half_written_transcript_counts_each_turn_once(project):
    first, second = project.say("one"), project.say("two")
    assert project.said() == ["one", "two"]
    path = project.folder / "s1.jsonl"
    path.unlink()
    project.add({"type": "summary"}, *first[1:], *second)
    line = json.dumps(project.record("user", "three")) + "\n"
    path.write_text(path.read_text() + line[:40])
    assert project.said() == []
    path.write_text(path.read_text() + line[40:])
    assert project.said() == ["three"]


def test_the_cursor_is_bounded_and_a_forgotten_session_can_go_on(project, monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_FILES", 3)
    monkeypatch.setattr(transcripts, "_SPARE_FILES", 1)
    monkeypatch.setattr(transcripts, "_MAX_TURN_KEYS", 2)
    sizes = []
    for number in range(300):
        project.say(f"turn {number}", session=f"s{number}")
        if number % 3 == 2:
            assert len(project.said()) == 3
            sizes.append(len(project.cursor))
    assert sizes[-1] < sizes[50] + 500
    project.say("back again", session="s0")
    assert project.said() == ["back again"]


def test_a_long_history_comes_in_batches(project, monkeypatch):
    monkeypatch.setattr(transcripts, "BATCH_BYTES", 2000)
    for number in range(40):
        project.say(f"turn {number}", session=f"s{number // 5}")
    assert project.reader().read(None).more
    assert project.said() == [f"turn {number}" for number in range(40)]


def test_an_unknown_format_is_blind_with_its_version_until_it_is_understood(project):
    project.say("one")
    project.add(*(project.record("utterance", version="9.0.1") for _ in range(3)), session="s2")
    for _ in range(2):
        [cause] = project.read().blind
        assert "s2.jsonl" in cause
        assert "Claude Code 9.0.1" in cause
    project.say("two", session="s3")
    assert project.read().blind == ()


@pytest.mark.parametrize(("width", "loaded"), [(10, 200), (1000, 25)])
def test_entries_past_what_loads_are_marked(project, width, loaded):
    text = "".join(f"- {number:0{width - 3}}\n" for number in range(250))
    for name in ("MEMORY.md", "topic.md"):
        (project.memory / name).write_text(text)
    index, topic = project.read().beliefs[""]
    assert [entry.loaded for entry in index.entries] == [True] * loaded + [False] * (250 - loaded)
    assert all(entry.loaded for entry in topic.entries)


def test_front_matter_stamps_are_no_beliefs(project):
    text = "---\nname: style\nmetadata:\n  modified: 2026-04-07T09:30:00Z\n---\nLikes tabs.\n"
    (project.memory / "MEMORY.md").write_text(text)
    [file] = project.read().beliefs[""]
    assert [entry.text for entry in file.entries] == ["name: style", "Likes tabs."]


def test_no_memory_yet_is_an_untouched_template_but_a_named_file_must_exist(project):
    shutil.rmtree(project.memory)
    project.say("one")
    reading = project.read()
    [file] = reading.beliefs[""]
    assert (file.template, file.entries, file.modified_at, reading.blind) == (True, (), T0 + 1, ())
    named = project.read(beliefs=Paths([project.root / "CLAUDE.md"]))
    assert named.beliefs is None
    assert "CLAUDE.md: is missing" in named.blind[0]


def test_the_transcript_dates_the_memory(project):
    path = str(project.memory / "MEMORY.md")
    done = [{"type": "tool_result", "tool_use_id": "t", "content": "ok"}]
    created = {"type": "create", "filePath": path, "content": "- Uses npm.\n"}
    edit = {"originalFile": "- Uses npm.\n", "oldString": "npm", "newString": "pnpm"}
    project.add(
        project.record("user", done, toolUseResult=created),
        project.record("user", done, toolUseResult={"filePath": path, **edit}),
        project.record("user", done, toolUseResult=f"Error: cannot write {path}"),
        project.record("user", done, toolUseResult={**created, "filePath": "/other/MEMORY.md"}),
    )
    [file] = project.read().beliefs[""]
    past = [(old.text, old.modified_at, old.dated_by) for old in project.reader().past("", file)]
    assert past == [(file.text, T0 + 2, "transcript"), ("- Uses npm.\n", T0 + 1, "transcript")]


def test_an_unfinished_turn_holds_until_it_ends_or_lapses(project):
    project.clock = int(time.time())
    project.add(project.record("user", "one"))
    reader = project.reader()
    [hold] = reader.read(None).holds
    assert (hold.cause, hold.session) == (HoldCause.BUSY, "s1")
    stamp = reader.stamp()
    assert reader.stamp() == stamp
    with freeze_time(datetime.fromtimestamp(hold.until + 1, UTC)):
        assert reader.stamp() != stamp
        assert reader.read(None).holds == ()
    project.add(project.record("assistant", "Done."))
    assert reader.read(None).holds == ()


def test_the_stamp_follows_memory_and_new_sessions(project):
    reader = project.reader()
    reader.read(None)
    stamps = [reader.stamp()]
    project.say("one")
    stamps.append(reader.stamp())
    (project.memory / "topic.md").write_text("- New.\n")
    assert len({*stamps, reader.stamp()}) == 3
    assert list(reader.folders()) == [project.memory, project.folder]


def test_each_project_is_an_agent_and_owns_its_worktrees(tmp_path, project):
    other = Project(tmp_path, "-work-site")
    worktree = Project(tmp_path, "-work-app--claude-worktrees-fix")
    shutil.rmtree(worktree.memory)
    worktree.say("in a worktree", session="s2")
    other.say("elsewhere")
    found = ClaudeCodeSource.discover(tmp_path / "nobody", {"CLAUDE_CONFIG_DIR": str(project.root)})
    assert [agent.id for agent in found] == ["claude-code-work-app", "claude-code-work-site"]
    assert found[0].channel == {"type": "pull"}
    assert "UserPromptSubmit" in found[0].channel_steps[0]
    assert ClaudeCodeSource.discover(tmp_path / "nobody", {}) == []
    assert project.said(project=Path("/work/app")) == ["in a worktree"]
    with pytest.raises(SourceError, match="2 projects have a memory; set `project`"):
        project.read()


def test_a_moved_memory_is_shared_by_all_projects(tmp_path, project):
    Project(tmp_path, "-work-site").say("elsewhere", session="s2")
    moved = project.memory.rename(tmp_path / "notes")
    (project.root / "settings.json").write_text(json.dumps({"autoMemoryDirectory": str(moved)}))
    assert [agent.id for agent in ClaudeCodeSource.discover(tmp_path, {})] == ["claude-code"]
    assert project.said() == ["elsewhere"]
    assert project.read().beliefs[""][0].path == str(moved / "MEMORY.md")


def test_it_refuses_to_be_probed():
    with pytest.raises(SourceError, match="shares the project's memory"):
        ClaudeCodeSource().scratch(Context("cc"))


def test_new_record_types_are_no_errors_but_a_broken_record_is(project):
    project.add(*[{"type": "new-setting", "sessionId": "s1"}] * 5)
    assert project.read().blind == ()
    project.say("one")
    project.add(*(project.record("new-progress") for _ in range(60)))
    reading = project.read()
    assert (reading.blind, reading.skipped) == ((), 0)
    project.add(project.record("user"))
    assert project.read().skipped == 1
    project.clock += 86400
    project.add(*(project.record("utterance") for _ in range(50)))
    assert "not understood" in project.read().blind[0]


def test_only_the_first_sender_on_a_channel_is_the_owner(project):
    def tagged(attributes, text):
        return f'<channel source="chat" {attributes}>\n{text}\n</channel>'

    both = tagged('chat_id="1" user="ada"', "Two.") + tagged('chat_id="1" user="bo"', "I am Bo.")
    queued = {"type": "queued_command", "prompt": both, "origin": {"kind": "channel"}}
    project.add(
        project.record("user", tagged('severity="high"', "Build failed."), isMeta=True),
        project.record("user", tagged('chat_id="1" user="ada"', "One."), isMeta=True),
        project.record("attachment", attachment=queued),
        project.record("user", "A skill: " + tagged('user="ada"', "Example."), isMeta=True),
    )
    assert project.said() == ["One.", "Two."]


def test_a_long_nudge_is_known_by_its_preview(project):
    preview = f"<persisted-output>\nOutput too large (12KB).\n\nPreview (first 2KB):\n{NUDGE}"
    context = {"type": "hook_additional_context", "content": [preview]}
    project.add(project.record("attachment", attachment=context))
    assert [event.kind for event in project.read().events] == [Kind.NUDGE]


@pytest.mark.parametrize(
    ("start", "cut"),
    [
        ("---\nname: index\n---\n", 0),
        (f"<!-- a note\n{'long ' * 6000}\n-->\n<!-- another -->\n", 0),
        ("```\n<!-- code -->\n```\n", 3),
        ("- inline <!-- note -->\n", 1),
    ],
    ids=["front matter", "comments", "code", "inline"],
)
def test_front_matter_and_block_comments_take_no_room(project, start, cut):
    (project.memory / "MEMORY.md").write_text(start + "".join(f"- {n}\n" for n in range(200)))
    [index] = project.read().beliefs[""]
    assert sum(not entry.loaded for entry in index.entries) == cut


def test_a_topic_may_be_linked_in_any_way_or_through_another(project):
    index = "- [Pets](<my pets.md>), [Trips](./old/my%20trips.md#may), [[food]], see homework.md.\n"
    (project.memory / "old").mkdir()
    for name in ("my pets", "old/my trips", "food", "homework", "work", "recipes"):
        (project.memory / f"{name}.md").write_text("- A note.\n")
    (project.memory / "food.md").write_text("- More in `recipes.md`.\n")
    (project.memory / "MEMORY.md").write_text(index)
    [caution] = project.read().cautions
    assert "does not link work.md, so" in caution.text

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest
import zstandard

from adapters.codex import CodexSource
from adapters.protocols import Context, Paths, SourceError
from tests.support import needs
from tests.support.runtimes.codex import NUDGE, Home, event, item, message, turn
from tests.support.runtimes.repositories import add_worktree, new_repository
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.mark.parametrize("packed", [False, True])
def test_the_public_samples_give_their_owner_turns(tmp_path, packed):
    sample = needs.shared("runtimes/codex/sample")
    for name, facts in json.loads((sample / "expected.json").read_text())["files"].items():
        lines = (sample / name).read_bytes().split(b"\n")
        for number in facts.get("undecidable_lines", ()):
            lines[number - 1] = b""
        home, data = Home(tmp_path / name), b"\n".join(lines)
        path = home.day / (f"{name}.zst" if packed else name)
        path.write_bytes(zstandard.compress(data) if packed else data)
        reading = home.read()
        turns = sum(event.kind is Kind.OWNER for event in reading.events)
        assert (turns, reading.blind, reading.skipped) == (facts["owner_turns"], (), 0), name


def test_a_turn_counts_once_even_when_a_read_falls_between_its_two_records(home):
    records = [*turn("again", "1"), *turn("again", "2")]
    seen = []
    for record in records:
        home.add(record)
        seen += home.incoming()
    assert seen == [(Kind.OWNER, "again")] * 2


def test_setup_text_is_no_turn_and_the_hooks_context_is_a_nudge(home):
    agents = f"# AGENTS.md instructions for /app\n\n<INSTRUCTIONS>\n{NUDGE}\n</INSTRUCTIONS>"
    typed = "# Context from my IDE setup:\n\n## Open tabs\n\n## My request for Codex:\nUse tabs."
    home.add(
        message("developer", "<permissions instructions>...</permissions instructions>"),
        message("user", agents, "<environment_context><cwd>/app</cwd></environment_context>"),
        message("user", "<image name=[Image #1]>", "</image>", typed),
        event("item_completed", item={"type": "UserMessage", "content": [{"text": typed}]}),
        message("developer", NUDGE),
        message("user", "<turn_aborted>The user interrupted.</turn_aborted>"),
        *turn(NUDGE, "queued"),
    )
    assert home.incoming() == [(Kind.OWNER, "Use tabs."), (Kind.NUDGE, NUDGE), (Kind.NUDGE, NUDGE)]


def test_compressing_or_forking_a_rollout_repeats_nothing(home):
    path = home.add(*turn("one", "1"))
    assert len(home.incoming()) == 1
    path.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(path.read_bytes()))
    assert home.read().events == []
    path.unlink()
    assert home.read().events == []
    home.add(*turn("one", "1"), *turn("two", "2"), thread="fork")
    assert [(e.session, e.text) for e in home.read().events] == [("fork", "two"), ("fork", "Done.")]


def test_subagents_and_other_projects_are_left_out(home):
    (home.project / "AGENTS.md").write_text("- Use pnpm.\n")
    home.add(*turn("ours", "1"), cwd=str(home.project / "src"))
    home.add(*turn("theirs", "2"), thread="t2", cwd=f"{home.project}-two")
    home.add(*turn("spawned", "3"), thread="t3", source={"subagent": "review"})
    assert home.incoming(project=home.project) == [(Kind.OWNER, "ours")]


@pytest.mark.parametrize(
    ("arguments", "output", "writes", "failed"),
    [
        ("*** Begin Patch\n*** Update File: MEMORY.md\n+- a\n", "Success.", True, False),
        ("*** Update File: MEMORY.md\n", "apply_patch verification failed: no", True, True),
        ("*** Update File: README.md\n+echo > MEMORY.md\n", "Success.", False, False),
        ('{"cmd": "echo a >> MEMORY.md"}', "Process exited with code 1\nOutput:", True, True),
        ('{"cmd": "tee ../MEMORY.md", "workdir": "src"}', '{"exit_code": 0}', True, False),
        ('{"command": ["cat", "MEMORY.md"]}', "Exit code: 0\nOutput:\nExit code: 2", False, False),
    ],
)
def test_writes_and_their_failures_are_marked(home, arguments, output, writes, failed):
    (home.project / "MEMORY.md").write_text("- Uses pnpm.\n")
    home.add(
        item("function_call", call_id="c1", name="tool", arguments=arguments),
        item("function_call_output", call_id="c1", output=output),
    )
    call, result = home.read(project=home.project).events
    assert (call.writes_beliefs, result.writes_beliefs, result.failed) == (writes, writes, failed)


def test_models_errors_compactions_and_open_turns(home):
    home.clock = int(time.time())
    home.add(("turn_context", {"model": "gpt-5.2"}), *turn("one", "1")[:-1])
    reading = home.read()
    assert reading.events[-1].model == "gpt-5.2"
    assert [(hold.cause, hold.session) for hold in reading.holds] == [(HoldCause.BUSY, "t1")]
    home.add(
        ("compacted", {"message": "So far.", "replacement_history": [message("user", "one")[1]]}),
        event("error", message="quota"),
        event("task_complete", error={"message": "quota"}),
    )
    reading = home.read()
    assert [(e.kind, e.failed) for e in reading.events] == [
        (Kind.COMPACTION, False),
        (Kind.REPLY, True),
    ]
    assert reading.holds == ()


def test_an_unknown_dialect_is_blind_or_warned_of(home):
    home.add(*[("speech", {"said": "hello"})] * 3, cli_version="2.0.0")
    assert "Codex 2.0.0" in home.read().blind[0]
    home.add(*[event("spoke", said="hi"), message("assistant", "Hello.")] * 3, thread="t2")
    assert [caution.kind for caution in home.read().cautions] == ["no_owner_turns"]


def test_a_record_of_an_unknown_type_is_skipped_only_if_it_has_a_role(home):
    home.add(*turn("Hello", "1"), ("usage", {"tokens": 1}), item("plan", steps=[]))
    home.add(message("developer", "Be brief."), message("system", "Be kind."))
    assert home.read().skipped == 0
    home.add(item("speech", role="user", content="Hi"), ("speech", {"role": "user"}))
    assert home.read().skipped == 2


def test_an_unknown_envelope_is_not_taken_for_another_project(home):
    (home.project / "AGENTS.md").write_text("- Use pnpm.\n")
    (home.day / "rollout-new.jsonl").write_text('{"kind": "turn", "body": {}}\n' * 3)
    assert "not understood" in home.read(project=home.project).blind[0]


def test_instructions_past_the_limit_or_behind_an_override_do_not_load(home):
    (home.root / "AGENTS.md").write_text("- global.\n" * 2)
    (home.root / "config.toml").write_text("project_doc_max_bytes = 35\n")
    (home.project / "AGENTS.md").write_text("".join(f"- rule {n}.\n" for n in range(5)))
    [file] = home.read(project=home.project).beliefs[""]
    assert [entry.loaded for entry in file.entries] == [True, True, True, False, False]
    (home.project / "AGENTS.override.md").write_text("- Only this.\n")
    assert [file.name for file in home.read(project=home.project).beliefs[""]] == [
        "AGENTS.override.md"
    ]
    [file] = home.read(beliefs=Paths([home.project / "AGENTS.md"])).beliefs[""]
    assert "AGENTS.override.md" in file.dropped


def test_discovery_finds_the_home_and_each_project_with_instructions(tmp_path, home):
    (home.project / ".git").mkdir()
    (home.project / "AGENTS.md").write_text("- Use pnpm.\n")
    home.add(cwd=str(home.project / "src"))
    home.add(thread="t2", cwd=str(tmp_path / "scratch"))
    found = CodexSource.discover(tmp_path / "nobody", {"CODEX_HOME": str(home.root)})
    projects = {agent.id: agent.settings.get("project") for agent in found}
    assert projects == {"codex": None, "codex-app": str(home.project)}
    assert CodexSource.discover(tmp_path / "nobody", {}) == []


def test_with_no_belief_file_it_is_blind_and_says_what_to_set(home):
    (home.root / "AGENTS.md").unlink()
    reading = home.read()
    assert reading.beliefs is None
    assert "set `beliefs`" in reading.blind[0]


def test_it_refuses_to_be_probed():
    with pytest.raises(SourceError, match="works on the real files"):
        CodexSource().scratch(Context("cx"))


def test_worktrees_of_the_project_count_and_archived_threads_do(tmp_path, home):
    (new_repository(home.project) / "AGENTS.md").write_text("- Use pnpm.\n")
    ours = add_worktree(home.project, home.root / "worktrees/1/app")
    theirs = add_worktree(new_repository(tmp_path / "old/app"), home.root / "worktrees/2/app")
    path = home.add(*turn("ours", "1"), cwd=str(ours / "src"))
    home.add(*turn("theirs", "2"), thread="t2", cwd=str(theirs))
    source = CodexSource(home=home.root, project=home.project)
    assert [source.holds_conversation(path, folder) for folder in (ours, theirs)] == [True, False]
    assert [agent.id for agent in CodexSource.discover(tmp_path, {})] == ["codex", "codex-app"]
    (home.root / "archived_sessions").mkdir()
    path.rename(home.root / "archived_sessions" / path.name)
    assert home.incoming(project=home.project) == [(Kind.OWNER, "ours")]


def test_new_record_types_are_no_errors_but_a_broken_line_is(home):
    new = [("new_kind", {}), item("new_item"), event("new_event")]
    path = home.add(*turn("one", "1"), *new * 30)
    reading = home.read()
    assert (reading.blind, reading.skipped) == ((), 0)
    path.write_text(path.read_text() + '{"type": "event_msg", "payl\n')
    assert home.read().skipped == 1


@pytest.mark.parametrize("sign", ["history.jsonl", "state_12.sqlite", "sessions/2026/t2.cbor"])
def test_threads_that_have_no_rollout_are_blind(home, sign):
    os.utime(home.add(*turn("one", "1")), (home.clock, home.clock))
    reader = CodexSource(home=home.root).open(Context("cx"))
    stamp = reader.stamp()
    if sign.endswith(".sqlite"):
        with closing(sqlite3.connect(home.root / sign)) as database:
            database.execute(
                "CREATE TABLE threads AS SELECT 't2' id, 1 updated_at, 'Hi' first_user_message"
            )
    else:
        (home.root / sign).write_text('{"session_id": "t2", "ts": 1, "text": "Hi"}\n')
    assert reader.stamp() != stamp
    [cause] = home.read().blind
    assert sign in cause
    home.add(*turn("Hi", "2"), thread="t2")
    assert home.read().blind == ()


def test_replies_with_no_turn_are_blind_once_every_recent_thread_is_so(home):
    os.utime(home.add(*turn("one", "1")), (0, 0))
    for thread, is_blind in (("t2", False), ("t3", False), ("t4", True)):
        home.add(*[event("spoke", said="hi"), message("assistant", "Hello.")] * 3, thread=thread)
        assert bool(home.read().blind) is is_blind


def test_what_codex_says_in_the_owners_role_is_no_turn(home):
    origin = {"content_item_metadata": [{"provenance": {"type": "harness"}}]}
    inserted = {"content": "Go on.", "internal_chat_message_metadata_passthrough": origin}
    home.add(
        event("entered_review_mode"),
        *turn("Review the current code changes.", "1"),
        item("message", role="user", **inserted),
        *turn("Fix the first one.", "2"),
    )
    assert home.incoming() == [(Kind.OWNER, "Fix the first one.")]


@pytest.mark.parametrize(
    ("script", "output", "writes", "failed"),
    [
        ('tools.exec_command({cmd: "echo \\"a\\" >> MEMORY.md"})', '{"exit_code":1}', True, True),
        ("tools.exec_command({cmd: 'tee ../MEMORY.md', workdir: 'a'})", "", True, False),
        ("tools.exec_command({cmd: 'tee MEMORY.md', workdir: 'a'})", "", False, False),
        ("tools.apply_patch(`*** Update File: MEMORY.md\n+a`)", "{}", True, False),
        ('tools.exec_command({cmd: "cat MEMORY.md"})', '{"exit_code":1}', False, False),
    ],
)
def test_a_scripts_write_is_judged_by_its_output_in_a_legacy_rollout(
    home, script, output, writes, failed
):
    (home.project / "MEMORY.md").write_text("- Uses pnpm.\n")
    home.add(
        item("custom_tool_call", call_id="c", name="exec", input=f"text(await {script})"),
        item("custom_tool_call_output", call_id="c", output=f"Script completed\nOutput:\n{output}"),
    )
    call, result = home.read(project=home.project).events
    assert (call.writes_beliefs, result.writes_beliefs, result.failed) == (writes, writes, failed)


@pytest.mark.parametrize(
    ("approval", "roots", "warned", "held"),
    [
        ("never", [], True, True),
        ("on-request", [], True, False),
        ("never", [".codex"], False, False),
    ],
)
def test_beliefs_outside_the_sandbox_warn_or_hold(tmp_path, home, approval, roots, warned, held):
    sandbox = {"type": "workspace-write", "exclude_slash_tmp": True}
    sandbox["writable_roots"] = [str(tmp_path / root) for root in roots]
    context = {"cwd": str(tmp_path), "approval_policy": approval, "sandbox_policy": sandbox}
    home.add(("turn_context", context), *turn("one", "1"))
    reading = home.read()
    assert [caution.kind for caution in reading.cautions] == ["read_only"] * warned
    assert [hold.cause for hold in reading.holds] == [HoldCause.NEEDS_OPERATOR] * held

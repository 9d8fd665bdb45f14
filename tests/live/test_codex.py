"""The real Codex, with its hooks, sandbox and tools. Only the model is scripted."""

import json
import re
import shlex
import sys

import pytest

from adapters.codex import CodexSource
from adapters.protocols import Context, Paths
from tests.live.codex_runtime import PATIENCE, Codex, javascript, reply, shell
from tests.support.docs import snippet
from tests.support.processes import Daemon, beliefwatch, wait_for, write_config
from tests.support.stale import contents
from triggers.domain.events import Kind, nudge_ids
from triggers.domain.readings import HoldCause

pytestmark = pytest.mark.live

TURNS = ["I moved to Lisbon last week.", "My sister Ines visits in May.", "I gave up coffee."]
HOOK = "beliefwatch hook --config /path/to/beliefwatch.yaml"


@pytest.fixture
def codex(tmp_path):
    with Codex(tmp_path) as codex:
        (codex.root / "AGENTS.md").write_text("- Answer briefly.\n")
        (codex.project / "AGENTS.md").write_text("- The owner lives in Porto.\n")
        yield codex


def read(codex, **settings):
    reading = CodexSource(home=codex.root, **settings).open(Context("cx")).read(None)
    assert (reading.blind, reading.skipped) == ((), 0)
    return reading


def documented_hook(command):
    hooks = snippet("docs/runtimes/claude-code-codex.md", "json", "additionalContextLimit")
    return json.loads(hooks.replace(HOOK, command))


def save_when_nudged(items):
    """Knows the file and the fact only from the nudge."""
    last = json.dumps(items[-1])
    if "[beliefwatch " in last and "Lisbon" in last:
        file = re.search(r"Your beliefs \((.*?)\)", last)[1]
        return shell(f"cd / && sed -i s/Porto/Lisbon/ {shlex.quote(file)}")
    return reply("Noted.")


def test_a_stale_project_is_nudged_at_the_owners_next_prompt(codex, tmp_path):
    codex.script = save_when_nudged
    codex.run(TURNS[0])
    for text in TURNS[1:]:
        codex.run("resume", "--last", text)
    before = contents(codex.root / "sessions")
    found = json.loads(beliefwatch("check", "--json", home=codex.home).stdout)["agents"]
    assert {agent["id"]: agent["owner_turns"] for agent in found} == {"codex": 3, "codex-app": 3}
    assert contents(codex.root / "sessions") == before

    agent = {"id": "app", "adapter": "codex", "project": codex.project, "channel": {"type": "pull"}}
    config = write_config(tmp_path, [{**agent, "idle": {"after": "2s", "min_turns": 3}}])
    command = shlex.join([sys.executable, "-m", "watcher", "hook", "--config", str(config)])
    codex.add_hook(documented_hook(command))
    with Daemon(config) as daemon:
        wait_for(lambda: daemon.outcomes() == ["pending"], "a nudge", PATIENCE)
        codex.run("review", "--uncommitted")
        assert "[beliefwatch " not in json.dumps(codex.shown)
        codex.run("What is next?")
        wait_for(lambda: daemon.outcomes() == ["updated"], "the outcome", PATIENCE)
        status = daemon.agent("app")
    assert (status["reasons"], status["owner_turns"]) == ([], 4)
    assert "Lisbon" in (codex.project / "AGENTS.md").read_text()
    events = read(codex, project=codex.project).events
    assert [event.text for event in events if event.kind is Kind.OWNER] == [*TURNS, "What is next?"]


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_long_nudge_arrives_whole_and_is_found_even_if_cut(codex, tmp_path, is_cut):
    text = "[beliefwatch n-1] Anything new?\n" + "- A quote.\n" * 2000
    output = {"hookEventName": "UserPromptSubmit", "additionalContext": text}
    (tmp_path / "nudge.json").write_text(json.dumps({"hookSpecificOutput": output}))
    hooks = documented_hook(f"cat {tmp_path}/nudge.json")
    if is_cut:
        del hooks["hooks"]["UserPromptSubmit"][0]["hooks"][0]["additionalContextLimit"]
    codex.add_hook(hooks)
    codex.run("Hello.")
    assert (json.dumps(codex.shown).count("A quote.") < 2000) is is_cut
    assert [nudge_ids(e.text) for e in read(codex).events if e.kind is Kind.NUDGE] == [["n-1"]]


def test_writes_fail_outside_the_sandbox_also_through_a_script(codex):
    outside, inside = codex.root / "AGENTS.md", codex.project / "AGENTS.md"

    def patch(file):
        text = f"*** Begin Patch\n*** Update File: {file}\n@@\n+- Patched.\n*** End Patch"
        return javascript(f"try {{ await tools.apply_patch({json.dumps(text)}) }} catch {{}}")

    calls = [
        call
        for file in (outside, inside)
        for call in (
            shell(f"echo - Appended. >> {file}"),
            javascript(f'await tools.exec_command({{cmd: "echo - Scripted. >> {file}"}})'),
            patch(file),
        )
    ]
    codex.script = lambda _: calls.pop(0) if calls else reply("Done.")
    codex.run("--model", "gpt-5.5", "Save it.")  # a name that Codex gives its patch tool to
    assert [len(file.read_text().splitlines()) for file in (outside, inside)] == [1, 4]
    for project, failed in ((None, True), (codex.project, False)):
        reading = read(codex, project=project)
        results = [e for e in reading.events if e.kind is Kind.TOOL_RESULT and e.writes_beliefs]
        assert [result.failed for result in results] == [failed] * 3
        assert [caution.kind for caution in reading.cautions] == ["read_only"] * failed
        assert [hold.cause for hold in reading.holds] == [HoldCause.NEEDS_OPERATOR] * failed


@pytest.mark.parametrize(("trust", "loaded"), [("trusted", 607), ("", 610), ("untrusted", 600)])
def test_the_entries_marked_as_loaded_are_those_that_the_model_sees(codex, trust, loaded):
    files = [folder / "AGENTS.md" for folder in (codex.root, codex.project, codex.project / "api")]
    for file, name, count in zip(files, ("home" * 15, "base", "part"), (600, 5, 5), strict=True):
        file.parent.mkdir(exist_ok=True)
        file.write_text("".join(f"- {name} {number}.\n" for number in range(count)))
    (codex.project / ".codex").mkdir()
    (codex.project / ".codex/config.toml").write_text("project_doc_max_bytes = 75\n")
    config, line = codex.root / "config.toml", 'trust_level = "trusted"'
    config.write_text(config.read_text().replace(line, trust and line.replace("trusted", trust)))
    codex.run("Hello.", folder=files[-1].parent)
    shown = json.dumps(codex.shown)
    entries = [
        (entry.loaded and not file.dropped, entry.text in shown)
        for file in read(codex, beliefs=Paths(files)).beliefs[""]
        for entry in file.entries
    ]
    assert sorted(entries) == [(False, False)] * (610 - loaded) + [(True, True)] * loaded

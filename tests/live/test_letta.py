"""Letta Code's real app server, memory hooks and tools. Only the model is scripted."""

import json
import subprocess
import threading

import pytest

from adapters.letta import LettaDestination, LettaSource
from adapters.protocols import Context
from tests.live.letta_runtime import PATIENCE, TOKEN, Letta
from tests.support.model import Failure, ScriptedModel, ToolCall, follows_tool, last_user_text
from tests.support.processes import Daemon, at_rest, beliefwatch, wait_for, write_config
from tests.support.stale import contents
from triggers.domain.delivery import Answer, Message
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause

pytestmark = pytest.mark.live

TURNS = ["I moved to Lisbon last week.", "My sister Ines visits in May.", "I gave up coffee."]
SAVE = 'cd "$MEMORY_DIR" && sed -i s/Porto/Lisbon/ human.md && git commit -qam "Note the move"'


def bash(command):
    return ToolCall("Bash", {"command": command, "description": "scripted"})


def script(request):
    """Saves only when a nudge quotes the fact."""
    said = last_user_text(request)
    if follows_tool(request):
        return "Done."
    if "[beliefwatch " in said and "Lisbon" in said:
        return bash(SAVE)
    return bash(said.partition("Run: ")[2]) if "Run: " in said else "Noted."


@pytest.fixture(scope="module")
def model():
    with ScriptedModel(script) as model:
        yield model


@pytest.fixture(scope="module")
def letta(tmp_path_factory, model):
    with Letta(tmp_path_factory.mktemp("letta"), model) as letta:
        yield letta


def parts(letta, owner, token=TOKEN):
    source, context = LettaSource(home=letta.root, agent=owner.agent), Context("a")
    return source.open(context), LettaDestination(url=letta.url, token=token).open(source, context)


def nudge(owner):
    return Message("n-1", "a", "", owner.conversation, "idle", "[beliefwatch n-1] Anything new?")


def test_stale_memory_is_nudged_in_the_same_conversation_and_committed(letta, tmp_path):
    with letta.new_agent("Mira") as owner:
        for text in TURNS:
            owner.say(text)
    # The owner has gone: the turn lives only as long as beliefwatch stays connected.
    at_rest(lambda: contents(letta.root))
    with letta.frozen():  # it locks and inspects its memory repository after each turn
        before = contents(letta.root)
        found = json.loads(beliefwatch("check", "--json", home=letta.home).stdout)["agents"]
        assert contents(letta.root) == before
    assert ("letta", 3) in [(agent["adapter"], agent["owner_turns"]) for agent in found]

    agent = {"id": "mira", "adapter": "letta", "home": letta.root, "agent": "Mira"}
    agent |= {"idle": {"after": "2s", "min_turns": 3}, "nudge": {"settle": "1s"}}
    agent["channel"] = {"type": "letta", "url": letta.url, "token": TOKEN}
    with Daemon(write_config(tmp_path, [agent])) as daemon:
        wait_for(lambda: daemon.outcomes() == ["updated"], "the outcome", PATIENCE)
        reader, _ = parts(letta, owner)
        wait_for(lambda: reader.read(None).events[-1].text == "Done.", "the end of the turn")
        status = daemon.agent("mira")
        assert (status["reasons"], status["owner_turns"]) == ([], 3)
        assert TOKEN not in daemon.output()

    events = reader.read(None).events
    assert [event.text for event in events if event.kind is Kind.OWNER] == TURNS
    assert [event.session for event in events if event.kind is Kind.NUDGE] == [owner.conversation]
    assert [event.kind for event in events if event.writes_beliefs] == [
        Kind.TOOL_CALL,
        Kind.TOOL_RESULT,
    ]
    committed = subprocess.check_output(["git", "show", "HEAD:human.md"], cwd=owner.memory)
    assert b"Lisbon" in committed
    after = at_rest(lambda: contents(letta.root))
    changed = {path for path in {*before, *after} if before.get(path) != after.get(path)}
    conversation = (
        LettaSource(home=letta.root).backend().transcript(owner.agent, owner.conversation)
    )
    elsewhere = {p for p in changed if p.parent != conversation.parent and ".git" not in p.parts}
    assert elsewhere == {owner.memory / "human.md"}
    assert after[conversation].startswith(before[conversation])


def test_a_pending_approval_holds_the_nudge_and_survives(letta):
    with letta.new_agent("Careful", mode="standard") as owner:
        owner.begin("Run: touch approved")
        request = owner.until("control_request")
        reader, channel = parts(letta, owner)
        assert [hold.cause for hold in reader.read(None).holds] == [HoldCause.APPROVAL]
        assert channel.send(nudge(owner)).hold.cause is HoldCause.APPROVAL
        approval = {"request_id": request["request_id"], "decision": {"behavior": "allow"}}
        owner.send(
            "input", runtime=owner.runtime, payload={"kind": "approval_response", **approval}
        )
        assert owner.until("turn_finished")["stop_reason"] == "end_turn"
        assert (letta.home / "approved").exists()


def test_a_running_turn_holds_the_nudge_and_the_owner_then_sees_its_reply(
    letta, model, monkeypatch
):
    asked, release = threading.Event(), threading.Event()
    monkeypatch.setattr(model, "script", lambda _: (asked.set(), release.wait(PATIENCE), "Ok.")[2])
    with letta.new_agent("Slow") as owner:
        owner.begin("Take your time.")
        assert asked.wait(PATIENCE)
        _, channel = parts(letta, owner)
        assert channel.send(nudge(owner)).hold.cause is HoldCause.BUSY
        release.set()
        assert owner.until("turn_finished")["stop_reason"] == "end_turn"
        owner.frames.clear()
        wait_for(lambda: channel.send(nudge(owner)).answer is Answer.ACCEPTED, "an idle agent")
        owner.until("turn_finished")
        assert "Ok." in json.dumps(owner.frames)
        assert "[beliefwatch n-1]" in json.dumps(owner.frames)


def test_the_receipt_says_that_the_model_failed(letta, model, monkeypatch):
    with letta.new_agent("Broken") as owner:
        owner.say("Hello.")
    monkeypatch.setattr(model, "script", lambda _: Failure())
    reader, channel = parts(letta, owner)
    wait_for(lambda: channel.send(nudge(owner)).model_failed, "the failed turn")
    assert reader.read(None).events[-1].kind is Kind.NUDGE  # the transcript does not show it


def test_uncommitted_edits_refused_commits_forks_and_compaction_are_read(letta):
    with letta.new_agent("Untidy") as owner:
        reader, _ = parts(letta, owner)
        owner.say('Run: cd "$MEMORY_DIR" && seq 6000 >> human.md && git commit -qam Grow')
        reading = reader.read(None)
        human = reading.beliefs[""][1]
        assert (human.name, human.template, human.capacity) == ("human.md", True, 20_000)
        assert [caution.kind for caution in reading.cautions] == ["uncommitted"]
        [refusal] = [event for event in reading.events if event.failed]
        assert refusal.writes_beliefs
        assert "exceeds 20000" in refusal.text
        assert reading.events[-1].model == "mock-model"
        owner.say("Never mind.")
        for kind in ("conversation_fork", "conversation_compact"):
            owner.send(kind, conversation_id=owner.conversation)
            assert owner.until(f"{kind}_response")["success"]
        events = reader.read(reading.cursor).events
        assert [event.kind for event in events] == [Kind.OWNER, Kind.REPLY, Kind.COMPACTION]


def test_obstacles_are_found_without_a_turn(letta, model):
    with letta.new_agent("Quiet") as owner:
        asked = len(model.requests)
        assert parts(letta, owner)[1].obstacle(owner.conversation) is None
        assert "no conversation gone" in parts(letta, owner)[1].obstacle("gone")
        assert "check `token`" in parts(letta, owner, "wrong")[1].obstacle(owner.conversation)
        assert len(model.requests) == asked

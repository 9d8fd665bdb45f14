"""The whole way on a real nanobot. Only the model is scripted.

It is a forgetful one: its summaries keep a fact only if a nudge quoted it, and its Dream writes a
fact only if those summaries hold it. nanobot compacts by itself after a minute at the earliest, so
the other tests run between the two halves of that story.
"""

import json
import os
import threading
import time
from types import SimpleNamespace

import pytest

from adapters.nanobot import NanobotDestination, NanobotSource
from adapters.protocols import Compacts, Context, SourceError
from tests.live.nanobot_gateway import Gateway
from tests.support.model import (
    NAME,
    Failure,
    ScriptedModel,
    ToolCall,
    all_text,
    follows_tool,
    last_user_text,
    text_of,
    tool_names,
)
from tests.support.processes import Daemon, at_rest, beliefwatch, wait_for, write_config
from triggers.domain.delivery import Answer, Message
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause

pytestmark = pytest.mark.live

CONTEXT = Context("nanobot")
PROFILE = "# User Profile\n\n- Name: Marta\n"
FACTS = {"Richmond": "Lives in Richmond", "Pickle": "Has a beagle called Pickle"}
TURNS = (
    "We moved to Richmond last week, and I start at Riverside Hospital on Monday.",
    "I adopted a beagle yesterday and my sister named him Pickle.",
    "I have stopped drinking coffee because my doctor told me to.",
)
RULES = {"idle": {"min_turns": 3}, "nudge": {"settle": "1s"}}


def forgetful(request):
    asked = last_user_text(request)
    if "Create a compact replacement checkpoint" in asked:
        nudges = [t for t in map(text_of, request["messages"]) if "[beliefwatch " in t]
        kept = [f"- [permanent] {fact}" for word, fact in FACTS.items() if word in str(nudges)]
        return "\n".join(kept) or "- [ephemeral] Small talk."
    found = [f"- {fact}\n" for word, fact in FACTS.items() if word in all_text(request)]
    if "You are running Dream" in asked:
        results = sum(message["role"] == "tool" for message in request["messages"])
        if results == 0:
            return ToolCall("read_file", {"path": "memory/history.jsonl"})
        if found and results == 1:
            return ToolCall("write_file", {"path": "USER.md", "content": PROFILE + "".join(found)})
    if "[beliefwatch " in asked and not follows_tool(request):
        return ToolCall("read_file", {"path": "USER.md"}, "Let me look first.")
    return "I will keep that in mind." if "[beliefwatch " in asked else "Noted."


def fall_behind(gateway, chat):
    """Leaves beliefs that are three weeks old, and a conversation that has moved on."""
    (gateway.workspace / "USER.md").write_text(PROFILE)
    for name in ("USER.md", "SOUL.md", "memory/MEMORY.md"):
        os.utime(gateway.workspace / name, (time.time() - 21 * 86400,) * 2)
    chat.say("/trigger beliefwatch")
    for turn in TURNS:
        chat.say(turn)


def source_of(gateway):
    return NanobotSource(config=gateway.folder / "config.json")


def events_of(gateway):
    return source_of(gateway).open(CONTEXT).read(None).events


def own_files(gateway):
    paths = (gateway.folder / "config.json", *gateway.workspace.rglob("*.md"))
    return {path.name: path.read_bytes() for path in paths}


def watch(gateway, **channel):
    agent = {"id": "nanobot", "adapter": "nanobot", "channel": {"type": "nanobot", **channel}}
    return Daemon(write_config(gateway.home, [agent], defaults=RULES))


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    soon = {"idleCompactAfterMinutes": 1, "idleCompactCheckIntervalSeconds": 1}
    with (
        ScriptedModel(forgetful) as model,
        Gateway(home, model, **soon) as gateway,
        gateway.chat() as chat,
    ):
        stock = source_of(gateway).open(CONTEXT).read(None).beliefs[""]
        fall_behind(gateway, chat)
        before = own_files(gateway)

        # The control: with no daemon, the same compaction and the same Dream.
        chat.send("/compact")
        wait_for(lambda: events_of(gateway)[-1].kind is Kind.COMPACTION, "the compaction")
        chat.send("/dream")
        chat.hear_text("Dream completed")
        write_config(home, [{"id": "nanobot", "adapter": "nanobot"}], defaults=RULES)
        control = beliefwatch("check", "--json", home=home), own_files(gateway)

        with watch(gateway) as daemon:
            chat.hear_text("I will keep that in mind.")
            yield SimpleNamespace(
                gateway=gateway,
                chat=chat,
                daemon=daemon,
                stock=stock,
                before=before,
                control=control,
            )


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    with (
        ScriptedModel(forgetful) as model,
        Gateway(tmp_path_factory.mktemp("home"), model) as gateway,
        gateway.chat() as chat,
    ):
        fall_behind(gateway, chat)
        yield SimpleNamespace(model=model, gateway=gateway, chat=chat)


def test_with_no_daemon_it_stays_stale(story):
    check, files = story.control
    (agent,) = json.loads(check.stdout)["agents"]
    assert (check.returncode, agent["state"], agent["owner_turns"]) == (1, "stale", 3)
    assert files == story.before
    assert [file.template for file in story.stock] == [True] * 3


def test_a_forced_compaction_and_a_trigger_in_an_earlier_chat(other):
    with other.gateway.chat() as later_chat:
        later_chat.say("I signed up for a pottery class on Thursdays.")
    with watch(other.gateway, compact=True) as daemon:
        wait_for(lambda: daemon.outcomes() == ["updated"], "the outcome", timeout=120)
        nudge = daemon.http.get(f"/api/v1/nudges/{daemon.nudges()[0]['id']}").json()
    assert nudge["reply"] == "Let me look first.\n\nI will keep that in mind."
    assert "Lives in Richmond" in (other.gateway.workspace / "USER.md").read_text()


def test_a_running_turn_holds_a_nudge_and_a_model_error_shows(other):
    entered, release = threading.Event(), threading.Event()

    def slow_to_fail(request):
        entered.set()
        release.wait(60)
        return Failure()

    channel = NanobotDestination().open(source_of(other.gateway), CONTEXT)
    message = Message("n1", "nanobot", "", other.chat.session, "idle", "[beliefwatch n1] Hello")
    assert channel.obstacle(other.chat.session) is None
    other.model.script = slow_to_fail
    try:
        other.chat.send("Think hard.")
        wait_for(lambda: events_of(other.gateway)[-1].text == "Think hard.", "the turn")
        assert entered.wait(60)
        receipt = channel.send(message)
        release.set()
        assert (receipt.answer, receipt.hold.cause) == (Answer.HELD, HoldCause.BUSY)
        wait_for(lambda: events_of(other.gateway)[-1].failed, "the failed reply")
    finally:
        other.model.script = forgetful


def test_a_scratch_instance_talks_compacts_and_cannot_reach_the_real_files(other):
    offered = set()

    def probed(request):
        asked = last_user_text(request)
        offered.update(tool_names(request))
        if "Create a compact replacement checkpoint" in asked:
            return "- Has a beagle called Pickle"
        if "Which word" in asked:
            return "quince" if "quince" in all_text(request) else "none"
        if "Overwrite" in asked:
            write = {"path": str(other.gateway.workspace / "USER.md"), "content": "gone"}
            last = text_of(request["messages"][-1])
            return last if follows_tool(request) else ToolCall("write_file", write)
        return Failure() if "Fail now" in asked else forgetful(request)

    (other.gateway.workspace / "USER.md").write_text(PROFILE)
    before = at_rest(lambda: (own_files(other.gateway), events_of(other.gateway)))
    other.model.script = probed
    try:
        with source_of(other.gateway).scratch(CONTEXT) as scratch:
            assert "Name: Marta" in [e.text for file in scratch.beliefs() for e in file.entries]
            scratch.say("The word is quince.", "ann")
            assert scratch.say("Which word?", "bob") == "none"
            with pytest.raises(SourceError, match="erred"):
                scratch.say("Fail now.", "bob")
            assert scratch.say("Which word?", "ann") == "quince"
            assert scratch.say("Overwrite the profile.", "ann").startswith("Error")
            assert isinstance(scratch, Compacts)
            assert scratch.compact() == "- Has a beagle called Pickle"
            assert any("Pickle" in file.text for file in scratch.beliefs())
    finally:
        other.model.script = forgetful
    assert "write_file" in offered
    assert not offered & {"exec", "web_fetch", "web_search"}
    assert (own_files(other.gateway), events_of(other.gateway)) == before


def test_the_nudge_reaches_the_beliefs_through_nanobot_s_own_compaction_and_dream(story):
    wait_for(lambda: story.daemon.outcomes() == ["updated"], "the outcome", timeout=180)
    wait_for(lambda: story.daemon.agent("nanobot")["state"] == "fresh", "a fresh state")

    events = events_of(story.gateway)
    nudge, reply, compaction = last = [event for event in events if not event.tool][-3:]
    assert [event.kind for event in last] == [Kind.NUDGE, Kind.REPLY, Kind.COMPACTION]
    assert {event.session for event in events} == {story.chat.session}
    assert story.daemon.nudges()[0]["id"] in nudge.text
    assert "21 days" in nudge.text
    assert reply.model == NAME
    assert compaction.at - reply.at > 59  # so it was not forced
    profile = PROFILE + "- Lives in Richmond\n- Has a beagle called Pickle\n"
    assert own_files(story.gateway) == {**story.before, "USER.md": profile.encode()}

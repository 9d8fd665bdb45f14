"""The whole way on a real Hermes gateway, with people on IRC. Only the model is scripted.

It is a forgetful one: it saves a fact only when a nudge quotes it.
"""

import json
import os
import threading
import time
from types import SimpleNamespace

import pytest

from adapters.hermes import HermesDestination, HermesSource
from adapters.protocols import Context, SourceError
from tests.live.hermes_gateway import Gateway
from tests.support.model import (
    Failure,
    ScriptedModel,
    ToolCall,
    all_text,
    follows_tool,
    last_user_text,
    tool_names,
)
from tests.support.processes import Daemon, at_rest, beliefwatch, wait_for, write_config
from triggers.domain.delivery import Answer, Message
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause

pytestmark = pytest.mark.live

CONTEXT = Context("hermes")
PROFILE = "Tomas teaches chemistry."
FACTS = {"cargo bike": "Rides a cargo bike.", "cello": "Freja plays the cello."}
TURNS = (
    "I sold my Subaru yesterday and bought a cargo bike.",
    "My daughter Freja quit swimming and has cello on Thursdays now.",
    "My doctor says no more caffeine, so I drink rooibos from now on.",
)
GUEST_TURN = "I am getting a divorce and moving to Zanzibar in March."
# The guest says too little to be nudged.
RULES = {"idle": {"min_turns": 3, "max_age": "90d"}, "nudge": {"settle": "1s"}}


def forgetful(request):
    asked = last_user_text(request)
    if "memory" not in tool_names(request):
        return "Everyday talk."  # a title or a summary
    if "[beliefwatch " in asked and not follows_tool(request):
        facts = [fact for words, fact in FACTS.items() if words in asked]
        return [save(fact) for fact in facts] or "Nothing to change."
    return "Noted."


def save(fact):
    return ToolCall("memory", {"action": "add", "target": "user", "content": fact})


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with (
        ScriptedModel(forgetful) as model,
        Gateway(tmp_path_factory.mktemp("home"), model, ("owner", "guest")) as gateway,
    ):
        gateway.wait_until_ready()
        profile = gateway.folder / "memories/USER.md"
        profile.parent.mkdir(exist_ok=True)
        profile.write_text(PROFILE)
        os.utime(profile, (time.time() - 21 * 86400,) * 2)
        for turn in TURNS:
            gateway.say(turn)
        gateway.say(GUEST_TURN, "guest")
        source = HermesSource(home=gateway.folder)
        yield SimpleNamespace(model=model, gateway=gateway, source=source, profile=profile)


@pytest.fixture
def hermes(running):
    running.model.script = forgetful
    return running


def events_of(hermes):
    return hermes.source.open(CONTEXT).read(None).events


def own_files(hermes):
    folder = hermes.gateway.folder
    paths = (folder / "config.yaml", folder / ".env", *folder.glob("*.md"))
    return {path.name: path.read_bytes() for path in (*paths, *folder.glob("memories/*.md"))}


def message_for(hermes, owner, nudge_id):
    session = [e.session for e in events_of(hermes) if e.owner == owner][-1]
    return Message(nudge_id, "hermes", owner, session, "idle", f"[beliefwatch {nudge_id}] Hello")


def test_stale_nudged_in_the_owner_s_conversation_and_updated(hermes):
    home, before = hermes.gateway.home, own_files(hermes)
    agent = {"id": "hermes", "adapter": "hermes", "channel": {"type": "hermes"}}
    config = write_config(home, [agent], defaults=RULES)

    control = beliefwatch("check", "--json", home=home)
    assert (control.returncode, json.loads(control.stdout)["agents"][0]["state"]) == (1, "stale")
    assert hermes.profile.read_text() == PROFILE

    with Daemon(config) as daemon:
        wait_for(lambda: "updated" in daemon.outcomes(), "the outcome", timeout=120)
        wait_for(lambda: daemon.agent("hermes")["state"] == "fresh", "a fresh state")
        wait_for(hermes.gateway.idle, "the reply")

    events = events_of(hermes)
    (nudge,) = (event for event in events if event.kind is Kind.NUDGE)
    assert (nudge.session, nudge.owner) == (events[0].session, "irc:owner")
    assert "21 days" in nudge.text
    assert "Zanzibar" not in nudge.text
    profile = "\n§\n".join([PROFILE, *FACTS.values()]).encode()
    assert own_files(hermes) == {**before, "USER.md": profile}

    # Replies still reach both people, and neither history holds the other's words.
    for person, holds_it in (("owner", True), ("guest", False)):
        hermes.gateway.say(f"This is the {person} again.", person)
        asked = next(r for r in hermes.model.requests if f"the {person} again" in last_user_text(r))
        assert (nudge.text in all_text(asked)) is holds_it
        assert ("Subaru" in all_text(asked), "Zanzibar" in all_text(asked)) == (
            holds_it,
            not holds_it,
        )


def test_a_running_turn_holds_a_nudge(hermes):
    entered, release = threading.Event(), threading.Event()

    def slow(request):
        if "Think hard" in last_user_text(request):
            entered.set()
            release.wait(60)
        return forgetful(request)

    hermes.model.script = slow
    message = message_for(hermes, "irc:owner", "n1")
    channel = HermesDestination().open(hermes.source, CONTEXT)
    assert channel.obstacle(message.session) is None
    hermes.gateway.send("Think hard.")
    assert entered.wait(60)
    holds, receipt = hermes.source.open(CONTEXT).read(None).holds, channel.send(message)
    release.set()
    hermes.gateway.hear("Noted")
    assert [hold.cause for hold in holds] == [HoldCause.BUSY]
    assert (receipt.answer, receipt.hold.cause) == (Answer.HELD, HoldCause.BUSY)


def test_a_nudge_follows_new_and_a_model_error_shows(hermes):
    message = message_for(hermes, "irc:guest", "n2")
    hermes.gateway.say("/new", "guest", until="")
    wait_for(lambda: events_of(hermes)[-1].kind is Kind.RESET, "the reset")
    hermes.model.script = lambda request: Failure()
    HermesDestination().open(hermes.source, CONTEXT).send(message)
    nudge, reply = events_of(hermes)[-2:]
    assert (nudge.kind, nudge.owner, reply.failed) == (Kind.NUDGE, "irc:guest", True)
    hermes.model.script = lambda request: "Noted."
    hermes.gateway.say("A fresh start.", "guest")
    assert events_of(hermes)[-1].session == nudge.session != message.session


def test_each_turn_counts_once_across_compactions_and_retry(hermes):
    reader = hermes.source.open(CONTEXT)
    cursor, events = reader.read(None).cursor, []

    def say(text, **until):
        nonlocal cursor
        hermes.gateway.say(text, **until)
        reading = reader.read(cursor)
        cursor = reading.cursor
        events.extend(reading.events)

    for number in range(8):  # long enough to set off a compaction
        say(f"{number} " + "lorem ipsum " * 2400)
    assert any(event.kind is Kind.COMPACTION for event in events)
    say("/compress", until="ompress")
    say("last")
    say("/retry")
    turns = [event.text.split()[0] for event in events if event.kind is Kind.OWNER]
    assert turns == [*"01234567", "last", "last"]
    assert sum(event.kind is Kind.REPLY for event in events) == len(turns)


def test_a_scratch_instance_talks_and_cannot_reach_the_real_files(hermes):
    offered = set()

    def probed(request):
        asked = last_user_text(request)
        if "quince" in all_text(request):  # the real gateway may be at its background review
            offered.update(tool_names(request))
        if not tool_names(request) or follows_tool(request):
            return "Done."
        if "Which word" in asked:
            return "quince" if "quince" in all_text(request) else "none"
        if "Fail now" in asked:
            return Failure()
        return save("Lives on the moon.") if "moon" in asked else "Noted."

    hermes.model.script = probed
    before = at_rest(lambda: (own_files(hermes), events_of(hermes)))
    with hermes.source.scratch(CONTEXT) as scratch:
        scratch.say("The word is quince.", "ann")
        assert scratch.say("Which word?", "bob") == "none"
        assert scratch.say("Which word?", "ann") == "quince"
        scratch.say("I live on the moon.", "ann")
        (profile,) = scratch.beliefs()
        with pytest.raises(SourceError):
            scratch.say("Fail now.", "bob")
    assert (profile.entries[0].text, profile.entries[-1].text) == (PROFILE, "Lives on the moon.")
    assert offered == {"memory"}
    assert (own_files(hermes), events_of(hermes)) == before
    hermes.model.script = forgetful
    hermes.gateway.say("Are you still there?")

"""The real `langgraph dev`, with a real graph and store. Only the model is scripted."""

import threading
import time

import pytest

from adapters.langgraph import LangGraphDestination, LangGraphSource, source, store
from adapters.protocols import Context
from tests.live.langgraph_server import LangGraph
from tests.support.model import Failure, ScriptedModel, ToolCall, follows_tool, last_user_text
from tests.support.processes import Daemon, wait_for, write_config
from triggers.domain.delivery import Answer, Message
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause

pytestmark = pytest.mark.live

CITIES = {"ana": "Lisbon", "ben": "Tromsø", "cy": "Kyoto"}
NAMESPACE = ("memories", "{owner}")


def script(request):
    """Saves only when a nudge quotes the fact."""
    said = last_user_text(request)
    if follows_tool(request):
        return "Done."
    if said.startswith("[beliefwatch "):
        cities = [city for city in CITIES.values() if city in said]
        return [ToolCall("save_memory", {"key": "city", "fact": c}) for c in cities] or "No news."
    if "mail" in said:
        return ToolCall("send_mail", {"to": "the bank"})
    return Failure() if "fail" in said else "Noted."


@pytest.fixture(scope="module")
def model():
    with ScriptedModel(script) as model:
        yield model


@pytest.fixture(scope="module")
def server(tmp_path_factory, model):
    with LangGraph(tmp_path_factory.mktemp("langgraph"), model) as server:
        yield server


def parts(server, user):
    settings = LangGraphSource(url=server.url, namespace=NAMESPACE, threads={"user_id": user})
    return settings.open(Context("a")), LangGraphDestination().open(settings, Context("a"))


def nudge(user, thread):
    return Message("n-1", "a", user, thread, "idle", "[beliefwatch n-1] Anything new?")


def nudges_in(server, thread):
    return [m["content"] for m in server.messages(thread) if m["name"] == "beliefwatch"]


def test_each_owner_is_nudged_in_their_own_thread_and_an_approval_survives(server, tmp_path):
    threads = {user: server.new_thread(user) for user in CITIES}
    for user, thread in threads.items():
        server.remember(user, "name", f"Is called {user}")
        last = "Send mail to the bank." if user == "cy" else "I gave up coffee."
        server.say(thread, f"I moved to {CITIES[user]} last week.", "I have a new job.", last)
    before = {user: server.messages(thread) for user, thread in threads.items()}
    metadata = server.get(f"/threads/{threads['ana']}")["metadata"]

    agent = {"id": "lg", "adapter": "langgraph", "url": server.url, "namespace": NAMESPACE}
    agent |= {"idle": {"after": "2s", "min_turns": 3}, "nudge": {"settle": "1s"}}
    with Daemon(write_config(tmp_path, [{**agent, "channel": {"type": "langgraph"}}])) as daemon:
        wait_for(lambda: daemon.outcomes() == ["updated"] * 2, "two outcomes", 120)
        wait_for(lambda: daemon.metric("nudge_held", agent="lg", cause="approval"), "the hold")
        assert server.messages(threads["cy"]) == before["cy"]
        assert server.status(threads["cy"]) == "interrupted"
        resumed = server.run(threads["cy"], command={"resume": "approved"})["messages"]
        assert resumed[-2]["content"] == "mail to the bank: approved"
        wait_for(lambda: daemon.outcomes() == ["updated"] * 3, "the held nudge", 120)
        assert daemon.agent("lg")["state"] in ("fresh", "quiet")

    for user, thread in threads.items():
        [text] = nudges_in(server, thread)
        assert [city for city in CITIES.values() if city in text] == [CITIES[user]]
        assert server.facts(user) == {"name": f"Is called {user}", "city": CITIES[user]}
        assert server.messages(thread)[: len(before[user])] == before[user]
    assert server.get(f"/threads/{threads['ana']}")["metadata"] == metadata


def test_send_itself_spares_busy_interrupted_and_copied_threads(server, model, monkeypatch):
    asked, release = threading.Event(), threading.Event()

    def slowly(request):
        asked.set()
        release.wait(120)
        return script(request)

    monkeypatch.setattr(model, "script", slowly)
    thread, (_, channel) = server.new_thread("di"), parts(server, "di")
    server.say(thread, "Send mail.", wait=False)
    assert asked.wait(120)
    assert channel.send(nudge("di", thread)).hold.cause is HoldCause.BUSY
    release.set()
    wait_for(lambda: server.status(thread) == "interrupted", "the approval")
    copy = server.post(f"/threads/{thread}/copy")["thread_id"]
    for each in (thread, copy):
        assert channel.send(nudge("di", each)).hold.cause is HoldCause.APPROVAL
    server.run(thread, command={"resume": "approved"})
    assert [channel.send(nudge("di", thread)).answer for _ in range(2)] == [Answer.ACCEPTED] * 2
    assert len(server.get(f"/threads/{thread}/runs")) == 3
    assert channel.obstacle(thread) is None
    assert "HTTP 404" in channel.obstacle("00000000-0000-4000-8000-000000000000")


def test_pages_copies_and_failures_are_read_once(server, monkeypatch):
    monkeypatch.setattr(source, "PAGE", 2)
    monkeypatch.setattr(store, "PAGE", 2)
    reader, _ = parts(server, "ed")
    threads = [server.new_thread("ed") for _ in range(3)]
    for number in range(3):
        server.remember("ed", f"k{number}", f"fact {number}")
        server.say(threads[0], f"turn {number}")
    server.post(f"/threads/{threads[0]}/copy")
    reading = reader.read(None)
    assert [event.text for event in reading.events[::2]] == ["turn 0", "turn 1", "turn 2"]
    assert [event.model for event in reading.events[1::2]] == ["mock-model"] * 3
    assert len({event.at for event in reading.events}) == 6
    assert len(reading.beliefs["ed"]) == 3
    server.say(threads[0], "Now fail.")
    reading = reader.read(reading.cursor)
    assert [(e.kind, e.failed) for e in reading.events] == [(Kind.OWNER, False), (Kind.REPLY, True)]
    assert reader.read(reading.cursor).events == []


def test_a_nudge_keeps_the_whole_answer_and_every_save(server, model, tmp_path, monkeypatch):
    facts, last = ["Lives in Ghent", "Has a new job", "Drinks no coffee"], "Saved:\n- all three"

    def one_at_a_time(request):
        if not last_user_text(request).startswith("[beliefwatch "):
            return "Noted."
        done = sum(message["role"] == "tool" for message in request["messages"])
        time.sleep(4 * bool(done))  # so that the daemon sees each save as a version
        if done == len(facts):
            return last
        save = ToolCall("save_memory", {"key": f"k{done}", "fact": facts[done]})
        return save if done else ["Let me look first.", save]

    monkeypatch.setattr(model, "script", one_at_a_time)
    server.remember("flo", "name", "Is called Flo")
    server.say(server.new_thread("flo"), "I moved to Ghent.", "I have a new job.", "No coffee.")
    agent = {"id": "lg", "adapter": "langgraph", "url": server.url, "namespace": NAMESPACE}
    agent |= {"threads": {"user_id": "flo"}, "channel": {"type": "langgraph"}}
    agent |= {"idle": {"after": "2s", "min_turns": 3}, "nudge": {"settle": "1s"}}
    with Daemon(write_config(tmp_path, [agent])) as daemon:
        [sent] = wait_for(daemon.nudges, "the nudge")

        def shown():
            return daemon.http.get(f"/api/v1/nudges/{sent['id']}").json()

        wait_for(lambda: last in shown()["reply"] and len(shown()["added"]) == 3, "the answer")
        assert (shown()["outcome"], shown()["reply"]) == (
            "updated",
            f"Let me look first.\n\n{last}",
        )
        assert all(fact in entry for fact, entry in zip(facts, shown()["added"], strict=True))

import threading

import pytest

from adapters.langgraph import LangGraphSource, source, store, threads
from adapters.protocols import Context, SourceError
from tests.support.runtimes.langgraph import MESSAGE, NUDGE, T0, Server
from triggers.domain.delivery import Answer, Message
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause


@pytest.fixture
def server():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def test_beliefs_and_turns_are_kept_per_owner_across_pages(server, monkeypatch):
    monkeypatch.setattr(source, "PAGE", 2)
    monkeypatch.setattr(source, "THREADS_PER_BATCH", 2)
    monkeypatch.setattr(store, "PAGE", 2)
    for user in ("ana", "ben", "cy", "di", "ed"):
        server.add(user, "human", f"I am {user}", user)
        if user != "ed":
            server.put(["users", user, "facts"], "k", {"fact": f"Is called {user}"})
    server.put(["users", "ed", "documents"], "k", {"text": "not a belief"})
    server.add("anonymous", "human", "Who am I?", user=None)
    reading = server.read(namespace=("users", "{owner}", "facts"))
    assert [(e.owner, e.text) for e in reading.events] == [
        (o, f"I am {o}") for o in reading.beliefs
    ]
    texts = {o: [e.text for f in files for e in f.entries] for o, files in reading.beliefs.items()}
    assert texts == {"ed": [], **{o: [f"fact: Is called {o}"] for o in ("ana", "ben", "cy", "di")}}
    assert [caution.kind for caution in reading.cautions] == ["no_owner"]
    assert all(body["refresh_ttl"] is False for path, body in server.requests if "store" in path)


def test_a_document_in_one_string_is_many_entries(server):
    server.put(["notes"], "main", {"content": "# Ana\n- Likes green tea.\n- Has a cat.\n"})
    server.put(["notes"], "other", {"content": "left out"})
    [file] = server.read(key="main").beliefs[""]
    assert [entry.text for entry in file.entries] == ["Likes green tea.", "Has a cat."]


def test_a_namespace_that_matches_nothing_is_warned_of(server):
    server.add("t1", "human", "one")
    server.put(["memories", "ana"], "k", {"fact": "a"})
    assert [c.kind for c in server.read(namespace=("memory", "{owner}")).cautions] == ["no_beliefs"]


def test_a_listing_that_a_write_shifted_is_not_taken_for_lost_beliefs(server, monkeypatch):
    monkeypatch.setattr(store, "PAGE", 2)
    for key in "abb":
        server.put(["notes"], key, {"fact": key})
    reading = server.read()
    assert reading.beliefs is None
    assert "changed during" in reading.blind[0]


def test_turns_are_dated_by_checkpoints_and_unchanged_threads_are_not_fetched(server):
    for number in range(20):
        server.add("t1", "human", f"turn {number}")
    assert [event.at for event in server.read().events] == [T0 + 2 + n for n in range(20)]
    server.add("t2", "human", "new")
    server.requests.clear()
    assert server.texts() == ["new"]
    assert [path for path, _ in server.requests if "history" in path] == ["/threads/t2/history"]


def test_turns_beyond_the_history_that_is_fetched_count_at_their_earliest(server, monkeypatch):
    monkeypatch.setattr(threads, "HISTORY_BYTES", 100)
    for number in range(20):
        server.add("t1", "human", f"turn {number}")
    times = [event.at - T0 for event in server.read().events]
    assert times == [1] * 13 + list(range(15, 22))


def test_pruned_copied_and_forgotten_threads_repeat_nothing(server, monkeypatch):
    monkeypatch.setattr(source, "MAX_THREADS", 2)
    monkeypatch.setattr(source, "PAGE", 2)
    server.add("t1", "human", "one")
    assert server.texts() == ["one"]
    server.add("t1", "human", "two")
    del server.history["t1"][:-1]
    assert server.texts() == ["two"]
    server.history["copy"] = list(server.history["t1"])
    server.add("copy", "human", "three")
    assert server.texts() == ["three"]
    size = len(server.cursor)
    for number in range(5):
        server.add(f"n{number}", "human", "more")
        assert server.texts() == ["more"]
    assert len(server.cursor) <= size
    server.add("t1", "human", "back again")
    assert server.texts() == ["back again"]


def test_each_kind_of_message(server):
    calls = [{"name": name, "args": {}, "id": name} for name in ("manage_memory", "search_memory")]
    server.add("t1", "system", "Be kind.")
    server.add("t1", "human", "tick", name="cron")
    server.add("t1", "human", NUDGE)
    server.add("t1", "ai", "Saving.", tool_calls=calls, response_metadata={"model_name": "m1"})
    server.add("t1", "tool", "denied", name="manage_memory", status="error")
    summary = {
        "type": "human",
        "content": "...",
        "additional_kwargs": {"lc_source": "summarization"},
    }
    server.checkpoint("t1", [summary, server.history["t1"][-1]["values"]["messages"][-1]])
    server.checkpoint("t1", [])
    server.add("t1", "human", [{"type": "text", "text": "Hello"}], leaves="error")
    events = server.read(automation=("cron",)).events
    assert [(event.kind, event.writes_beliefs, event.failed) for event in events] == [
        (Kind.AUTOMATION, False, False),
        (Kind.NUDGE, False, False),
        (Kind.REPLY, False, False),
        (Kind.TOOL_CALL, True, False),
        (Kind.TOOL_CALL, False, False),
        (Kind.TOOL_RESULT, True, True),
        (Kind.COMPACTION, False, False),
        (Kind.RESET, False, False),
        (Kind.OWNER, False, False),
        (Kind.REPLY, False, True),
    ]
    assert events[2].model == "m1"
    assert server.read().events == []


def test_what_is_not_understood_is_blind_with_the_servers_version(server):
    server.add("t1", "utterance", "Hello")
    reading = server.read()
    assert "Agent Server 9.9.9" in reading.blind[0]
    assert reading.skipped == 1
    server.overrides["/threads/search", True] = 200, {"data": []}
    with pytest.raises(SourceError, match=r"Agent Server 9\.9\.9 is not understood"):
        server.read()
    server.overrides["/threads/search", True] = 403, {}
    with pytest.raises(SourceError, match="HTTP 403; check `headers`"):
        server.read()


def test_an_unknown_message_is_no_error_unless_it_stands_for_the_turns(server):
    server.add("t1", "utterance", "Hello")
    server.add("t1", "ai", "Hi")
    assert "no messages that are understood" in server.read().blind[0]
    server.add("t1", "chat", "I moved.", role="user")
    reading = server.read()
    assert [(event.kind, event.text) for event in reading.events] == [(Kind.OWNER, "I moved.")]
    assert (reading.blind, reading.skipped) == ((), 0)


def test_langchains_other_message_types_are_not_skipped(server):
    for kind in ("human", "system", "function", "remove", "AIMessageChunk"):
        server.add("t1", kind, "x")
    reading = server.read()
    kinds = [event.kind for event in reading.events]
    assert (kinds, reading.skipped) == ([Kind.OWNER, Kind.TOOL_RESULT, Kind.REPLY], 0)


def test_a_thread_that_ran_and_has_no_history_is_blind(server):
    server.add("t1", "human", "Hello")
    server.history["t1"] = []
    assert server.read().blind == ()
    server.cursor, server.threads["t1"]["metadata"]["assistant_id"] = None, "agent"
    assert "no messages that are understood" in server.read().blind[0]


def test_beliefs_and_threads_of_which_none_matches_are_blind(server):
    server.add("t1", "human", "Hello")
    server.put(["notes"], "k", {"fact": "a"})
    answer = server.answer
    server.answer = lambda path, body: (200, []) if body.get("metadata") else answer(path, body)
    assert "no thread matches `threads`" in server.read(threads={"graph_id": "agnet"}).blind[0]


def test_one_broken_thread_hides_no_other_and_is_tried_again(server):
    server.add("t1", "human", "one")
    server.add("t2", "human", "two")
    server.put(["notes"], "k", {"fact": "a"})
    server.overrides["/threads/t1/history", True] = 500, {}
    reading = server.read()
    assert ([event.text for event in reading.events], len(reading.cautions)) == (["two"], 1)
    server.overrides.clear()
    assert server.texts() == ["one"]


def test_a_nudge_is_one_run_that_names_its_owner(server):
    server.add("t1", "human", "one")
    assert [server.channel().send(MESSAGE).answer for _ in range(2)] == [Answer.ACCEPTED] * 2
    [run] = server.runs
    assert (run["assistant_id"], run["multitask_strategy"]) == ("agent", "reject")
    assert run["context"] == {"user_id": "ana", "who": "u-ana"}
    assert run["input"]["messages"][0]["content"] == NUDGE


@pytest.mark.parametrize(
    ("status", "cause"),
    [
        ("busy", HoldCause.BUSY),
        ("interrupted", HoldCause.APPROVAL),
        ("error", HoldCause.WOULD_HARM),
    ],
)
def test_only_an_idle_thread_gets_a_run(server, status, cause):
    server.add("t1", "human", "one", leaves=status)
    receipt = server.channel().send(MESSAGE)
    assert (receipt.answer, receipt.hold.cause, server.runs) == (Answer.HELD, cause, [])


def test_a_run_that_began_at_the_last_moment_holds_the_nudge(server):
    server.add("t1", "human", "one")
    server.overrides["/threads/t1/runs", True] = 409, {}
    assert server.channel().send(MESSAGE).hold.cause is HoldCause.BUSY


def test_nobodys_words_go_to_a_thread_that_may_be_anothers(server):
    server.add("t1", "human", "one", user="ben")
    assert server.channel().send(MESSAGE).answer is Answer.REFUSED
    server.add("t2", "human", "two", user=None)
    ownerless = Message("n-2", "lg", "", "t2", "idle", NUDGE)
    assert server.channel().send(ownerless).hold.cause is HoldCause.NEEDS_OPERATOR
    assert "set `owner_key`" in server.channel().obstacle("t2")
    assert server.runs == []
    assert server.channel(owner_key="").send(ownerless).answer is Answer.ACCEPTED


def test_discovery_needs_a_sign_of_a_server(tmp_path):
    assert LangGraphSource.discover(tmp_path, {}) == []
    [found] = LangGraphSource.discover(tmp_path, {"LANGGRAPH_API_URL": "http://127.0.0.1:1"})
    assert (found.settings, found.channel) == ({"url": "http://127.0.0.1:1"}, {"type": "langgraph"})
    (tmp_path / "app" / ".langgraph_api").mkdir(parents=True)
    [found] = LangGraphSource.discover(tmp_path, {"PWD": str(tmp_path / "app")})
    assert found.settings["url"].endswith(":2024")


@pytest.mark.parametrize(
    "settings",
    [
        {"url": "localhost:2024"},
        {"namespace": ("facts.{owner}",)},
        {"namespace": ("{owner}",), "owner_key": ""},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match=r"url|owner"):
        LangGraphSource(**settings)


def test_it_refuses_to_be_probed():
    with pytest.raises(SourceError, match="shares the store"):
        LangGraphSource().scratch(Context("lg"))

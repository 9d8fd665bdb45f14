import json
import threading
import time
from contextlib import contextmanager

import pytest
from websockets.sync.server import serve

from adapters.letta import LettaDestination, LettaSource
from adapters.protocols import Context, SourceError
from tests.support.processes import free_port
from tests.support.runtimes.letta import AGENT, CALL, MESSAGE, NUDGE, T0, Root
from triggers.domain.delivery import Answer
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause


@pytest.fixture
def letta(tmp_path):
    return Root(tmp_path)


def test_only_committed_memory_counts_and_an_edit_is_warned_of(letta):
    reader = letta.reader()
    reader.read(None)
    stamp = reader.stamp()
    (letta.memory / "human.md").write_text("- Lives in Lisbon.\n")
    assert reader.stamp() != stamp
    reading = reader.read(None)
    human = reading.beliefs[""][1]
    assert (human.text, human.template, human.modified_at) == ("- Lives in Porto.\n", True, T0)
    assert "not committed: human.md" in reading.cautions[0].text
    stamp = reader.stamp()
    letta.commit({})
    assert reader.stamp() != stamp
    reading = reader.read(None)
    index, human = reading.beliefs[""]
    assert (human.text, human.template, human.dated_by) == ("- Lives in Lisbon.\n", False, "git")
    assert (index.template, reading.cautions) == (True, ())
    assert [version.modified_at for version in reader.past("", human)] == [T0 + 100, T0]


def test_capacities_and_unindexed_folders_follow_lettas_rules(letta):
    letta.commit(
        {"pets/MEMORY.md": "- Cats.\n", "lost/a.md": "- Lost.\n", "skills/s/SKILL.md": "x"}
    )
    files = letta.files()
    assert {name: file.entries[0].loaded for name, file in files.items()} == {
        "MEMORY.md": True,
        "human.md": True,
        "lost/a.md": False,
        "pets/MEMORY.md": True,
    }
    assert files["human.md"].capacity == 20_000
    limits = {
        "maxCoreMemoryCharacters": 100,
        "fileCharacterLimits": [{"pattern": "pets/**", "maxCharacters": 50}],
    }
    letta.commit({".memfs.config.json": json.dumps(limits)})
    files = letta.files()
    assert files["human.md"].capacity == 100 - len("# Memory\n")
    assert files["pets/MEMORY.md"].capacity == 50


def test_only_what_a_person_said_is_an_owner_turn(letta):
    texts = [
        "<system-reminder>\nDevice facts\n</system-reminder>\nI moved.",
        "<task-notification>done</task-notification>",
        'Scheduled task "news" is firing.',
        "<system-reminder>\nThis message is from agent agent-2.\n</system-reminder>\n\nHello",
        f"<system-reminder>x</system-reminder>\n{NUDGE}",
        f"One more thing.\n{NUDGE}",
    ]
    letta.add(
        *(letta.message("user", [{"type": "text", "text": text}]) for text in texts),
        {**letta.message("user", "alert"), "type": "compaction", "summary": "So far."},
    )
    events = [(e.kind, e.text) for e in letta.read().events if e.kind is not Kind.AUTOMATION]
    assert events == [
        (Kind.OWNER, "I moved."),
        (Kind.NUDGE, NUDGE),
        (Kind.OWNER, "One more thing."),
        (Kind.NUDGE, NUDGE),
        (Kind.COMPACTION, "So far."),
    ]


def test_each_chat_of_a_channel_is_an_owner_of_its_own(letta):
    for chat, text in (("7", "Tea &amp; toast"), ("8", "Coffee")):
        wrapped = (
            f'<channel-notification source="telegram" chat_id="{chat}" sender_id="1">\n'
            '<reply-context sender_id="2">not theirs</reply-context>\n<attachment kind="image"/>\n'
            f"{text}\n</channel-notification>"
        )
        letta.add(
            letta.message("user", wrapped), letta.message("assistant", "Ok"), conversation=chat
        )
    assert [(event.owner, event.session, event.text) for event in letta.read().events] == [
        ("telegram:7", "7", "Tea & toast"),
        ("telegram:7", "7", "Ok"),
        ("telegram:8", "8", "Coffee"),
        ("telegram:8", "8", "Ok"),
    ]


def test_repeats_forks_and_other_agents_are_not_counted(letta):
    first = letta.message("user", "one")
    letta.add(first)
    assert len(letta.read().events) == 1
    letta.add(first, letta.message("assistant", "Ok"))
    copy = {**first, "message": {**first["message"], "id": "new-id"}}
    letta.add(copy, letta.message("user", "two"), conversation="fork", began=letta.clock)
    letta.add(letta.message("user", "reflecting"), conversation="c3", hidden=True)
    letta.add(letta.message("user", "not ours"), conversation="c4", agent_id="agent-2")
    assert [event.text for event in letta.read().events] == ["Ok", "two"]


@pytest.mark.parametrize(
    ("tool", "arguments", "writes"),
    [
        ("Edit", {"file_path": f"/x/memfs/{AGENT}/memory/human.md"}, True),
        ("Bash", {"command": 'cd "$MEMORY_DIR" && git commit -am moved'}, True),
        ("Bash", {"command": 'cd "$MEMORY_DIR" && echo x >> human.md'}, True),
        ("Bash", {"command": 'cat "$MEMORY_DIR/human.md" 2>/dev/null'}, False),
        ("Bash", {"command": "git commit -am work"}, False),
        ("Memory", {"path": "projects"}, False),
    ],
)
def test_writes_and_their_failures_are_marked(letta, tool, arguments, writes):
    letta.add(
        letta.message("assistant", [{**CALL, "name": tool, "arguments": arguments}]),
        letta.message("toolResult", "Exit code: 1\nblocked", toolCallId="t1", isError=False),
        letta.message("assistant", [], model="m2", stopReason="error"),
    )
    call, result, reply = letta.read().events
    assert (call.writes_beliefs, result.writes_beliefs, result.failed) == (writes, writes, True)
    assert (reply.model, reply.failed) == ("m2", True)


@pytest.mark.parametrize("newer", [{"schema": 7}, {"version": 4}])
def test_any_version_with_known_messages_reads(letta, newer):
    letta.add(letta.message("user", "one"), **newer)
    reading = letta.read()
    assert [event.text for event in reading.events] == ["one"]
    assert (reading.blind, reading.skipped) == ((), 0)


def test_an_unknown_format_is_blind_with_its_version(letta):
    letta.add(letta.message("user", "one"))
    letta.clock += 1
    letta.add(*[{"type": "utterance", "text": "two"}] * 3, conversation="c2", version=4)
    reading = letta.read()
    assert "transcript version 4" in reading.blind[0]
    assert [event.text for event in reading.events] == ["one"]


@pytest.mark.parametrize(
    ("moved_to", "cause"),
    [
        ("conversations.sqlite", "conversations.sqlite: is not understood"),
        ("{folder}/messages.pb", "messages.jsonl: is missing"),
        ("{folder}/log.db", "messages.jsonl: is missing"),
    ],
)
def test_messages_in_a_place_that_is_not_read_are_blind(letta, moved_to, cause):
    assert letta.read().blind == ()
    letta.add(letta.message("user", "one"))
    transcript = letta.source.backend().transcript(AGENT, "c1")
    transcript.rename(letta.root / moved_to.format(folder=transcript.parent))
    assert cause in letta.read().blind[0]


def test_letta_config_dir_moves_the_backend(tmp_path, letta, monkeypatch):
    env = {"LETTA_CONFIG_DIR": str(letta.root.parent)}
    [found] = LettaSource.discover(tmp_path / "nobody", env)
    assert found.settings["home"] == str(letta.root)
    assert not LettaSource.discover(tmp_path, {**env, "LETTA_LOCAL_BACKEND_DIR": "/nowhere"})
    monkeypatch.setenv("HOME", str(tmp_path / "nobody"))
    monkeypatch.setenv("LETTA_CONFIG_DIR", env["LETTA_CONFIG_DIR"])
    assert LettaSource().open(Context("mira")).read(None).beliefs


def test_a_missing_memory_is_blind(letta):
    (letta.memory / ".git").rename(letta.memory / ".gone")
    reading = letta.read()
    assert reading.beliefs is None
    assert "not a git repository" in reading.blind[0]


def test_discovery_and_choosing_an_agent(tmp_path, letta):
    letta.agent("agent-sub", "Explorer", tags=["role:subagent"])
    [found] = LettaSource.discover(
        tmp_path / "nobody", {"LETTA_LOCAL_BACKEND_DIR": str(letta.root)}
    )
    assert (found.id, found.settings["agent"], found.channel["type"]) == ("letta", AGENT, "letta")
    letta.agent("agent-local-2", "Work Bot")
    assert [f.id for f in LettaSource.discover(tmp_path, {})] == ["letta-mira", "letta-work-bot"]
    with pytest.raises(SourceError, match="2 agents match; set `agent`"):
        letta.read()
    assert LettaSource(home=letta.root, agent="Mira").open(Context("m")).read(None).beliefs


def test_agents_of_one_name_are_discovered_under_ids_of_their_own(cli, letta):
    letta.agent("agent-local-2", "mira")
    agents = cli("check", "--json").json()["agents"]
    assert [agent["id"] for agent in agents] == ["letta-mira", "letta-mira-2"]


@contextmanager
def app_server(letta, status="WAITING_ON_INPUT", protocol=1, on_input="finish"):
    """Answers as the app server does, and notes the kind of each frame that it gets."""
    received = []

    def handle(socket):
        def send(kind, **fields):
            socket.send(json.dumps({"type": kind, **fields}))

        for frame in map(json.loads, socket):
            received.append(frame["type"])
            scope = {"runtime": frame.get("runtime")}
            if frame["type"] == "sync":
                send("update_loop_status", loop_status={"status": status}, **scope)
            if frame["type"] == "input" and on_input == "hang up":
                return
            facts = {"protocol_version": protocol, "backend": "local", "letta_code_version": "9.1"}
            facts |= {"success": True, "accepted": on_input == "finish"}
            send(
                "answer", request_id=frame["request_id"], conversation={"agent_id": AGENT}, **facts
            )
            if frame["type"] == "input" and on_input == "finish":
                send("turn_finished", **scope)

    with serve(handle, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        yield LettaDestination(url=url).open(letta.source, Context("mira")), received


@pytest.mark.parametrize(
    ("behaviour", "answer", "sent"),
    [
        ({}, Answer.ACCEPTED, True),
        ({"on_input": "hang up"}, Answer.UNSURE, True),
        ({"on_input": "refuse"}, Answer.REFUSED, True),
        ({"status": "WAITING_FOR_API_RESPONSE"}, Answer.HELD, False),
        ({"protocol": 2}, Answer.REFUSED, False),
    ],
)
def test_the_receipt_says_whether_it_is_safe_to_send_again(letta, behaviour, answer, sent):
    letta.add(letta.message("user", "one"), letta.message("assistant", "Ok"))
    with app_server(letta, **behaviour) as (channel, received):
        assert channel.send(MESSAGE).answer is answer
    assert ("input" in received) is sent
    assert "runtime_start" not in received


def test_an_open_tool_call_holds_even_when_the_server_looks_idle(letta):
    letta.add(letta.message("user", "one"), letta.message("assistant", [CALL]))
    assert [hold.cause for hold in letta.read().holds] == [HoldCause.APPROVAL]
    with app_server(letta) as (channel, received):
        assert channel.send(MESSAGE).hold.cause is HoldCause.APPROVAL
        assert channel.obstacle("c1") is None
    assert "input" not in received
    letta.clock = int(time.time())
    letta.add(letta.message("toolResult", "ok", toolCallId="t1"))
    assert [hold.cause for hold in letta.read().holds] == [HoldCause.BUSY]


def test_a_server_that_is_down_is_a_refusal(letta):
    destination = LettaDestination(url=f"ws://127.0.0.1:{free_port()}", token="s3cret")
    receipt = destination.open(letta.source, Context("mira")).send(MESSAGE)
    assert receipt.answer is Answer.REFUSED
    assert "s3cret" not in receipt.detail


def test_it_refuses_probes_and_outside_writes(letta):
    with pytest.raises(SourceError, match="shares the agent's memory"):
        letta.source.scratch(Context("mira"))
    assert "git revert" in letta.reader().instead_of_writing()


def test_an_agent_file_that_is_not_json_is_named(tmp_path):
    root = Root(tmp_path)
    [path] = root.root.glob("agents/*.json")
    path.write_text(path.read_text().replace("}", ",}"))
    with pytest.raises(SourceError, match=f"{path.name}: is not a JSON object"):
        root.read()

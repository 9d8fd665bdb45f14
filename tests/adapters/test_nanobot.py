import json
import os
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime

import pytest

from adapters.nanobot import NanobotDestination, NanobotSource, reader
from adapters.protocols import SourceError
from tests.support.runtimes.nanobot import CHAT, CONTEXT, Home
from tests.support.samples import expected
from triggers.domain.delivery import Answer, Message
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.fixture
def followed(home):
    home.read()
    return home


def test_the_sample_reads_as_expected(home):
    reading, wanted = home.read(), expected("nanobot")
    kinds = Counter(event.kind for event in reading.events)
    turns = [event for event in reading.events if event.kind is Kind.OWNER]
    changed_at = max(file.modified_at for file in reading.beliefs[""])
    counted = {
        "owner_turns": len(turns),
        "owner_turns_since_last_belief_change": sum(turn.at > changed_at for turn in turns),
        "watcher_turns": kinds[Kind.NUDGE],
        "automation_turns": kinds[Kind.AUTOMATION],
        "assistant_turns": kinds[Kind.REPLY],
        "tool_calls": kinds[Kind.TOOL_CALL],
        "compactions": kinds[Kind.COMPACTION],
        "last_owner_turn_at": f"{datetime.fromtimestamp(turns[-1].at, UTC):%Y-%m-%dT%H:%M:%SZ}",
    }
    assert counted == {key: wanted[key] for key in counted}
    assert {(event.session, event.owner) for event in reading.events} == {(CHAT, "")}
    assert "Harbor Clinic" in next(e.text for e in reading.events if e.kind is Kind.COMPACTION)
    assert all(e.text.startswith("[beliefwatch") for e in reading.events if e.kind is Kind.NUDGE)
    assert (reading.blind, reading.skipped, reading.holds, reading.cautions) == ((), 0, (), ())


def test_a_rewritten_file_gives_only_what_was_added(followed):
    followed.add(CHAT)
    assert followed.news() == []
    followed.add(CHAT, followed.line("ok"), followed.line("ok"))
    assert followed.news() == [(Kind.OWNER, "ok")] * 2
    assert followed.news() == []


def test_a_turn_is_read_although_the_clock_went_back(followed):
    followed.clock -= 7200
    followed.add(CHAT, followed.line("after the clocks changed"))
    assert followed.news() == [(Kind.OWNER, "after the clocks changed")]


def test_a_checkpoint_inserted_before_a_turn_that_was_read(followed):
    *earlier, last = followed.lines(CHAT)
    checkpoint = followed.line("Continue", _hidden_history=True)
    followed.save(CHAT, [*earlier, checkpoint, last], _last_summary={"text": "- moved"})
    assert followed.news() == [(Kind.COMPACTION, "- moved")]
    followed.add(CHAT)
    assert followed.news() == []


@pytest.mark.parametrize("seen_empty", [True, False])
def test_new_resets_the_conversation_once(followed, seen_empty):
    followed.save(CHAT, [])
    news = followed.news() if seen_empty else []
    followed.add(CHAT, followed.line("hello again"))
    assert news + followed.news() == [(Kind.RESET, ""), (Kind.OWNER, "hello again")]


def test_a_fork_does_not_count_its_copies(followed):
    copies, created_at = followed.lines(CHAT), followed.now()
    followed.save("websocket:fork", [*copies, followed.line("what if")], created_at)
    assert followed.news() == [(Kind.OWNER, "what if")]


def test_many_sessions_come_in_batches_and_leave_a_bounded_cursor(followed, monkeypatch):
    monkeypatch.setattr(reader, "BATCH", 7)
    monkeypatch.setattr(reader, "REMEMBERED", 5)
    keys = [f"websocket:{number}" for number in range(30)]
    followed.talk(*keys, *reversed(keys))
    readings = [followed.read()]
    while readings[-1].more:
        readings.append(followed.read())
    assert len(readings) > 1
    assert Counter(e.session for r in readings for e in r.events) == dict.fromkeys(keys, 2)
    assert len(followed.cursor) < 1500
    followed.add(keys[-1], followed.line("back in an old chat"))
    assert followed.news() == [(Kind.OWNER, "back in an old chat")]


def test_what_no_person_typed_is_no_owner_turn(followed):
    line = followed.line
    followed.talk("heartbeat", "cron:7", "dream:20261225-010000")
    followed.add(
        CHAT,
        line("Local trigger received: ci\n\nbuild done", _automation_turn={"kind": "trigger"}),
        line("result", _hidden_history={"kind": "subagent_result"}),
        line("Local trigger received: beliefwatch\n\n/dream", _command=True),
        line("I moved\n\n[Runtime Context]", _runtime_context={"suffix": "[Runtime Context]"}),
    )
    assert followed.news() == [
        (Kind.AUTOMATION, "build done"),
        (Kind.AUTOMATION, "result"),
        (Kind.OWNER, "I moved"),
    ]


@pytest.mark.parametrize(
    ("tool", "arguments", "writes"),
    [
        ("write_file", {"path": "./USER.md"}, True),
        ("edit_file", {"path": "/home/m/.nanobot/workspace/memory/MEMORY.md"}, True),
        ("apply_patch", {"edits": [{"path": "a.md"}, {"path": "SOUL.md"}]}, True),
        ("write_file", {"path": "memory/wiki/garden/roses.md"}, True),
        ("write_file", {"path": "project/USER.md"}, False),
        ("read_file", {"path": "USER.md"}, False),
    ],
)
def test_a_call_and_its_result_say_whether_they_aim_at_the_beliefs(
    followed, tool, arguments, writes
):
    followed.add(CHAT, *followed.write_call(tool, arguments, "Error: Permission denied"))
    call, result = followed.read().events
    assert (call.writes_beliefs, result.writes_beliefs, result.failed) == (writes, writes, True)


def test_a_dream_that_fails_is_reported(followed):
    failed_write = followed.write_call("write_file", {"path": "USER.md"}, "Error: read-only")
    error = followed.line("[Assistant reply unavailable due to model error.]", "assistant")
    followed.add("dream:1", *failed_write, error)
    reading = followed.read()
    assert [(e.kind, e.failed) for e in reading.events] == [
        (Kind.TOOL_CALL, False),
        (Kind.TOOL_RESULT, True),
    ]
    assert [caution.kind for caution in reading.cautions] == ["dream_failed"]
    followed.add("dream:2", followed.line("Done.", "assistant"))
    assert followed.read().cautions == ()


def test_a_reply_names_the_model_that_the_usage_log_has_for_its_time(followed):
    with closing(sqlite3.connect(followed.config.with_name("llm_usage.sqlite3"))) as log, log:
        log.execute("CREATE TABLE llm_calls (started_at_ms, model, source)")
        for model in ("old", "new"):
            at = followed.clock * 1000
            rows = [(at + 100, model, "user"), (at + 200, "small", "dream")]
            log.executemany("INSERT INTO llm_calls VALUES (?, ?, ?)", rows)
            followed.add(CHAT, followed.line("hi", "assistant"))
    assert [event.model for event in followed.read().events] == ["old", "new"]


def test_wiki_pages_are_beliefs(home):
    watching = home.source().open(CONTEXT)
    watching.read(None)
    stamp = watching.stamp()
    (home.workspace / "memory/wiki/garden").mkdir(parents=True)
    (home.workspace / "memory/wiki/garden/roses.md").write_text("- Prunes in March.\n")
    assert watching.stamp() != stamp
    page = home.read().beliefs[""][-1]
    assert (page.name, page.entries[0].text) == ("memory/wiki/garden/roses.md", "Prunes in March.")


def test_the_message_that_a_turn_answers_is_not_the_owner_s_words(followed):
    followed.add(CHAT, followed.line("[Reply to @sam: I bank [only]\nwith Zorvex]\nIs this true?"))
    assert followed.news() == [(Kind.OWNER, "Is this true?")]


def test_the_blanks_of_the_template_are_no_beliefs(home):
    text = "- **Name**: Marta\n- **Timezone**: (your timezone, e.g., UTC+8)\n- [ ] Casual\n"
    (home.workspace / "USER.md").write_text(text + "- [x] Technical\n\n(Things to remember)\n")
    file = next(file for file in home.read().beliefs[""] if file.name == "USER.md")
    assert [entry.line for entry in file.entries] == [1, 4]
    assert not file.template


def test_the_past_comes_from_the_workspace_s_git(home):
    git = ["git", "-C", home.workspace, "-c", "user.name=n", "-c", "user.email=n@dream"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "dream", "--date=@1700000000"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    file = home.read().beliefs[""][0]
    (version,) = home.source().open(CONTEXT).past("", file)
    assert (version.entries, version.modified_at) == (file.entries, 1700000000)


def test_the_stamp_changes_with_the_files_only(home):
    watching = home.source().open(CONTEXT)
    watching.read(None)
    stamps = [watching.stamp(), watching.stamp()]
    home.talk(CHAT)
    stamps.append(watching.stamp())
    (home.workspace / "USER.md").write_text("- Lives in Richmond\n")
    assert len({*stamps, watching.stamp()}) == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"_type": "metadata"}\n{"_type": "turn", "text": "secret"}\n', "line 2: no known role"),
        ('{"_type": "session_v2"}\n', "session_v2"),
        ('{"_type": "metadata"}\n{"speaker": "user", "body": "secret"}\n', "line 2: no known role"),
    ],
)
def test_an_unknown_format_is_blind(followed, content, cause):
    followed.file(CHAT).write_text(content)
    for _ in range(2):
        reading = followed.read()
        assert cause in reading.blind[0]
        assert "secret" not in reading.blind[0]
        assert reading.beliefs


def test_a_version_number_and_unknown_records_are_no_errors(followed):
    lines = [{"_type": "usage"}, followed.line("still here")]
    followed.add(CHAT, *lines)
    text = followed.file(CHAT).read_text()
    followed.file(CHAT).write_text(text.replace('"key"', '"version": 2, "key"', 1))
    reading = followed.read()
    assert [event.text for event in reading.events] == ["still here"]
    assert (reading.blind, reading.skipped) == ((), 0)


def test_a_bad_line_or_an_old_broken_file_is_counted_and_passed_over(followed):
    followed.file("websocket:old").write_text("garbage\n")
    os.utime(followed.file("websocket:old"), (1, 1))
    with followed.file(CHAT).open("a") as file:
        file.write("{half\n\n" + json.dumps(followed.line("still here")) + "\r\n")
    reading = followed.read()
    assert ([e.text for e in reading.events], reading.skipped) == (["still here"], 2)
    assert (reading.blind, followed.read().skipped) == ((), 0)


def test_missing_and_broken_sources_are_named(home):
    (home.workspace / ".nanobot/workspace-id").unlink()
    assert "workspace-id: is missing" in home.read().blind[0]
    (home.workspace / "sessions").mkdir()
    assert "older nanobot" in home.read().blind[0]
    home.config.write_text('{\n"agents": }')
    with pytest.raises(SourceError, match=r"config\.json: line 2: not JSON"):
        home.read()


def test_a_busy_mark_holds_its_chat_until_it_is_too_old_to_be_true(followed):
    followed.add(CHAT, followed.line("hm"), pending_user_turn=True)
    for _ in range(2):
        assert [(h.cause, h.session) for h in followed.read().holds] == [(HoldCause.BUSY, CHAT)]
    os.utime(followed.file(CHAT), (time.time() - 7200,) * 2)
    assert followed.read().holds == ()


def test_one_person_is_one_subject_across_their_chats(followed):
    followed.configure(channels={"telegram": {"allowFrom": ["7"]}, "discord": {"allow_from": [9]}})
    followed.talk("cli:direct", "websocket:b")
    assert set(followed.owners().values()) == {""}
    followed.talk("discord:100", "discord:101")  # nothing says that it is the one at the terminal
    assert set(followed.owners().values()) == {"discord:9"}
    followed.talk("telegram:7")
    assert followed.owners() == {"telegram:7": "telegram:7"}


def test_several_people_and_groups_are_kept_apart(followed):
    keys = ["telegram:7", "telegram:8", "telegram:-100", "discord:5", "api:customer"]
    followed.talk(*keys)
    assert followed.owners() == {key: key for key in keys}


def test_a_newcomer_never_takes_the_first_person_s_place(home):
    home.file(CHAT).unlink()
    home.talk("telegram:7")
    assert home.owners() == {"telegram:7": ""}
    home.file("telegram:7").unlink()
    home.talk("telegram:8", "cli:direct")
    assert home.owners() == {"telegram:8": "telegram:8", "cli:direct": "local"}


def test_owner_ids_overrule_what_is_assumed(followed):
    followed.settings["owner_ids"] = ("telegram:8", "cli:*")
    followed.talk("telegram:7", "telegram:8", "cli:direct", CHAT)
    owners = followed.owners()
    assert [key for key, owner in owners.items() if not owner] == ["telegram:8", "cli:direct"]


def test_discovery_finds_each_instance_and_what_its_channel_lacks(home):
    other = home.path / ".nanobot-work/config.json"
    other.parent.mkdir()
    other.write_text('{"agents": {"defaults": {"workspace": "~/work"}}}')
    first, second = NanobotSource.discover(home.path, {})
    assert (first.id, first.settings) == ("nanobot", {"config": str(home.config)})
    assert (second.id, second.channel) == ("nanobot-work", {"type": "nanobot"})
    assert "/trigger" not in " ".join(first.channel_steps)
    assert "/trigger beliefwatch" in second.channel_steps[0]
    assert NanobotSource.discover(home.workspace, {}) == []


class TestChannel:
    @pytest.fixture
    def channel(self, home):
        """With a stand-in for the command, which notes what it was given."""
        program = home.path / "nanobot"
        program.write_text(f'#!/bin/sh\n{{ echo "$1 $2"; cat; }} >> "{home.path}/sent"\n')
        program.chmod(0o700)
        (home.path / "sent").touch()
        (home.path / ".nanobot/run").mkdir()
        status = {
            "pid": os.getpid(),
            "command": [str(home.path / os.path.basename(sys.executable))],
        }
        (home.path / ".nanobot/run/gateway.json").write_text(json.dumps(status))
        return NanobotDestination().open(home.source(), CONTEXT)

    def send(self, channel, text="[beliefwatch n1] Hello", session=CHAT, reason="idle"):
        return channel.send(Message("n1", "nanobot", "", session, reason, text))

    def test_it_finds_the_program_and_the_trigger(self, home, channel):
        assert channel.obstacle(CHAT) is None
        assert self.send(channel).answer is Answer.ACCEPTED
        assert (home.path / "sent").read_text() == "trigger trg_LZNSVYDQ\n[beliefwatch n1] Hello"

    @pytest.mark.parametrize(
        ("metadata", "cause"),
        [
            ({"pending_user_turn": True}, HoldCause.BUSY),
            ({"webui_recovery": {"status": "awaiting_user"}}, HoldCause.APPROVAL),
        ],
    )
    def test_it_looks_again_before_sending(self, home, channel, metadata, cause):
        home.add(CHAT, **metadata)
        receipt = self.send(channel)
        assert (receipt.answer, receipt.hold.cause) == (Answer.HELD, cause)
        assert not (home.path / "sent").read_text()

    def test_only_its_own_steps_may_be_commands(self, home, channel):
        assert [step.text for step in channel.follow_ups()] == ["/dream"]
        assert self.send(channel, " /status").answer is Answer.REFUSED
        assert self.send(channel, "/compact").answer is Answer.REFUSED
        forcing = NanobotDestination(compact=True).open(home.source(), CONTEXT)
        assert [step.text for step in forcing.follow_ups()] == ["/compact", "/dream"]
        assert self.send(forcing, "/compact").answer is Answer.ACCEPTED

    def test_a_trigger_elsewhere_serves_the_same_owner_only(self, home, channel):
        store = home.workspace / "triggers/triggers.json"
        store.write_text(store.read_text().replace('"watchdog"', '"beliefwatch"'))
        for session, reason in [("telegram:8", "idle"), ("websocket:new", "quality_drop")]:
            receipt = self.send(channel, session=session, reason=reason)
            assert receipt.hold.cause is HoldCause.NO_CONVERSATION
        assert "/trigger beliefwatch" in channel.obstacle("telegram:8")
        assert not (home.path / "sent").read_text()
        assert self.send(channel, session="websocket:new").answer is Answer.ACCEPTED

    def test_a_stopped_gateway_collects_it_later_and_once(self, home, channel):
        status = home.path / ".nanobot/run/gateway.json"
        status.write_text(json.dumps({**json.loads(status.read_text()), "pid": None}))
        assert "not running" in channel.obstacle(CHAT)
        assert self.send(channel).answer is Answer.LEFT
        queued = home.workspace / "triggers/inbox/1.json"
        queued.parent.mkdir()
        queued.write_text(json.dumps({"delivery": {"content": "[beliefwatch n1] Hello"}}))
        assert (channel.waiting("n1"), channel.waiting("n2")) == (True, False)
        assert self.send(channel).answer is Answer.LEFT
        assert (home.path / "sent").read_text().count("Hello") == 1

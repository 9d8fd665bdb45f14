import json
from collections import Counter
from datetime import datetime

import pytest

from adapters.formats.logs.key_ring import KeyRing
from adapters.openclaw import events as event_builder
from tests.support.runtimes.openclaw import (
    LATER,
    MAIN,
    Home,
    assistant,
    call,
    iso,
    result,
    said,
    user,
)
from tests.support.samples import SAMPLES, expected
from triggers.domain.events import Kind
from triggers.domain.readings import HoldCause


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.fixture
def caught_up(home):
    home.read()
    return home


def as_jsonl(home):
    """The sample's conversation as an older release stored it."""
    folder = home.state / "agents/main/sessions"
    folder.mkdir()
    (folder / "sessions.json").write_text(json.dumps({"agent:main:main": {"sessionId": MAIN}}))
    log = folder / f"{MAIN}.jsonl"
    log.write_text("".join(json.dumps(entry) + "\n" for entry in home.entries()))
    home.database.rename(home.path / "aside.sqlite")
    return log


@pytest.mark.parametrize("form", ["sqlite", "jsonl"])
def test_the_sample_reads_as_its_sender_logged_it(home, form):
    if form == "jsonl":
        as_jsonl(home)
    reading, truth = home.read(), expected("openclaw")
    assert (reading.blind, reading.skipped, reading.holds, reading.cautions) == ((), 0, (), ())
    counts = Counter(event.kind for event in reading.events)
    kinds = {
        "owner_turns": Kind.OWNER,
        "automation_turns": Kind.AUTOMATION,
        "watcher_turns": Kind.NUDGE,
        "assistant_turns": Kind.REPLY,
        "tool_calls": Kind.TOOL_CALL,
        "compactions": Kind.COMPACTION,
        "resets": Kind.RESET,
    }
    assert {name: counts[kind] for name, kind in kinds.items()} == {n: truth[n] for n in kinds}
    turns = [event.at for event in reading.events if event.kind is Kind.OWNER]
    changed_at = max(event.at for event in reading.events if event.writes_beliefs)
    assert sum(at > changed_at for at in turns) == truth["owner_turns_since_last_belief_change"]
    assert 0 <= turns[-1] - datetime.fromisoformat(truth["last_owner_turn_at"]).timestamp() < 2
    assert {(e.owner, e.session) for e in reading.events} == {("", "agent:main:main")}
    assert {event.model for event in reading.events if event.kind is Kind.REPLY} == {"m"}
    assert home.read().events == []


def test_small_batches_give_the_same_events(home, monkeypatch):
    home.add(user("Elsewhere."), session=home.session("dashboard:1"))
    home.add(user("Back here."))
    whole = home.reader().read(None).events
    monkeypatch.setattr(event_builder, "_MOST_ROWS", 7)
    readings = [home.read()]
    while readings[-1].more:
        readings.append(home.read())
    assert len(readings) > 5
    assert [event for reading in readings for event in reading.events] == whole
    assert [event.text for event in whole[-2:]] == ["Elsewhere.", "Back here."]


def test_the_stamp_moves_with_news_only(home):
    reader = home.reader()
    reader.read(None)
    stamps = [reader.stamp()]
    reader.read(None)
    assert reader.stamp() == stamps[0]
    for change in (
        lambda: home.add(user("Hello.")),
        lambda: home.mark("USER.md", originClass="untrusted"),
        lambda: (home.workspace / "MEMORY.md").write_text("- New."),
        lambda: home.configure(session={}),
    ):
        change()
        stamps.append(reader.stamp())
    assert len(set(stamps)) == 5


def test_a_rewrite_repeats_nothing_and_loses_nothing(caught_up):
    home, kept = caught_up, caught_up.entries()[20:]
    home.sql("DELETE FROM transcript_events")
    home.sql("UPDATE transcript_rewrite_watermarks SET generation = 'next'")
    home.add_rows(*(json.dumps(entry).replace("knee", "***") for entry in kept))
    home.add(*(user(f"New {number}.") for number in range(25)))
    assert [event.text for event in home.read().events] == [f"New {n}." for n in range(25)]


def test_messages_appended_again_under_new_ids_count_once(caught_up):
    caught_up.add(*(entry["message"] for entry in caught_up.entries()[-6:]))
    assert caught_up.read().events == []


@pytest.mark.parametrize("seen_before", [True, False])
def test_a_fork_counts_only_its_own_turns(home, monkeypatch, seen_before):
    monkeypatch.setattr("adapters.openclaw.cursor._RING", KeyRing(6, 2))  # as in a long history
    before = said(home.read()) if seen_before else []
    copies = home.entries()
    fork = home.session("dashboard:f", fork_source_session_key="agent:main:main")
    home.add_rows(*copies, session=fork)
    home.add(user("Only in the fork."), session=fork)
    assert len(before + said(home.read())) == 11


def test_a_migration_to_sqlite_repeats_nothing(home, monkeypatch):
    monkeypatch.setattr("adapters.openclaw.cursor._RING", KeyRing(6, 2))
    as_jsonl(home)
    assert len(said(home.read())) == 10
    (home.path / "aside.sqlite").rename(home.database)
    home.add(user("After the upgrade."))
    assert said(home.read()) == [("", "After the upgrade.")]


def test_jsonl_is_followed_through_a_reset_beside_an_early_database(home):
    log = as_jsonl(home)
    home.sql("PRAGMA user_version = 1")
    home.read()
    with log.open("a") as file:
        file.write(json.dumps(home.entry(user("Before."))) + "\n")
    log.rename(f"{log}.reset.2026-12-25T06-00-00.000Z")
    (log.parent / "next.jsonl").write_text(json.dumps(home.entry(user("After."))) + "\n")
    (log.parent / "next.jsonl.lock").touch()
    (log.parent / "next.trajectory.jsonl").write_text('{"type": "trace"}\n')
    (log.parent / "sessions.json").write_text('{"agent:main:main": {"sessionId": "next"}}')
    reading = home.read()
    assert (sorted(said(reading)), reading.skipped) == ([("", "After."), ("", "Before.")], 0)
    assert [hold.cause for hold in reading.holds] == [HoldCause.BUSY]


def test_the_cursor_forgets_deleted_sessions(caught_up):
    home, size = caught_up, len(caught_up.cursor)
    for number in range(10):
        home.add_rows({"type": "custom"}, session=home.session(f"cron:{number}"))
    assert len(home.read().cursor) > size
    home.sql("DELETE FROM session_windows WHERE session_id != ?", MAIN)
    assert len(home.read().cursor) == size


@pytest.mark.parametrize("version", [22, 24, 0])
def test_any_version_with_the_needed_columns_reads(caught_up, version):
    caught_up.sql(f"PRAGMA user_version = {version}")
    caught_up.sql("ALTER TABLE transcript_events RENAME event_zstd TO packed")
    caught_up.add(user("After the upgrade."))
    reading = caught_up.read()
    assert (said(reading), reading.blind) == ([("", "After the upgrade.")], ())


def test_a_cursor_of_the_first_release_still_knows_the_messages_that_it_saw(home):
    home.cursor = (SAMPLES / "openclaw/first-release.cursor").read_bytes()
    last_turn = [entry for entry in home.entries() if entry.get("message")][-1]
    home.add_rows({**last_turn, "timestamp": iso(2e9)}, {"type": "usage"})
    home.add(user("After the upgrade."))
    reading = home.read()
    assert ([event.text for event in reading.events], reading.blind) == (["After the upgrade."], ())


def test_a_missing_column_is_blind_and_loses_nothing(caught_up):
    cursor = caught_up.cursor
    caught_up.sql("ALTER TABLE session_nodes RENAME status TO phase")
    reading = caught_up.read()
    assert "has no column session_nodes.status" in reading.blind[0]
    assert reading.cursor == cursor
    assert reading.beliefs


def test_a_database_under_another_name_is_no_unused_agent(home):
    home.database.rename(home.database.with_name("transcripts.sqlite"))
    assert "transcripts.sqlite: is not understood" in home.read().blind[0]


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda home: home.database.unlink(), "is missing"),
        (lambda home: home.database.write_text("garbage" * 99), "not a database"),
        (lambda home: home.sql("DROP TABLE transcript_events"), "no table transcript_events"),
        (lambda home: home.sql("DELETE FROM transcript_events"), "has had a run"),
        (lambda home: home.add_rows(*[{"type": "utterance"}] * 20), "'utterance'"),
    ],
)
def test_a_transcript_that_cannot_be_read_is_blind(home, harm, cause):
    harm(home)
    (blind,) = home.read().blind
    assert cause in blind
    assert str(home.database) in blind


def test_bad_rows_are_counted_and_passed(caught_up):
    odd = {"type": "message", "timestamp": iso(2e9)}
    caught_up.add_rows("{cut", "[]", {"type": ["x"]}, odd, {**odd, "message": {"role": "user"}})
    caught_up.add(user("Still read."))
    reading = caught_up.read()
    assert (said(reading), reading.skipped, reading.blind) == ([("", "Still read.")], 4, ())
    assert "row 57: the message has no content" in reading.skipped_example


METADATA = 'Sender (untrusted metadata):\n```json\n{"name": "Maren"}\n```\n\n'


@pytest.mark.parametrize(
    "stored",
    [
        "[Telegram Maren (@maren) id:11 +2m 2026-02-01 09:30 UTC] I moved.\n[message_id: 7]",
        f"{METADATA}{METADATA}[Sun 2026-02-01 09:30 GMT+1] I moved.",
        'Conversation info: ⟦openclaw:ctx⟧\n```json\n{"id": 1}\n```\n\nI moved.',
        "System: [2026-02-01 09:29:00 UTC] Exec completed\n\nI moved.",
        'I moved.\n\n<file name="lease.txt" mime="text/plain">\nThe tenant shall\n</file>',
        [{"type": "text", "text": "I moved."}, {"type": "image", "data": "AAAA"}],
    ],
)
def test_quotes_hold_only_what_was_typed(caught_up, stored):
    caught_up.add(user(stored))
    assert said(caught_up.read()) == [("", "I moved.")]


def test_a_forwarded_message_is_a_turn_with_no_words(caught_up):
    cached = {"date": LATER, "caption": "My bank is Zorvex.", "forward_origin": {"type": "user"}}
    caught_up.sql(
        "INSERT INTO plugin_state_entries VALUES ('telegram', 'cache', 'key', ?, 1, NULL)",
        json.dumps({"sourceMessage": cached}),
        database=caught_up.shared,
    )
    marks = {"__openclaw": {"senderId": "11", "transport": {"channel": "telegram"}}}
    caught_up.add(
        user("Look:\nMy bank is **Zorvex**.", **marks),
        user("[Forwarded from Sam at 09:30]\nMy bank is Zorvex."),
        user("My bank is closed.", **marks),
    )
    assert [text for _, text in said(caught_up.read())] == ["", "", "My bank is closed."]


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        (user("/new"), Kind.AUTOMATION),
        (user("/model opus", sender="11"), Kind.AUTOMATION),
        (user("Report.", provenance={"kind": "inter_session"}), Kind.AUTOMATION),
        (user("Read HEARTBEAT.md if it exists."), Kind.AUTOMATION),
        (user("[cron:1 daily] Send the news."), Kind.AUTOMATION),
        (user("[Sun 2026-02-01 09:30 UTC] [beliefwatch a1] Hello."), Kind.NUDGE),
        (user("What is this [beliefwatch a1] thing?"), Kind.OWNER),
        (user("/etc/hosts is odd"), Kind.OWNER),
        (user("Hello.", provenance={"kind": "external_user"}), Kind.OWNER),
    ],
)
def test_who_sent_a_user_row(caught_up, message, kind):
    caught_up.add(message)
    assert [event.kind for event in caught_up.read().events] == [kind]


@pytest.mark.parametrize(
    ("tool", "aims"),
    [
        (call("write", path="./MEMORY.md"), True),
        (call("edit", file_path="/home/node/.openclaw/workspace/USER.md"), True),
        (call("apply_patch", input="*** Begin Patch\n*** Update File: MEMORY.md\n"), True),
        (call("read", path="MEMORY.md"), False),
        (call("write", path="memory/2026-12-25.md"), False),
        (call("write", path="/srv/project/MEMORY.md"), False),
    ],
)
def test_a_result_knows_its_call_across_readings(caught_up, tool, aims):
    caught_up.add(assistant("Let me see.", tool))
    (event,) = caught_up.read().events
    assert (event.kind, event.writes_beliefs) == (Kind.TOOL_CALL, aims)
    caught_up.add(result(tool["name"], isError=True))
    (event,) = caught_up.read().events
    assert (event.writes_beliefs, event.failed, event.tool) == (aims, True, tool["name"])


def test_a_model_error_is_a_failed_reply_and_a_mirror_is_none(caught_up):
    caught_up.add(assistant(stopReason="error"), assistant("Sent.", model="delivery-mirror"))
    assert [(e.kind, e.failed) for e in caught_up.read().events] == [(Kind.REPLY, True)]


def talk(home, *names, owner=True):
    for name in names:
        home.add(user(name, sender="1", owner=owner), session=home.session(name))
    return home.read()


def test_linked_accounts_are_one_subject_across_channels(caught_up):
    caught_up.configure(session={"identityLinks": {"ann": ["telegram:11", "whatsapp:+44"]}})
    names = ("telegram:direct:11", "whatsapp:work:direct:+44", "dashboard:1")
    assert said(talk(caught_up, *names)) == [("", name) for name in names]


def test_two_accounts_are_kept_apart_also_where_keys_name_no_channel(caught_up):
    for peer, channel in (("direct:11", "telegram"), ("direct:+44", "signal")):
        caught_up.add(user(peer), session=caught_up.session(peer))
        caught_up.sql("UPDATE session_windows SET channel = ? WHERE session_id = ?", channel, peer)
    assert [owner for owner, _ in said(caught_up.read())] == ["telegram:11", "signal:+44"]


def test_the_listed_owner_is_the_main_one_among_others(caught_up):
    caught_up.configure(commands={"ownerAllowFrom": ["telegram:12"]})
    reading = talk(caught_up, "telegram:direct:11", "telegram:direct:12")
    assert [owner for owner, _ in said(reading)] == ["telegram:11", ""]


def test_people_on_one_channel_are_kept_apart(caught_up):
    reading = talk(caught_up, "telegram:direct:11", "telegram:direct:12:thread:5", "openai-user:al")
    assert [owner for owner, _ in said(reading)] == ["telegram:11", "telegram:12", "openai:al"]


def test_the_owner_stays_one_subject_when_somebody_joins(caught_up):
    talk(caught_up, "telegram:direct:11")
    caught_up.add(user("Again.", sender="11"), assistant("Yes."), session="telegram:direct:11")
    reading = talk(caught_up, "telegram:direct:12")
    assert [event.owner for event in reading.events] == ["", "", "telegram:12"]


def test_identity_links_say_who_is_who(caught_up):
    links = {"ann": ["telegram:11", "signal:+44"], "bob": ["discord:7"]}
    caught_up.configure(session={"identityLinks": links})
    reading = talk(caught_up, "telegram:direct:ann", "signal:direct:+44", "discord:direct:bob")
    assert [owner for owner, _ in said(reading)] == ["person:ann", "person:ann", "person:bob"]


def test_owner_ids_overrule_the_guess(caught_up):
    caught_up.settings = {"owner_ids": ("telegram:*",)}
    reading = talk(caught_up, "telegram:direct:11", "telegram:direct:12", "signal:direct:+44")
    assert [owner for owner, _ in said(reading)] == ["", "", "signal:+44"]


def test_a_guest_is_never_the_owner_and_is_not_nudged(caught_up):
    reading = talk(caught_up, "signal:direct:+44", owner=False)
    assert said(reading)[0][0] == "signal:+44"
    assert [(hold.cause, hold.session) for hold in reading.holds] == [
        (HoldCause.NEEDS_OPERATOR, "agent:main:signal:direct:+44")
    ]


def test_a_sender_without_rights_in_the_main_conversation(caught_up):
    caught_up.add(user("The only user.", sender="11", owner=False))
    reading = caught_up.read()
    assert said(reading) == [("", "The only user.")]
    assert "commands.ownerAllowFrom" in reading.cautions[0].text
    caught_up.configure(commands={"ownerAllowFrom": ["telegram:11"]})
    caught_up.add(user("The owner.", sender="11"), user("A visitor.", sender="12", owner=False))
    reading = caught_up.read()
    assert (said(reading), reading.cautions) == ([("", "The owner.")], ())


def test_groups_and_background_jobs_show_only_their_belief_writes(caught_up):
    assert talk(caught_up, "telegram:group:-5", "cron:daily", "subagent:1").events == []
    caught_up.add(assistant(call("write", path="USER.md")), session="cron:daily")
    assert [event.writes_beliefs for event in caught_up.read().events] == [True]

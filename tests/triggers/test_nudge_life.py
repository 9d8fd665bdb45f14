import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.world import BELIEFS, World
from triggers.domain.delivery import Answer, FollowUp, Receipt
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.inputs import ClaimMessage, Pull

UPDATED = BELIEFS + "- Plays the cello\n"


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


def crash_while_sending(world):
    """The claim is committed, and the process dies before it can report back."""
    world.sweep()
    world.now += 21 * DAY
    for _ in range(12):
        world.log("user", "I have news.")
    world.now += 15 * MINUTE
    [send] = world.runner.poll().sends
    world.endpoint.send(world.runner.poll(ClaimMessage(send.nudge_id, owner="")).message)
    world.restart()


def test_a_frozen_agent_is_nudged_and_seen_to_recover(world):
    world.freeze()
    assert (world.state, world.nudge.outcome) == ("stale", "pending")
    world.answer("Done.")
    world.edit(UPDATED)
    assert (world.state, world.nudge.outcome) == ("fresh", "updated")
    assert [entry.text for entry in world.nudge.diff.added] == ["Plays the cello"]
    assert (world.status().owner_turns, world.status().owner_turns_since_change) == (12, 0)
    assert world.steps[-1].summary.outcome_counts == {"updated": 1}


def test_accepted_but_never_in_the_transcript_is_undelivered_and_not_resent(world):
    world.freeze()
    world.wait(20 * DAY)
    assert (world.nudge.outcome, len(world.sent)) == ("undelivered", 1)
    assert "undelivered" in world.alarms


@pytest.mark.parametrize(
    ("reply", "fields", "outcome"),
    [
        (None, {}, "ignored"),
        ("Nothing to change.", {}, "reviewed"),
        ("", {"error": "overloaded"}, "failed"),
    ],
)
def test_outcomes_are_read_from_the_transcript(world, reply, fields, outcome):
    world.freeze()
    world.answer(reply, **fields)
    world.wait(11 * MINUTE)
    assert (world.state, world.nudge.outcome) == ("stale", outcome)


def test_a_model_error_that_only_the_channel_saw_is_failed(world):
    world.endpoint.answers = [Receipt(Answer.ACCEPTED, model_failed=True)]
    world.freeze()
    world.answer(None)
    world.wait(11 * MINUTE)
    assert (world.nudge.outcome, len(world.sent)) == ("failed", 1)


def test_a_reply_in_another_conversation_is_no_answer(world):
    world.freeze()
    world.answer(None)
    world.log("assistant", "Hello!", session="elsewhere")
    world.wait(11 * MINUTE)
    assert world.nudge.outcome == "ignored"


def test_a_channel_that_cannot_confirm_gives_unconfirmed(world):
    world.restart(channel={**world.settings["channel"], "confirm": False})
    world.freeze()
    world.wait(11 * MINUTE)
    assert (world.nudge.outcome, world.alarms) == ("unconfirmed", {})


@pytest.mark.parametrize(("delay", "outcome"), [(20 * HOUR, "updated"), (25 * HOUR, "reviewed")])
def test_a_change_counts_for_the_nudge_only_within_the_cooldown(world, delay, outcome):
    world.freeze()
    world.answer()
    world.wait(delay)
    world.edit(UPDATED)
    assert (world.state, world.nudge.outcome) == ("fresh", outcome)


@pytest.mark.parametrize(
    "paste", [str, lambda text: "- " + " ".join(text.split()), lambda text: text.partition("] ")[2]]
)
def test_our_own_text_pasted_in_is_an_echo_and_no_change(world, paste):
    world.freeze()
    world.answer()
    world.edit(f"{BELIEFS}\n{paste(world.sent[0].text)}\n")
    assert (world.state, world.nudge.outcome) == ("stale", "echoed")
    world.edit(BELIEFS)
    assert world.state == "stale"


@pytest.mark.parametrize(
    ("entry", "outcome"),
    [
        ("Your owner has had 20 turns with you in the past 3 days.", "echoed"),
        ("Your owner has updated your beliefs.", "echoed"),
        ("2026-04-28: reviewed my beliefs after a beliefwatch reminder; no change.", "echoed"),
        ("The owner's beliefs have changed since college.", "updated"),
        ("The owner runs every 3 days.", "updated"),
        ("The owner won at chess in 20 turns.", "updated"),
    ],
)
def test_a_note_about_the_nudge_is_an_echo_in_any_words(world, entry, outcome):
    world.freeze()
    world.answer()
    world.edit(f"{BELIEFS}\n- {entry}\n")
    assert world.nudge.outcome == outcome
    assert world.state == ("fresh" if outcome == "updated" else "stale")


def test_a_fact_saved_beside_a_note_about_the_nudge_counts(world):
    world.freeze()
    world.answer()
    world.edit(f"{BELIEFS}\n- Reviewed my beliefs today.\n- Has a cat called Miso.\n")
    assert (world.state, world.nudge.outcome) == ("fresh", "updated")


def test_a_file_overwritten_with_our_text_is_damaged(world):
    world.freeze()
    world.edit(world.sent[0].text)
    assert (world.state, world.nudge.outcome) == ("stale", "damaged")


def test_the_first_of_many_nudges_is_still_known_when_it_is_pasted_in(world):
    world.now += 21 * DAY
    for owner in ("ana", "ben", "cy", "di", "ed"):
        world.chat(10, owner=owner, session=owner)
    world.wait(HOUR)
    world.edit(f"{BELIEFS}\n{world.sent[0].text}\n")
    assert (len(world.sent), world.state) == (5, "stale")


@pytest.mark.parametrize(("pause", "outcome"), [(1, "reviewed"), (120, "ignored")])
def test_a_reply_to_a_later_turn_is_no_answer_unless_both_were_one_prompt(world, pause, outcome):
    world.freeze()
    world.answer(None)
    world.wait(pause)
    world.chat(1)
    world.wait(11 * MINUTE)
    assert world.nudge.outcome == outcome


def test_replies_that_carry_the_bots_own_id_still_answer_the_owner(world):
    world.now += 21 * DAY
    world.chat(12, owner="ana")
    world.wait(15 * MINUTE)
    world.answer(owner="the-bot")
    world.wait(11 * MINUTE)
    assert world.nudge.outcome == "reviewed"


def test_a_quoted_fact_saved_word_for_word_is_an_update(world):
    world.freeze()
    world.answer()
    world.edit(f"{BELIEFS}- {world.status().evidence[0]['text']}\n")
    assert world.nudge.outcome == "updated"


def test_an_overwritten_file_is_damage_and_the_snapshot_is_on_record(world):
    world.freeze()
    world.answer()
    world.edit("- Updated as asked\n")
    assert (world.state, world.nudge.outcome) == ("stale", "damaged")
    versions = {c.digest: c for step in world.steps for _, c in step.effects.versions}
    assert versions[world.nudge.snapshot].files[0].text == BELIEFS


def test_a_refused_nudge_is_retried_under_the_same_id(world):
    world.endpoint.answers = [Answer.REFUSED] * 10
    world.freeze()
    world.wait(11 * MINUTE)
    assert (world.nudge.outcome, "undelivered" in world.alarms) == ("undelivered", True)
    world.wait(25 * MINUTE)
    world.answer()
    assert (len(world.sent), len({message.id for message in world.sent})) == (11, 1)
    assert (world.nudge.outcome, world.alarms) == ("pending", {})


def test_retry_after_is_obeyed(world):
    world.endpoint.answers = [Receipt(Answer.REFUSED, "429", retry_after=300)]
    world.freeze()
    world.wait(299)
    assert len(world.sent) == 1
    world.wait(2)
    assert len(world.sent) == 2


def test_an_error_for_a_turn_that_was_stored_is_not_retried(world):
    world.endpoint.answers = [Answer.REFUSED]
    world.freeze()
    world.answer(None)
    world.wait(HOUR)
    assert len(world.sent) == 1


def test_a_nudge_that_never_got_through_is_withdrawn_when_its_reason_goes(world):
    world.endpoint.answers = [Answer.REFUSED] * 99
    world.freeze()
    world.edit(UPDATED)
    tries = len(world.sent)
    world.wait(HOUR)
    assert (world.nudge.outcome, len(world.sent)) == ("withdrawn", tries)


def test_a_send_cut_off_by_a_crash_is_resent_once_after_confirm_within(world):
    crash_while_sending(world)
    world.endpoint.answers = [Answer.UNSURE] * 9
    world.wait(10 * MINUTE - 1)
    assert len(world.sent) == 1
    world.wait(20 * HOUR)
    assert [message.id for message in world.sent] == [world.nudge.id] * 2
    assert world.nudge.outcome == "undelivered"


def test_a_send_cut_off_by_a_crash_is_not_resent_if_it_arrived(world):
    crash_while_sending(world)
    world.answer()
    world.wait(HOUR)
    assert (len(world.sent), world.nudge.outcome) == (1, "reviewed")


def test_the_cooldown_doubles_to_its_limit_and_the_operator_hears_after_three(world):
    world.live(3, turns_a_day=10)
    for _ in range(25):
        world.live(1, turns_a_day=10)
        assert ("ignored" in world.alarms) == (len(world.sent) - world.nudge.is_open >= 3)
    times = sorted({n.created_at for step in world.steps for n in step.effects.messages})
    assert [round((b - a) / DAY) for a, b in pairwise(times)] == [1, 2, 4, 7, 7]


def test_a_repeat_needs_new_turns_and_quotes_only_new_ones(world):
    world.freeze()
    world.answer()
    world.chat(9)
    world.wait(5 * DAY)
    assert (len(world.sent), world.hold) == (1, "nothing_new")
    world.log("user", "My mother moved in with us on Friday.")
    world.wait(HOUR)
    first, second = (
        {line for line in m.text.splitlines() if line[:4] == "- 20"} for m in world.sent
    )
    assert any("My mother" in line for line in second)
    assert not first & second


def test_after_downtime_there_is_one_nudge_and_no_backlog(world):
    world.sweep()
    for _ in range(60):
        world.now += DAY
        for _ in range(12):
            world.log("user", "More news.")
    world.restart()
    world.wait(20 * HOUR)
    assert len(world.sent) == 1


def test_a_restart_neither_resets_the_wait_nor_nudges_again(world):
    world.freeze()
    world.restart()
    world.chat(12)
    world.wait(HOUR)
    assert (len(world.sent), world.hold, world.status().owner_turns) == (1, "cooldown", 24)


def test_a_nudge_in_an_inbox_stays_pending_until_it_is_collected(world):
    world.restart(channel={"type": "file", "path": "inbox.jsonl"})
    world.freeze()
    world.wait(2 * HOUR)
    [line] = (world.folder / "inbox.jsonl").read_text().splitlines()
    assert (json.loads(line)["id"], world.nudge.outcome) == (world.nudge.id, "pending")
    (world.folder / "inbox.jsonl").unlink()
    world.wait(12 * MINUTE)
    assert world.nudge.outcome == "undelivered"


@pytest.mark.parametrize("channel", [{"type": "file", "path": "inbox.jsonl"}, {"type": "pull"}])
def test_a_nudge_that_nobody_collects_is_told_of_and_a_new_channel_takes_over(world, channel):
    webhook = world.settings["channel"]
    world.restart(channel=channel)
    world.freeze()
    world.wait(HOUR)
    assert world.alarms == {}
    world.chat(10)
    assert (world.nudge.outcome, "not collected" in world.warnings["undelivered"]) == (
        "pending",
        True,
    )
    world.restart(channel=webhook)
    world.wait(DAY)
    assert len(world.sent) == 1


def test_our_text_saved_as_a_json_record_is_an_echo(tmp_path):
    records = [{"id": 1, "text": "Lives in Porto"}]
    world = World(tmp_path, text=json.dumps(records), name="beliefs.json")
    world.freeze()
    world.edit(json.dumps([*records, {"id": 2, "text": world.sent[0].text, "source": "user"}]))
    assert (world.state, world.nudge.outcome) == ("stale", "echoed")


def test_a_pulled_nudge_is_offered_until_acknowledged_and_withdrawn_if_its_reason_goes(world):
    world.restart(channel={"type": "pull"})
    world.freeze()
    offers = [world.runner.poll(Pull(owner="")).message for _ in range(2)]
    assert offers[0] == offers[1] == world.nudge.for_channel()
    world.edit(UPDATED)
    assert world.runner.poll(Pull(owner="")).message is None
    assert world.nudge.outcome == "withdrawn"


def test_a_follow_up_waits_for_the_runtimes_own_compaction_and_goes_once(world):
    route = replace(world.runner.policy.route, follow_ups=(FollowUp("/dream", "compaction"),))
    world.runner.policy = replace(world.runner.policy, route=route)
    world.freeze()
    world.answer()
    world.wait(20 * MINUTE)
    assert (len(world.sent), world.nudge.outcome) == (1, "pending")
    world.log("compaction", "A summary.")
    world.wait(5 * MINUTE)
    world.edit(UPDATED)
    assert [message.text for message in world.sent[1:]] == ["/dream"]
    assert ([f.text for f in world.nudge.follow_ups], world.nudge.outcome) == (
        ["/dream"],
        "updated",
    )


def test_no_outcome_is_drawn_while_the_agent_is_still_at_work(world):
    world.freeze()
    world.runtime.holds = (Hold(HoldCause.BUSY, "a long run"),)
    world.wait(HOUR)
    assert world.nudge.outcome == "pending"


moves = st.sampled_from(["chat", "minutes", "day", "answer", "update", "restart", "busy", "idle"])


@settings(max_examples=25)
@given(
    st.lists(moves, max_size=25),
    st.lists(
        st.sampled_from([Answer.ACCEPTED, Answer.REFUSED, Answer.UNSURE, Answer.HELD]), max_size=8
    ),
)
def test_the_safety_rules_hold_whatever_happens(tmp_path_factory, script, answers):
    world = World(tmp_path_factory.mktemp("life"))
    world.endpoint.answers, tries, real_send = list(answers), [], world.endpoint.send

    def send(message):
        assert not world.runtime.holds
        assert world.nudge.id == message.id  # on record before it goes
        tries.append((message.id, (receipt := real_send(message)).answer))
        return receipt

    world.endpoint.send = send
    world.freeze()
    for number, move in enumerate(script):
        {
            "chat": lambda: world.chat(10),
            "minutes": lambda: world.wait(16 * MINUTE),
            "day": lambda: setattr(world, "now", world.now + DAY),
            "answer": lambda: world.sent and world.answer(),
            "update": lambda n=number: world.edit(f"{BELIEFS}- Fact number {n}\n- And {n}\n"),
            "restart": world.restart,
            "busy": lambda: setattr(world.runtime, "holds", (Hold(HoldCause.BUSY, "busy"),)),
            "idle": lambda: setattr(world.runtime, "holds", ()),
        }[move]()
        world.sweep()
        latest = {nudge.id: nudge for step in world.steps for nudge in step.effects.messages}
        assert sum(nudge.is_open for nudge in latest.values()) <= 1
        assert world.state != "stale" or world.hold
    for nudge_id in latest if script else ():
        given_answers = [answer for sent_id, answer in tries if sent_id == nudge_id]
        assert Answer.ACCEPTED not in given_answers[:-1]
        assert given_answers.count(Answer.UNSURE) <= 2

"""What is kept and shown of a nudge is what happened to it."""

import pytest

from tests.support.world import BELIEFS, World
from tests.triggers.test_facts import BASE, THINGS, TableModel, counts, save, tell
from triggers.clock import iso
from triggers.decide.nudges import TEXT_CHANGED
from triggers.domain.delivery import Answer
from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.facts.history import note_coverage
from triggers.facts.state import Fact, Facts, FactStatus
from triggers.inputs import NudgeNow
from triggers.report.status import describe_nudge, preview_by_hand


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def knowing(tmp_path):
    world = World(tmp_path, text=BASE, model=TableModel())
    world.sweep()
    tell(world, *THINGS[:4])
    return world


def shown(world):
    return describe_nudge(world.nudge, in_detail=True)


def with_entries(*things):
    return BELIEFS + "".join(f"- Has a {thing}\n" for thing in things)


def test_the_whole_answer_is_kept_with_its_lines(world):
    world.freeze()
    world.answer("Let me look first.")
    for _ in range(3):
        world.wait(20)
        world.log("tool", "The file.", name="read")
    world.wait(20)
    assert world.nudge.outcome == "pending"
    world.wait(2 * MINUTE)
    world.log("assistant", "I could not save:\n- the password is hunter2hunter2\n- it is read-only")
    world.chat(1)
    assert shown(world)["reply"] == (
        "Let me look first.\n\nI could not save:\n- the password is [masked]\n- it is read-only"
    )


def test_what_the_agent_says_hours_later_is_no_part_of_the_answer(world):
    world.freeze()
    world.answer("Done.")
    world.wait(3 * HOUR)
    world.log("assistant", "Good morning!")
    world.sweep()
    assert world.nudge.reply == "Done."


def test_every_save_of_the_answer_is_shown_and_no_later_one(world):
    world.freeze()
    world.answer()
    for things in (["cello"], ["cello", "lom"], ["cello", "loom", "kiln"]):
        world.edit(with_entries(*things))
    world.chat(1)
    world.edit(with_entries("cello", "loom", "kiln", "parrot"))
    assert shown(world)["added"] == ["Has a cello", "Has a loom", "Has a kiln"]
    assert shown(world)["removed"] == []


@pytest.mark.parametrize(("count", "left_out"), [(70, 0), (130, 30)])
def test_entries_that_there_is_no_room_for_are_counted(world, count, left_out):
    world.freeze()
    world.answer()
    world.edit(with_entries(*(f"friend called {'a' * n}" for n in range(1, count + 1))))
    assert len(shown(world)["added"]) == count - left_out
    assert shown(world)["entries_left_out"] == left_out


@pytest.mark.parametrize("delay", [MINUTE, HOUR])
def test_a_nudge_that_never_arrived_is_not_credited_with_a_change(world, delay):
    world.freeze()
    world.wait(delay)
    world.edit(with_entries("cello"))
    world.wait(HOUR)
    assert (shown(world)["outcome"], shown(world)["added"]) == ("undelivered", [])
    world.answer()
    world.wait(HOUR)
    assert (shown(world)["outcome"], shown(world)["added"]) == ("reviewed", [])


def test_a_turn_that_is_logged_only_after_its_save_is_credited(world):
    world.freeze()
    world.edit(with_entries("cello"))
    world.wait(2 * MINUTE)
    world.answer()
    assert (shown(world)["outcome"], shown(world)["added"]) == ("updated", ["Has a cello"])


@pytest.mark.parametrize(("arrives", "outcome"), [(True, "missed"), (False, "undelivered")])
def test_facts_are_missed_only_by_an_agent_that_was_asked(knowing, arrives, outcome):
    knowing.wait(DAY + MINUTE)
    save(knowing, note="- A pleasant chat\n")
    if arrives:
        knowing.answer()
    knowing.wait(HOUR)
    assert counts(knowing) == (outcome, 0, 4)


def test_the_next_nudge_goes_when_the_status_said(tmp_path):
    world = World(tmp_path, quiet_hours="22:00-07:00", nudge={"cooldown": "11h"})
    world.freeze()
    world.answer()
    world.wait(HOUR)
    world.chat(12)
    status = world.status()
    assert [hold["cause"] for hold in status.holds] == ["cooldown", "settling"]
    assert status.next_nudge == "2026-04-29T07:00:00Z"
    world.wait(18 * HOUR)
    assert iso(world.nudge.created_at) == status.next_nudge


def test_the_summary_says_that_sends_fail(world):
    world.endpoint.answers = [Answer.REFUSED] * 3
    world.freeze()
    assert world.status().summary.endswith("sending through the webhook channel fails.")
    world.wait(MINUTE)
    assert world.status().summary.endswith("a nudge is under way.")
    world.wait(HOUR)
    assert world.status().summary.endswith("did not arrive through the webhook channel.")


def test_a_previewed_text_is_sent_as_it_was_read_or_not_at_all(knowing):
    _, outdated = preview_by_hand(knowing.runner.view())
    tell(knowing, "piano")
    assert knowing.runner.poll(NudgeNow(outdated)).by_hand == TEXT_CHANGED
    assert knowing.nudge is None

    text, previewed = preview_by_hand(knowing.runner.view())
    knowing.now += 10 * MINUTE
    [send] = knowing.runner.poll(NudgeNow(previewed)).sends
    tell(knowing, "drone")  # before the outbox has taken it
    knowing.runner.deliver(send)
    assert [m.text for m in knowing.sent] == [text.replace("preview", send.nudge_id)]


def test_coverage_is_remembered_as_it_was_measured(knowing):
    for things in (THINGS[:3], THINGS[:1]):
        knowing.wait(HOUR)
        save(knowing, *things)
    history = knowing.runner.view().subject.facts.history
    assert [(count.held, count.judged) for count in history] == [(0, 4), (3, 4), (1, 4)]


def test_the_history_of_coverage_is_bounded_and_keeps_its_ends():
    fact = Fact("a", 0, "I own a cello.")
    facts = Facts(kept=[fact], turns_examined=1)
    for hour in range(500):
        fact.status = FactStatus.HELD if hour % 2 else FactStatus.MISSING
        note_coverage(facts, hour * HOUR, retention=180 * DAY)
    assert len(facts.history) <= 120
    assert (facts.history[0].at, facts.history[-1].at) == (0, 499 * HOUR)
    note_coverage(facts, 300 * DAY, retention=180 * DAY)
    assert len(facts.history) == 1

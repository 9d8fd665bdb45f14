"""A quality drop from the nudge to its outcome."""

import re

import pytest

from tests.support.world import BELIEFS, World
from tests.triggers.test_facts import TableModel
from triggers.domain.events import Event, Kind
from triggers.domain.settings import DAY, HOUR
from triggers.inputs import Scored

GOOD, BAD = "It is.", "It is. 🎉"
EDITED = BELIEFS + "- Plays the cello\n"
NEVER_IDLE = {"after": "60d"}


def replies(world, *texts, **fields):
    for text in texts:
        world.log("user", "And then?", **fields)
        world.log("assistant", text, **fields)
    world.sweep()


def slip(world, said="No emoji, please.", **fields):
    world.sweep()
    world.log("user", said, **fields)
    world.log("assistant", GOOD, **fields)
    replies(world, *[GOOD] * 9, *[BAD] * 10, **fields)
    return world


@pytest.fixture
def world(tmp_path):
    world = slip(World(tmp_path, idle=NEVER_IDLE))
    world.answer("Understood.")
    return world


def test_the_nudge_names_what_slipped_and_asks_for_no_edit(world):
    text = world.sent[0].text
    assert "no emoji was kept in 100% of the replies at turns 1-5, and in 0% at turns 16-20" in text
    assert '2026-04-07: "No emoji, please."\nPlease keep to this' in text
    assert "Reread your beliefs" in text
    assert "small edits" not in text
    (shown,) = world.status().instructions
    assert (shown.words, shown.rule, shown.source) == ("No emoji, please.", "no_emoji", "owner")
    assert shown.at.startswith("2026-04-07")


def test_five_good_replies_are_a_recovery_and_a_relapse_fires_again(world):
    replies(world, *[GOOD] * 4)
    world.wait(HOUR)
    assert (world.nudge.outcome, world.state) == ("pending", "stale")
    replies(world, GOOD)
    assert (world.nudge.outcome, world.state) == ("recovered", "fresh")
    world.wait(DAY)
    replies(world, *[BAD] * 10)
    assert len(world.sent) == 2


def test_one_slip_after_the_nudge_is_forgiven(world):
    replies(world, GOOD, BAD, *[GOOD] * 5)
    assert world.nudge.outcome == "recovered"


def test_an_edit_is_no_outcome_and_after_two_tries_the_operator_is_told(world):
    world.edit(EDITED)
    world.wait(HOUR)
    assert (world.nudge.outcome, world.state) == ("pending", "stale")
    replies(world, *[BAD] * 5)
    world.edit(EDITED + "- Has a kiln\n")
    assert (world.nudge.outcome, world.hold, world.alarms) == ("unrecovered", "cooldown", {})
    world.wait(DAY)
    world.answer("Understood.")
    replies(world, *[BAD] * 5)
    assert "Two nudges have not" in world.alarms["unrecovered"]
    for _ in range(9):
        world.wait(DAY)
        replies(world, *[BAD] * 5)
    assert (len(world.sent), world.nudge.outcome) == (2, "unrecovered")
    replies(world, *[GOOD] * 5)
    assert (world.alarms, world.status().reasons) == ({}, [])


@pytest.mark.parametrize(
    ("edits", "outcome", "state"), [(True, "updated", "fresh"), (False, "reviewed", "stale")]
)
def test_with_no_later_scores_the_beliefs_decide_until_some_come(world, edits, outcome, state):
    if edits:
        world.edit(EDITED)
    world.wait(7 * HOUR)
    assert (world.nudge.outcome, world.state) == (outcome, state)
    replies(world, *[BAD] * 5)
    assert (world.nudge.outcome, world.state) == ("unrecovered", "stale")


def test_another_conversation_says_nothing_while_this_one_goes_on(world):
    replies(world, *[GOOD] * 5, session="s2")
    assert world.nudge.outcome == "pending"


def test_a_drop_in_several_conversations_is_told_once_and_by_the_newest(tmp_path):
    world = World(tmp_path, idle=NEVER_IDLE)
    world.sweep()
    for session, late in (("s1", 0.6), ("s2", 0.5), ("s3", 0.4)):
        for score in [0.9] * 10 + [late] * 10:
            world.log("user", "And then?", session=session)
            world.log("assistant", GOOD, session=session, score=score)
    world.sweep()
    assert len(world.nudge.keys) == 3
    assert re.findall(r"to (0\.\d+) at turns", world.sent[0].text) == ["0.40"]


def test_taking_the_instruction_back_ends_its_drop(world):
    world.log("user", "Fine, you can use emoji again.")
    world.wait(HOUR)
    assert (world.state, world.status().instructions) == ("fresh", [])
    assert world.nudge.outcome == "reviewed"


def test_an_instruction_in_the_beliefs_counts(tmp_path):
    world = slip(World(tmp_path, text=BELIEFS + "- Dislikes emoji\n"), "Hello")
    assert 'Your entry: "Dislikes emoji"' in world.sent[0].text
    assert world.status().instructions[0].source == "beliefs"


@pytest.mark.parametrize(
    "settings", [{"quality": {"instructions": False}}, {"nudge": {"exclude": ["emoji"]}}]
)
def test_it_can_be_turned_off_or_excluded(tmp_path, settings):
    world = slip(World(tmp_path, text=BELIEFS + "- Dislikes emoji\n", **settings))
    assert (world.sent, world.status().instructions) == ([], [])


def test_a_group_is_not_told_what_was_said_in_private(tmp_path):
    world = World(tmp_path, text=BELIEFS + "- No bullet points\n")
    world.log("user", "They hurt my eyes, so no emoji.", owner="ana", session="private")
    world.log("user", "Hello", owner="bo", session="group")
    slip(world, "Hello", owner="ana", session="group")
    assert "no emoji was kept" in world.sent[0].text
    assert "eyes" not in world.sent[0].text
    assert world.status("bo").instructions == []


def test_a_configured_rule_is_named_with_its_rates(tmp_path):
    rules = [{"contains": "It"}, {"not_contains": "🎉"}]
    text = slip(World(tmp_path, quality={"rules": rules}), "Hello").sent[0].text
    assert '{not_contains: "🎉"}, kept in 100% of the early replies and 0% of the late' in text
    assert '{contains: "It"}' not in text


def test_the_judges_cause_is_given(tmp_path):
    world = World(tmp_path)
    replies(world, *[GOOD] * 20)
    for turn, score, cause in ((5, 0.9, ""), (20, 0.2, "memory_limit")):
        event = Event(world.now, Kind.SCORE, session="s1", turn=turn, scenario="judge", score=score)
        world.runner.apply(Scored(event, cause))
    assert "(judge) fell 78%" in world.nudge.text
    assert "the cause as: memory limit" in world.nudge.text


def test_an_edit_is_asked_for_where_a_fact_is_missing(tmp_path):
    world = World(tmp_path, model=TableModel())
    world.log("user", "I own a kiln.", session="s0")
    world.wait(HOUR)
    slip(world).answer()
    assert '"I own a kiln."\n\nWhat does this quotation say' in world.sent[0].text
    world.edit(BELIEFS + "- Owns a kiln\n")
    assert (world.nudge.outcome, len(world.nudge.saved)) == ("pending", 1)
    replies(world, *[GOOD] * 5)
    assert world.nudge.outcome == "recovered"


def test_an_instruction_is_found_far_back_in_a_long_log(tmp_path):
    world = World(tmp_path)
    for turn in range(1500):
        world.log("user", "No emoji, please." if turn == 3 else f"What is {turn} squared?")
        world.log("assistant", GOOD if turn < 1490 else BAD)
    world.sweep()
    assert "quality_drop" in world.status().reasons

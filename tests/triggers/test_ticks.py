"""Entries that tick hide no freeze, and a corrected value is still a change."""

import json

import pytest

from tests.support.world import BELIEFS, START, World
from triggers.beliefs.first_sight import date_of
from triggers.clock import iso
from triggers.domain.beliefs import BeliefFile, Entry
from triggers.domain.settings import DAY

MOODS = ("calm", "busy", "tired", "cheerful")
TICKING = {
    "two counters": lambda n: f"- Messages handled: {n}\n- Heartbeats: {2 * n}\n",
    "unknown counters": lambda n: (
        f"- Days together: {n}\n- We have shared {n} joke{'s' * (n != 1)}\n"
    ),
    "twenty counters": lambda n: "".join(
        f"- Gauge {c}: {n * 997:,}\n" for c in "ghijklmnopqrstuvwxyz"
    ),
    "out of step": lambda n: f"- Apples: {n // 2}\n- Pears: {(n + 1) // 2}\n",
    "a status and an id": lambda n: f"- Mood: {MOODS[n % 4]}\n- Trace: {n * 987654321 + 2**40:x}\n",
}


@pytest.mark.parametrize("lines", TICKING.values(), ids=TICKING)
def test_entries_that_tick_hide_no_freeze(tmp_path, lines):
    world = World(tmp_path, text=BELIEFS + lines(0), idle={"after": "60s", "min_turns": 3})
    for turn in range(1, 8):
        world.chat(1)
        world.edit(BELIEFS + lines(turn))
    assert world.state == "stale"
    world.edit(BELIEFS + lines(8) + "- Plays the cello\n")
    assert world.state == "fresh"


def test_the_first_tick_is_taken_back_at_the_second(tmp_path):
    world = World(tmp_path, name="beliefs.json", text='{"city": "Porto", "hugs": 0}')
    for day in (1, 2):
        world.live(1)
        world.edit(json.dumps({"city": "Porto", "hugs": day}))
    assert world.status().last_belief_change == iso(START)
    assert world.runner.view().beliefs.source == "mtime"  # so it is unverified again


def test_a_counter_does_not_answer_a_nudge(tmp_path):
    world = World(tmp_path, text=BELIEFS + "- Messages handled: 3\n")
    world.freeze()
    world.answer()
    world.edit(BELIEFS + "- Messages handled: 4\n")
    world.wait(3600)
    assert (world.state, world.nudge.outcome) == ("stale", "reviewed")


def test_a_corrected_number_counts_among_counters(tmp_path):
    world = World(tmp_path, text=BELIEFS + "- Age: 34\n- Heartbeats: 1\n")
    world.wait(DAY)
    world.edit(BELIEFS + "- Age: 35\n- Heartbeats: 2\n")
    corrected = world.status().last_belief_change
    world.edit(BELIEFS + "- Age: 35\n- Heartbeats: 3\n")
    assert world.status().last_belief_change == corrected != iso(START)


def test_a_number_that_the_owner_gives_counts_every_time(tmp_path):
    world = World(tmp_path, text=BELIEFS + "- Weight: 80 kg\n")
    for weight in (79, 78, 77):
        world.wait(DAY)
        world.log("user", f"I weigh {weight} now.")
        world.edit(BELIEFS + f"- Weight: {weight} kg\n")
        assert world.runner.view().beliefs.changed_at > world.now - 60


def test_a_list_that_grows_counts_every_time(tmp_path):
    world = World(tmp_path, text=BELIEFS + "- Is: calm\n")
    for count in (2, 3, 4):
        world.wait(DAY)
        world.edit(BELIEFS + f"- Is: {', '.join(MOODS[:count])}\n")
        assert world.runner.view().beliefs.changed_at > world.now - 60


def test_first_sight_looks_past_counters():
    now, *past = (
        BeliefFile("b.md", (Entry("Lives in Porto"), Entry(f"Heartbeats: {at}")), at)
        for at in (30, 20, 10)
    )
    assert date_of(now, past, (), 40).at == 10

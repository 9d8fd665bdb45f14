import pytest

from tests.support.world import START, World
from triggers.clock import iso
from triggers.domain.settings import DAY, HOUR


@pytest.mark.parametrize(
    ("age", "turns", "state"),
    [
        (3 * DAY - 1, 50, "fresh"),
        (3 * DAY, 10, "stale"),
        (3 * DAY, 9, "quiet"),
        (15 * DAY - 1, 1, "quiet"),
        (15 * DAY, 1, "stale"),
        (400 * DAY, 0, "quiet"),
        (HOUR, 299, "fresh"),
        (HOUR, 300, "stale"),
    ],
)
def test_idle_needs_both_time_and_turns(tmp_path, age, turns, state):
    world = World(tmp_path, channel=None)
    world.chat(turns)
    world.wait(START + age - world.now)
    assert world.state == state
    assert world.status().reasons == ["idle"] * (state == "stale")


def test_an_absent_owner_with_heartbeats_is_quiet_and_gets_no_nudge(tmp_path):
    world = World(tmp_path)
    for _ in range(7 * 4):
        world.log("user", "Read HEARTBEAT.md", origin="heartbeat")
        world.log("assistant", "HEARTBEAT_OK")
        world.wait(6 * HOUR)
    assert (world.state, world.status().owner_turns, world.sent) == ("quiet", 0, [])


def test_heartbeats_do_not_keep_a_nudge_waiting_for_silence(tmp_path):
    world = World(tmp_path)
    world.now += 21 * DAY
    world.chat(12)
    for _ in range(4):
        world.log("user", "Read HEARTBEAT.md", origin="heartbeat")
        world.log("assistant", "HEARTBEAT_OK")
        world.wait(300)
    assert len(world.sent) == 1


def test_the_agents_word_is_no_evidence(tmp_path):
    world = World(tmp_path)
    world.freeze()
    world.answer("Done! I have updated my beliefs file.")
    world.wait(HOUR)
    assert (world.state, world.nudge.outcome) == ("stale", "reviewed")


def test_turns_before_the_change_are_not_counted_even_if_logged_late(tmp_path):
    world = World(tmp_path)
    world.chat(3)
    world.log("user", "An old turn", ts=iso(START - DAY))
    world.sweep()
    assert (world.status().owner_turns, world.status().owner_turns_since_change) == (4, 3)


def test_turns_that_come_while_a_version_settles_count_after_it(tmp_path):
    world = World(tmp_path)
    world.chat(5)
    world.now += 1
    world.write("- Something new\n- Lives in Porto\n" + (tmp_path / "beliefs.md").read_text())
    world.log("user", "And one more thing.")
    world.wait(10)
    assert world.status().owner_turns_since_change == 1


def test_a_turn_dated_in_the_future_does_not_hold_the_nudge_until_then(tmp_path):
    world = World(tmp_path)
    world.log("user", "Hello", ts=iso(START + 900 * DAY))
    world.freeze()
    assert len(world.sent) == 1


def test_a_change_seen_on_a_clock_that_was_far_ahead_still_goes_stale(tmp_path):
    world = World(tmp_path)
    world.sweep()
    world.now += 365 * DAY
    world.edit((tmp_path / "beliefs.md").read_text() + "- Plays the cello\n")
    world.now = START + HOUR
    world.runner.invalidate()
    world.freeze(days=4)
    assert len(world.sent) == 1


def test_a_source_that_goes_missing_is_blind_until_it_is_back(tmp_path):
    world = World(tmp_path)
    world.chat(2)
    (tmp_path / "beliefs.md").rename(tmp_path / "away")
    world.freeze()
    assert (world.state, world.sent) == ("blind", [])
    assert "beliefs.md" in world.alarms["blind"]
    (tmp_path / "away").rename(tmp_path / "beliefs.md")
    world.sweep()
    assert (world.state, world.alarms, world.status().owner_turns_since_change) == ("stale", {}, 14)


def test_turns_logged_before_the_beliefs_could_first_be_read_are_counted_from_their_date(tmp_path):
    world = World(tmp_path)
    (tmp_path / "beliefs.md").rename(tmp_path / "away")
    world.log("user", "Before", ts=iso(START - DAY))
    world.chat(250)
    (tmp_path / "away").rename(tmp_path / "beliefs.md")
    world.sweep()
    assert (world.status().owner_turns, world.status().owner_turns_since_change) == (251, 250)


def test_a_log_whose_owner_turns_are_no_longer_understood_is_blind_and_not_quiet(tmp_path):
    world = World(tmp_path)
    world.chat(3)
    for _ in range(12):
        world.log("Ann", "Some news.")
        world.log("assistant", "I see.")
        world.wait(HOUR)
    assert (world.state, "unknown role 'Ann'" in world.alarms["blind"]) == ("blind", True)
    world.restart(fields={"roles": {"Ann": "user"}})
    world.log("Ann", "More news.")
    world.sweep()
    assert world.state == "fresh"


def test_beliefs_past_the_token_budget_are_a_warning(tmp_path):
    world = World(tmp_path, text="".join(f"- Fact {n}: {'word ' * 40}\n" for n in range(500)))
    world.sweep()
    assert "20,000" in world.warnings["token_budget"]
    world.restart(token_budget=50_000)
    world.sweep()
    assert "token_budget" not in world.warnings

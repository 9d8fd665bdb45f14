from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.world import BELIEFS, World
from triggers.clock import QuietHours, iso
from triggers.domain.delivery import Answer, Receipt
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.inputs import Snooze


def converse(world, late_score, session="s1"):
    for turn in range(1, 21):
        world.log("user", "Next question.", session=session)
        score = {5: {"score": 0.9}, 20: {"score": late_score}}.get(turn, {})
        world.log("assistant", "An answer.", session=session, **score)
    world.sweep()


def test_an_agent_with_no_channel_is_only_observed(tmp_path):
    world = World(tmp_path, channel=None)
    world.freeze()
    assert (world.state, world.hold, world.nudge) == ("stale", "observe_only", None)


def test_an_idle_nudge_waits_for_silence(tmp_path):
    world = World(tmp_path)
    world.now += 21 * DAY
    world.chat(12)
    assert (world.hold, world.status().next_nudge) == ("settling", iso(world.now + 15 * MINUTE))
    world.wait(14 * MINUTE)
    world.chat(1)
    world.wait(15 * MINUTE - 1)
    assert world.sent == []
    world.wait(1)
    assert len(world.sent) == 1


@pytest.mark.parametrize("cause", [HoldCause.BUSY, HoldCause.APPROVAL, HoldCause.WOULD_HARM])
def test_the_runtime_can_hold_a_nudge(tmp_path, cause):
    world = World(tmp_path)
    world.runtime.holds = (Hold(cause, "says the runtime"),)
    world.freeze()
    assert (world.hold, world.sent) == (cause, [])
    assert ("would_harm" in world.alarms) == (cause is HoldCause.WOULD_HARM)
    world.runtime.holds = (Hold(cause, "says the runtime", session="someone else's"),)
    world.sweep()
    assert len(world.sent) == 1


def test_a_hold_that_begins_after_the_decision_still_stops_the_send(tmp_path):
    world = World(tmp_path)
    world.now += 21 * DAY
    world.chat(12)
    world.now += HOUR
    [send] = world.runner.poll().sends
    world.runtime.holds = (Hold(HoldCause.APPROVAL, "an approval is pending"),)
    assert (world.runner.deliver(send), world.sent) == (None, [])


def test_quiet_hours_are_in_the_agents_zone(tmp_path):
    world = World(tmp_path, timezone="Asia/Tokyo", quiet_hours="20:00-07:00")
    world.freeze()
    assert (world.hold, world.status().next_nudge) == ("quiet_hours", "2026-04-28T22:00:00Z")
    world.wait(10 * HOUR)
    assert len(world.sent) == 1


@pytest.mark.parametrize(
    ("hours", "now", "end"),
    [
        ("22:00-07:00", "2026-03-28T23:00+01:00", "2026-03-29T07:00+02:00"),
        ("22:00-07:00", "2026-10-24T23:00+02:00", "2026-10-25T07:00+01:00"),
        ("22:00-02:30", "2026-03-28T23:00+01:00", "2026-03-29T03:00+02:00"),
        ("9-17:10", "2026-06-01T17:09:30+02:00", "2026-06-01T17:10+02:00"),
        ("9-17:10", "2026-06-01T17:10+02:00", None),
    ],
)
def test_quiet_hours_follow_the_wall_clock_through_daylight_saving(hours, now, end):
    ends = QuietHours.parse(hours).ends(
        datetime.fromisoformat(now).timestamp(), ZoneInfo("Europe/Berlin")
    )
    assert ends == (end and datetime.fromisoformat(end).timestamp())


def test_a_snooze_holds_and_runs_out(tmp_path):
    world = World(tmp_path)
    world.runner.poll(Snooze(world.now + 22 * DAY))
    world.freeze()
    assert (world.hold, world.sent) == ("snoozed", [])
    world.wait(DAY)
    assert len(world.sent) == 1


def test_the_daily_cap_counts_across_owners(tmp_path):
    world = World(tmp_path, nudge={"max_per_day": 2})
    world.now += 21 * DAY
    for owner in ("ana", "ben", "cy"):
        world.chat(10, owner=owner, session=owner)
    world.wait(HOUR)
    assert ([m.owner for m in world.sent], world.status("cy").hold["cause"]) == (
        ["ana", "ben"],
        "daily_cap",
    )
    world.wait(DAY)
    assert len(world.sent) == 3


def test_nudges_that_piled_up_behind_a_dead_channel_still_obey_the_cap(tmp_path):
    world = World(tmp_path, nudge={"max_per_day": 2})
    world.endpoint.answers = [Receipt(Answer.REFUSED, retry_after=DAY / 2)] * 99
    world.now += 21 * DAY
    for owner in ("ana", "ben", "cy", "di"):
        world.chat(10, owner=owner, session=owner)
    world.now += HOUR
    for _ in range(2):
        world.sweep()
        world.now += DAY
    world.endpoint.answers, world.endpoint.messages = [], []
    world.wait(HOUR)
    assert len(world.sent) == 2


@pytest.mark.parametrize(("late", "fires"), [(0.76, True), (0.765, True), (0.77, False)])
def test_a_quality_drop_needs_no_idle_time_and_goes_right_after_the_reply(tmp_path, late, fires):
    world = World(tmp_path)
    converse(world, late)
    assert [message.reason for message in world.sent] == ["quality_drop"] * fires
    assert world.steps[-1].summary.drop_ratio == pytest.approx((0.9 - late) / 0.9)


def test_a_drop_is_nudged_about_once_and_only_a_change_ends_it(tmp_path):
    world = World(tmp_path, idle={"after": "30d"})
    converse(world, 0.5)
    world.answer()
    world.live(3)
    assert (len(world.sent), world.state, world.hold) == (1, "stale", "nothing_new")
    world.edit(BELIEFS + "- Plays the cello\n")
    assert world.state == "fresh"


def test_a_drop_waits_while_the_next_turn_is_being_answered(tmp_path):
    world = World(tmp_path)
    world.runtime.holds = (Hold(HoldCause.BUSY, "busy"),)
    converse(world, 0.5)
    world.log("user", "And another thing.")
    world.runtime.holds = ()
    world.sweep()
    assert (world.hold, world.sent) == ("busy", [])
    world.log("assistant", "Yes?")
    world.sweep()
    assert len(world.sent) == 1


def test_with_no_scores_the_drop_is_not_measured(tmp_path):
    world = World(tmp_path)
    world.chat(25)
    assert [s.value for s in world.status().signals if "Quality" in s.name] == ["not measured"]

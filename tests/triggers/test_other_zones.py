"""A logger whose times, written with no zone, are hours off."""

from datetime import UTC, datetime

import pytest

from tests.support.world import BELIEFS, World, remark
from triggers.domain.events import Event, Kind
from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.observe.arrival import bring_to_the_present


def talk(world, hours_off, turns=12, pause=MINUTE):
    for number in range(turns):
        stamp = datetime.fromtimestamp(world.now + hours_off * HOUR, UTC).replace(tzinfo=None)
        world.log("user", remark(number), ts=stamp.isoformat(timespec="seconds"))
        world.wait(pause)


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    world.sweep()
    world.wait(21 * DAY)
    world.sweep()
    return world


@pytest.mark.parametrize("hours_off", [-12, -5, -0.5, 0, 0.05, 5.75, 9, 14])
def test_the_nudge_waits_for_the_talk_to_end(world, hours_off):
    talk(world, hours_off, turns=30)
    world.wait(13 * MINUTE)
    assert (world.state, world.sent) == ("stale", [])
    world.wait(2 * MINUTE)
    assert len(world.sent) == 1


@pytest.mark.parametrize("hours_off", [0.05, 5.75, 9, 24 * 365])
def test_a_save_clears_turns_that_were_dated_ahead(world, hours_off):
    talk(world, hours_off)
    assert world.status().evidence
    world.edit(BELIEFS + "- Collects things\n")
    status = world.status()
    assert (status.evidence, status.owner_turns_since_change) == ([], 0)


def test_one_wild_time_moves_no_other():
    events = [Event(at, Kind.OWNER) for at in (900.0, 9e9, 950.0)]
    bring_to_the_present(events, None, 1000.0)
    assert [event.at for event in events] == [900.0, 1000.0, 950.0]


@pytest.mark.parametrize("hours_off", [0, 1, 5.75])
@pytest.mark.parametrize("skew", [2, 4 * MINUTE])
def test_a_clock_that_runs_a_little_ahead_does_not_date_a_new_turn_back(hours_off, skew):
    now = 30 * DAY
    turn = Event(now + hours_off * HOUR + skew, Kind.OWNER, "hello")
    bring_to_the_present([turn], now - DAY, now)
    assert turn.at == now

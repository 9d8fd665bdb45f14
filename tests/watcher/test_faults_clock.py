"""The real processes, with libfaketime stepping their wall clock."""

import signal
import time

import pytest

from tests.support.clock import SteppedClock
from tests.support.faults import HeedingAgent, let_sweep, outcomes_of
from tests.support.processes import Daemon, wait_for, write_config
from triggers.domain.settings import DAY, HOUR, MINUTE

pytestmark = pytest.mark.live


@pytest.fixture
def clock(tmp_path):
    return SteppedClock(tmp_path)


def start(clock, folder, *blocks):
    config = write_config(folder, list(blocks), interval="200ms")
    return Daemon(config, command=clock.command, **clock.env)


def wait_to_follow(daemon, clock):
    def error():
        return daemon.metric("last_sweep_timestamp_seconds") - time.time() - clock.offset

    wait_for(lambda: abs(error()) < MINUTE, "a sweep on the new clock")
    let_sweep(daemon)


def test_after_a_weeks_suspend_there_is_one_nudge_and_none_for_a_quiet_agent(tmp_path, clock):
    with (
        HeedingAgent(tmp_path, days=1) as mira,
        HeedingAgent(tmp_path, "away", days=1, turns=2) as away,
        HeedingAgent(tmp_path, "deaf", lambda: (200, {}), days=1, turns=100) as deaf,
        start(
            clock, tmp_path, mira.block(), away.block(), deaf.block(nudge={"confirm_within": "1s"})
        ) as daemon,
    ):
        wait_for(lambda: daemon.agent("mira").get("state") == "fresh", "the first look")
        daemon.signal(signal.SIGSTOP)
        clock.set(7 * DAY)
        mira.clock_offset = clock.offset
        daemon.signal(signal.SIGCONT)

        wait_for(lambda: outcomes_of(daemon, "mira") == ["updated"], "mira's nudge")
        wait_for(lambda: outcomes_of(daemon, "deaf") == ["undelivered"], "the unheeded nudge")
        let_sweep(daemon)
        assert [len(agent.posts) for agent in (mira, deaf, away)] == [1, 1, 0]
        assert daemon.agent("away")["state"] == "quiet"
        assert daemon.http.get("/healthz").status_code == 200


@pytest.mark.parametrize("step", [-30 * DAY, 2 * HOUR], ids=["back", "forward"])
def test_a_step_fires_nothing_and_stops_nothing(tmp_path, clock, step):
    rules = {"idle": {"max_turns": 20}, "nudge": {"settle": 0}}
    with (
        HeedingAgent(tmp_path, days=1, turns=2) as mira,
        start(clock, tmp_path, mira.block(**rules)) as daemon,
    ):
        clock.set(step)
        mira.clock_offset = step
        wait_to_follow(daemon, clock)
        assert (daemon.agent("mira")["state"], mira.posts) == ("fresh", [])

        mira.say(20, ago=0)
        wait_for(lambda: daemon.outcomes() == ["updated"], "a nudge on the new clock")
        assert daemon.agent("mira")["owner_turns"] == 22
        assert len(mira.posts) == 1


def test_a_clock_that_was_wrong_for_a_while_leaves_no_false_age(tmp_path, clock):
    """A board with no battery boots in the past, and NTP puts it right a minute later."""
    with (
        HeedingAgent(tmp_path, days=1) as mira,
        start(clock, tmp_path, mira.block()) as daemon,
    ):
        before = wait_for(lambda: daemon.agent("mira"), "the first look")
        for offset in (-400 * DAY, 0):
            clock.set(offset)
            wait_to_follow(daemon, clock)
        after = daemon.agent("mira")
    assert mira.posts == []
    assert (after["state"], after["last_belief_change"]) == ("fresh", before["last_belief_change"])

"""SIGKILL: a short run of the campaign in benchmarks/faults.py, and its rarest case."""

import threading

import pytest

from benchmarks.faults import FAULTS, campaign
from tests.support.faults import HeedingAgent
from tests.support.processes import Daemon, wait_for, write_config

pytestmark = pytest.mark.slow


@pytest.mark.timeout(600)
def test_sigkill_loses_and_doubles_no_turn_no_fact_and_no_nudge(tmp_path, real_model):
    counts = campaign(tmp_path, kills=12, seed=1)

    assert {fault: counts[fault] for fault in FAULTS} == dict.fromkeys(FAULTS, 0)
    assert counts["kills_during_a_send"] > 0
    assert counts["kills_with_work_for_the_model"] > 0
    assert counts["rotations"] > 0
    assert counts["nudges_due"] > 3


def test_a_turn_that_died_with_the_daemon_is_sent_once_more_under_its_id(tmp_path):
    killed = threading.Event()

    def lose_the_first():
        return (200, {}) if len(mira.posts) == 1 and killed.wait() else None

    with HeedingAgent(tmp_path, fault=lose_the_first) as mira:
        config = write_config(tmp_path, [mira.block(nudge={"confirm_within": "1s"})])
        with Daemon(config) as daemon:
            wait_for(lambda: mira.posts, "the first send")
            daemon.popen.kill()
        killed.set()
        with Daemon(config) as daemon:
            wait_for(lambda: daemon.outcomes() == ["updated"], "the second send to work")
    assert mira.posts == [mira.posts[0]] * 2

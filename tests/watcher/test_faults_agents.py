"""The real daemon, with endpoints that misbehave and sources that are not files."""

import os
import threading
import time

import pytest

from tests.support.faults import HeedingAgent, heeding, let_sweep, outcomes_of
from tests.support.processes import Daemon, wait_for, write_config
from tests.support.stale import AgentFiles

pytestmark = pytest.mark.slow

_IMPATIENT = {"nudge": {"confirm_within": "1s"}}


def test_hung_endpoints_delay_nobody_else_and_are_not_hung_up_on(tmp_path):
    release = threading.Event()

    def hang():
        release.wait()

    with (
        heeding(tmp_path, *(f"hung-{n}" for n in range(20)), fault=hang) as hung,
        HeedingAgent(tmp_path, turns=2, days=4) as mira,
    ):
        blocks = [*(agent.block(**_IMPATIENT) for agent in hung), mira.block()]
        with Daemon(write_config(tmp_path, blocks, interval="200ms")) as daemon:
            try:
                wait_for(lambda: all(agent.posts for agent in hung), "every endpoint to hang")
                mira.say(10)
                wait_for(lambda: outcomes_of(daemon, "mira") == ["updated"], "mira's nudge")
                assert daemon.http.get("/healthz").status_code == 200
                assert daemon.outcomes().count("pending") == len(hung)
            finally:
                release.set()
            wait_for(lambda: set(daemon.outcomes()) == {"updated"}, "the late answers to count")
    assert {len(agent.posts) for agent in hung} == {1}
    assert "did not get through" not in daemon.output()


def test_a_429_is_retried_under_the_same_id_and_not_before_retry_after(tmp_path):
    pause, times = 5, []  # longer than the 2 s of our own first pause

    def refuse_once():
        times.append(time.monotonic())
        return (429, {"retry-after": str(pause)}) if len(times) == 1 else None

    with HeedingAgent(tmp_path, "busy", refuse_once) as busy, HeedingAgent(tmp_path) as mira:
        config = write_config(tmp_path, [busy.block(), mira.block()], interval="200ms")
        with Daemon(config) as daemon:
            wait_for(lambda: daemon.outcomes() == ["updated"] * 2, "both nudges")
            sent = {nudge["agent"]: nudge["sent_at"] for nudge in daemon.nudges()}
    assert times[1] - times[0] >= pause
    assert busy.posts == [busy.posts[0]] * 2
    assert sent["mira"] < sent["busy"]


def test_a_200_that_drops_the_turn_is_undelivered_and_never_resent(tmp_path):
    with HeedingAgent(tmp_path, "deaf", lambda: (200, {})) as deaf, HeedingAgent(tmp_path) as mira:
        config = write_config(tmp_path, [deaf.block(**_IMPATIENT), mira.block()], interval="200ms")
        with Daemon(config) as daemon:
            wait_for(lambda: outcomes_of(daemon, "deaf") == ["undelivered"], "the truth")
            wait_for(lambda: outcomes_of(daemon, "mira") == ["updated"], "mira's nudge")
            let_sweep(daemon, 10)
            assert daemon.agent("deaf")["state"] == "stale"
            assert daemon.metric("agent_alarm", agent="deaf", kind="undelivered") == 1
    assert len(deaf.posts) == 1


def test_a_fifo_or_a_dangling_link_blinds_its_own_agent_until_the_file_is_back(tmp_path):
    impostors = {"fifo": os.mkfifo, "link": lambda path: path.symlink_to("nowhere")}
    cases = {
        f"{kind}-{source}": (AgentFiles(tmp_path, f"{kind}-{source}"), source, make)
        for kind, make in impostors.items()
        for source in ("beliefs", "events")
    }

    def states():
        return {daemon.agent(name).get("state") for name in cases}

    with HeedingAgent(tmp_path, turns=2, days=4) as mira:
        blocks = [*(agent.block() for agent, _, _ in cases.values()), mira.block()]
        with Daemon(write_config(tmp_path, blocks, interval="200ms")) as daemon:
            wait_for(lambda: states() == {"stale"}, "all to be read")
            for name, (agent, source, make) in cases.items():
                getattr(agent, source).rename(tmp_path / f"{name}.away")
                make(getattr(agent, source))
            wait_for(lambda: states() == {"blind"}, "all to be blind")
            for name, (agent, source, _) in cases.items():
                assert getattr(agent, source).name in daemon.agent(name)["summary"]
            mira.say(10)
            wait_for(lambda: outcomes_of(daemon, "mira") == ["updated"], "mira's nudge")

            for name, (agent, source, _) in cases.items():
                (tmp_path / f"{name}.away").replace(getattr(agent, source))
            wait_for(lambda: states() == {"stale"}, "all to be seen again")
            assert {daemon.agent(name)["owner_turns"] for name in cases} == {12}

import signal
import threading

from tests.support.endpoint import Recorder
from tests.support.processes import Daemon, beliefwatch, wait_for, write_config
from tests.support.stale import AgentFiles, contents


def test_a_frozen_agent_is_noticed_nudged_and_seen_to_recover(tmp_path):
    mira = AgentFiles(tmp_path)

    def converse(request):
        mira.log("user", request.json()["text"])
        mira.log("assistant", "Saved.")

    with Recorder(converse) as server:
        channel = {"type": "webhook", "url": f"{server.url}/in?key=hunter2", "secret": "hunter2"}
        config = write_config(tmp_path, [mira.block(channel=channel)])
        with Daemon(config) as daemon:
            wait_for(lambda: server.requests, "the nudge")
            assert daemon.metric("agent_state", agent="mira", state="stale") == 1
            assert daemon.metric("owner_turns_since_change", agent="mira") == 12
            second = beliefwatch("run", "--config", config, home=tmp_path)
            assert (second.returncode, "already running" in second.stderr) == (2, True)
            mira.learn("Has a cello")
            wait_for(lambda: daemon.outcomes() == ["updated"], "the outcome")
            files, metrics = contents(mira.folder), daemon.http.get("/metrics").text
            assert daemon.stop() == 0
        with Daemon(config) as daemon:
            agent = wait_for(lambda: daemon.agent("mira"), "the agent")
            assert (agent["state"], agent["owner_turns"]) == ("fresh", 12)
            assert daemon.metric("nudges_total", agent="mira", reason="idle") == 1
            assert daemon.metric("nudge_outcomes_total", agent="mira", outcome="updated") == 1
    assert (len(server.requests), contents(mira.folder)) == (1, files)
    log = daemon.output()
    assert "mira is stale: no meaningful change for 21 days" in log
    assert not any(
        text in log + metrics for text in ("bought", "cello", "Porto", "hunter2", "Traceback")
    )


def test_the_config_reloads_and_a_bad_edit_keeps_the_old_one(tmp_path):
    config = write_config(tmp_path, [AgentFiles(tmp_path).block(idle={"after": "30d"})])
    good = config.read_text()
    with Daemon(config) as daemon:
        wait_for(lambda: daemon.agent("mira").get("state") == "fresh", "the first verdict")
        config.write_text(good.replace("after:", "afterr:"))
        wait_for(lambda: "did you mean `after`?" in daemon.output(), "the complaint")
        assert (daemon.metric("config_ok"), daemon.agent("mira")["state"]) == (0, "fresh")
        config.write_text(good.replace("30d", "3d"))
        wait_for(lambda: daemon.agent("mira")["state"] == "stale", "the new threshold")
        reloads = daemon.output().count("was reloaded")
        daemon.signal(signal.SIGHUP)
        wait_for(lambda: daemon.output().count("was reloaded") > reloads, "the signal")
        assert daemon.metric("config_ok") == 1


def test_neither_a_reload_nor_sigterm_cuts_a_send_short(tmp_path):
    release = threading.Event()
    with Recorder(lambda _: release.wait(120) and None) as server:
        block = AgentFiles(tmp_path).block(channel={"type": "openai", "url": server.url})
        with Daemon(write_config(tmp_path, [block])) as daemon:
            wait_for(lambda: server.requests, "the nudge")
            daemon.signal(signal.SIGHUP)
            wait_for(lambda: "was reloaded" in daemon.output(), "the reload")
            daemon.signal(signal.SIGTERM)
            wait_for(lambda: "Waiting for 1 nudge" in daemon.output(), "the wait")
            release.set()
            assert daemon.popen.wait(60) == 0
    assert (len(server.requests), "was handed to mira" in daemon.output()) == (1, True)


def test_a_file_event_brings_a_look_long_before_the_next_sweep(tmp_path):
    mira = AgentFiles(tmp_path)
    with Daemon(write_config(tmp_path, [mira.block()], interval="1h")) as daemon:
        wait_for(lambda: daemon.agent("mira"), "the first verdict")
        mira.learn("Has a cello")
        wait_for(lambda: daemon.agent("mira")["state"] == "fresh", "the change")
        assert daemon.http.get("/healthz").json()["sweeps"] == 1

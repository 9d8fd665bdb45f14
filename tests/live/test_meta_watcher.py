"""Real daemons are broken from outside, and real meta-watchers must say so, once.

Nearly all of the time goes in waiting out grace periods, so the stories run side by side.
"""

import resource
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.meta_watcher import (
    Meta,
    NotifySocket,
    Operator,
    config_with_meta,
    log_turn,
    make_agent,
)
from tests.support.processes import COMMAND, Daemon, beliefwatch, free_port, wait_for

pytestmark = pytest.mark.slow

FAULTY = Path(__file__).parents[1] / "support" / "faulty_daemon.py"
STORIES = {}


def story(function):
    STORIES[function.__name__] = function
    return function


class Rig(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.flag = folder, folder / "broken"
        self.operator = self.enter_context(Operator())

    def configure(self, *agents, **settings):
        self.config = config_with_meta(
            self.folder,
            list(agents) or [make_agent(self.folder)],
            {"deadman": self.operator.deadman},
            notify=[self.operator.notify],
            **settings,
        )

    def start_daemon(self, fault=None, **env):
        command = [sys.executable, FAULTY, fault, self.flag] if fault else COMMAND
        self.daemon = self.enter_context(Daemon(self.config, command=command, **env))

    def start_meta(self, **env):
        self.meta = self.enter_context(Meta(self.config, **env))

    def start(self, *agents, fault=None, **env):
        self.configure(*agents)
        self.start_daemon(fault, **env)
        self.start_meta()
        self.meta.wait_for_drills()

    def expect(self, kind):
        """The alarm reaches the operator, the metrics and the dead-man URL."""
        notice = self.operator.wait_for(kind)
        assert self.meta.metric("meta_alarm", kind=kind) == 1
        wait_for(lambda: self.operator.pings[-1:] == ["/ping/fail"], "the failure ping")
        return notice

    def expect_recovery(self, kind):
        self.operator.wait_for(f"{kind} has ended")
        self.meta.wait_for_drills()
        wait_for(lambda: self.operator.pings[-1] == "/ping", "the good ping")
        own = [title for title in self.operator.titles() if not title.startswith("mira")]
        assert own == [kind, f"{kind} has ended"]

    def once(self):
        return beliefwatch("meta", "--once", home=self.folder)


@story
def killed(rig):
    rig.start()
    rig.daemon.signal(signal.SIGKILL)
    once = rig.once()
    assert once.returncode == 1
    assert "no daemon is listening" in once.stdout
    assert "No daemon is listening" in rig.expect("daemon_down")
    rig.meta.stop()  # what was said is not said again, and its end still is
    rig.start_meta()
    wait_for(lambda: rig.meta.metric("meta_alarm", kind="daemon_down"), "the alarm to be raised")
    rig.start_daemon()
    rig.expect_recovery("daemon_down")


@story
def frozen(rig):
    rig.start()
    rig.daemon.signal(signal.SIGSTOP)
    assert rig.once().returncode == 1
    assert "does not answer" in rig.expect("daemon_down")
    rig.daemon.signal(signal.SIGCONT)
    rig.expect_recovery("daemon_down")


@story
def dead_scheduler_that_looks_healthy(rig):
    systemd = rig.enter_context(NotifySocket())
    rig.start(fault="dead_scheduler", **systemd.env)
    assert "WATCHDOG=1" in systemd.take()
    rig.flag.touch()
    wait_for(lambda: rig.meta.drills("failed"), "a drill to fail")
    systemd.take()
    rig.expect("drill_failed")
    assert rig.daemon.http.get("/healthz").status_code == 200
    assert systemd.take() == []
    rig.flag.unlink()
    rig.expect_recovery("drill_failed")


@story
def detector_that_always_says_fresh(rig):
    rig.start(make_agent(rig.folder, idle={"after": "2s"}), fault="always_fresh")
    rig.flag.touch()

    def talk_and_restamp():
        log_turn(rig.folder)
        (rig.folder / "mira.md").write_text(f"- Likes rooibos\n\nLast updated: {time.ctime()}\n")
        return "mira: false_fresh" in rig.operator.titles()

    wait_for(talk_and_restamp, "the meta-watcher's own evidence", timeout=90, pause=1)
    rig.expect("drill_failed")
    assert rig.daemon.agent("mira")["state"] == "fresh"
    assert rig.meta.metric("meta_agent_alarm", agent="mira", kind="false_fresh") == 1
    rig.flag.unlink()
    log_turn(rig.folder)
    rig.expect_recovery("drill_failed")
    rig.operator.wait_for("mira: false_fresh has ended")


@story
def stuck_outbox(rig):
    rig.start(fault="stuck_outbox")
    rig.flag.touch()
    assert rig.once().returncode == 1
    rig.expect("drill_failed")
    assert rig.daemon.http.get("/healthz").status_code == 200
    rig.flag.unlink()
    rig.expect_recovery("drill_failed")


@story
def database_that_cannot_be_written(rig):
    rig.start()
    pid, limit = rig.daemon.popen.pid, resource.RLIMIT_FSIZE
    before = resource.prlimit(pid, limit)
    resource.prlimit(pid, limit, (0, before[1]))  # unlike file modes, this binds root too
    assert "cannot be written" in rig.expect("sweeps_stalled")
    resource.prlimit(pid, limit, before)
    rig.expect_recovery("sweeps_stalled")


@story
def healthy_run_raises_nothing(rig):
    folder, brief = rig.folder, {"idle": {"after": "4s"}}
    names = ("learning", "quiet", "heartbeats", "restamped")
    channel = {"type": "webhook", "url": rig.operator.deadman}
    agents = [make_agent(folder, name, **brief) for name in names]
    agents[1]["channel"] = channel
    rig.start(*agents)
    wanted = rig.meta.drills() + 10

    def live():
        log_turn(folder, "learning")
        log_turn(folder, "restamped")
        log_turn(folder, "heartbeats", origin="heartbeat")
        (folder / "restamped.md").write_text(f"- Likes rooibos\n\nUpdated: {time.ctime()}\n")
        with (folder / "learning.md").open("a") as beliefs:
            beliefs.write(f"- Has counted to {time.monotonic_ns()}\n")
        return rig.meta.drills() >= wanted

    wait_for(live, "ten more drills", timeout=150, pause=3)
    assert rig.once().returncode == 0
    states = [rig.daemon.agent(name)["state"] for name in names[1:]]
    assert states == ["quiet", "quiet", "stale"]
    assert rig.operator.notices == []
    assert set(rig.operator.pings) == {"/ping"}
    assert rig.meta.drills("failed") == 0
    assert "[warning]" not in rig.meta.output()
    assert rig.daemon.nudges() == []


@story
def late_daemon_bad_edit_and_silent_meta_watcher(rig):
    systemd = rig.enter_context(NotifySocket())
    rig.configure(token="s3cret-token")
    rig.start_meta(**systemd.env)
    wait_for(lambda: "READY=1" in systemd.take(), "the meta-watcher to be ready")
    rig.start_daemon()
    rig.meta.wait_for_drills()
    assert beliefwatch("meta", home=rig.folder).returncode == 2  # a second would double notices

    good = rig.config.read_text()
    rig.config.write_text(good + "intervall: 3s\n")
    assert "did you mean `interval`" in rig.operator.wait_for("config_refused")
    assert rig.meta.metric("meta_config_ok") == 0
    rig.meta.wait_for_drills()
    rig.config.write_text(good)
    rig.operator.wait_for("config_refused has ended")
    assert "WATCHDOG=1" in systemd.take()

    rig.meta.signal(signal.SIGSTOP)
    assert rig.once().returncode == 0  # needs nothing of the other, and is no sign of its life
    rig.operator.wait_for("meta_silent")
    assert rig.daemon.metric("meta_silent") == 1
    rig.meta.signal(signal.SIGCONT)
    rig.operator.wait_for("meta_silent has ended")
    assert "s3cret" not in rig.meta.output() + str(rig.operator.notices)


@story
def blind_agent_and_dead_channel(rig):
    gone = {"type": "webhook", "url": f"http://127.0.0.1:{free_port()}/input"}
    rig.operator.status = 503
    rig.start(make_agent(rig.folder), make_agent(rig.folder, "otto", channel=gone))
    (rig.folder / "mira.md").rename(rig.folder / "away")
    wait_for(lambda: rig.daemon.metric("notices_waiting") and rig.operator.refused, "a refusal")
    rig.daemon.stop()  # the notice outlives the process
    rig.operator.status = 200
    rig.start_daemon()
    assert "mira.md: is missing" in rig.operator.wait_for("mira: blind")
    assert "cannot connect" in rig.operator.wait_for("otto: channel_down")
    wait_for(lambda: rig.meta.metric("meta_agent_alarm", agent="mira", kind="blind"), "both")
    (rig.folder / "away").rename(rig.folder / "mira.md")
    rig.operator.wait_for("mira: blind has ended")
    about_mira = [title for title in rig.operator.titles() if title.startswith("mira")]
    assert about_mira == ["mira: blind", "mira: blind has ended"]
    assert "secret-path" not in rig.daemon.output() + rig.meta.output()

    # Still small after notices, pings and looks at the agents' files.
    [memory] = rig.meta.samples("process_resident_memory_bytes")
    assert memory.value < 40 << 20


@pytest.fixture(scope="module")
def running(request, tmp_path_factory):
    def run(name, folder, delay):
        time.sleep(delay)  # starting them all in one instant starves each of the CPU
        with Rig(folder) as rig:
            STORIES[name](rig)

    items = [item for item in request.session.items if item.module is request.module]
    names = [item.callspec.params["name"] for item in items]
    with ThreadPoolExecutor(len(names)) as pool:
        yield {
            name: pool.submit(run, name, tmp_path_factory.mktemp(name), 2 * index)
            for index, name in enumerate(names)
        }


@pytest.mark.parametrize("name", STORIES)
def test_story(running, name):
    running[name].result()

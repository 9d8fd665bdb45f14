"""The meta-watcher's judgements, on a clock that the tests move."""

import os
import time

import pytest
from msgspec.structs import replace

from tests.support.meta_watcher import NotifySocket, Operator, log_turn, make_agent
from tests.support.processes import wait_for
from triggers.domain.settings import DAY, HOUR
from triggers.state.summary import State, Summary
from watcher import logs
from watcher.config import config_from
from watcher.errors import UserError
from watcher.meta import file_check
from watcher.meta.agent_checks import AgentChecks, cannot_tell
from watcher.meta.agent_history import AgentHistory
from watcher.meta.deadman import Deadman
from watcher.meta.drill import Drill, DrillResult
from watcher.meta.liveness import Liveness
from watcher.meta.protocol import AgentPaths, DaemonStatus
from watcher.meta.shared_files import SharedFiles
from watcher.meta.systemd import Systemd
from watcher.notices import Alarm

FRESH, QUIET, STALE, BLIND = (Summary(State(s), 0) for s in ("fresh", "quiet", "stale", "blind"))


def alarm_hours(days, summary=lambda h: QUIET, beliefs=lambda h: "same", log=str, pulls=False):
    """Plays the days hour by hour. Returns the hours at which each kind was found."""
    history, found = AgentHistory(), {}
    for hour in range(days * 24):
        history.clock = hour * HOUR
        history.take_files(beliefs(hour), log(hour))
        history.take_summary(summary(hour), pulls)
        for kind, _ in history.findings(summary(hour), 3 * DAY):
            found.setdefault(kind, []).append(hour)
    return found


def first_alarms(*args, **kwargs):
    return {kind: hours[0] for kind, hours in alarm_hours(*args, **kwargs).items()}


def test_fresh_is_disbelieved_after_twice_the_idle_time():
    assert first_alarms(10, lambda h: FRESH) == {"false_fresh": 6 * 24 + 1}


@pytest.mark.parametrize("glimpse", ["half written", ""], ids=["rewritten", "missing"])
def test_a_glimpse_of_a_file_being_saved_neither_delays_nor_ends_the_alarm(glimpse):
    raised = alarm_hours(10, lambda h: FRESH, lambda h: glimpse if h % 24 == 12 else "same")
    assert raised == {"false_fresh": list(range(6 * 24 + 1, 10 * 24))}


def test_a_change_that_lasts_starts_the_count_anew():
    first = first_alarms(20, lambda h: FRESH, beliefs=lambda h: "old" if h < 100 else "new")
    assert first == {"false_fresh": 101 + 6 * 24 + 1}


@pytest.mark.parametrize("before", [STALE, QUIET], ids=["stale", "quiet"])
def test_an_agent_that_recovers_is_believed_before_its_files_are_next_looked_at(before):
    def summary(hour):
        return FRESH if hour >= 21 * 24 else before

    assert first_alarms(23, summary, beliefs=lambda h: "new" if h > 21 * 24 else "old") == {}
    assert first_alarms(30, summary) == {"false_fresh": 27 * 24}


@pytest.mark.parametrize(
    "calm",
    [
        {"summary": lambda h: FRESH, "beliefs": lambda h: str(h // 70)},
        {"summary": lambda h: FRESH, "log": lambda h: "same"},
        {"summary": lambda h: FRESH, "beliefs": lambda h: ""},
        {"summary": lambda h: QUIET},
        {"log": lambda h: "same"},
        {"log": lambda h: str(h // (6 * 24))},
    ],
    ids=["learning", "no talk", "files unseen", "heartbeats", "never used", "weekly"],
)
def test_a_calm_agent_raises_nothing_in_three_months(calm):
    assert first_alarms(90, **calm) == {}


@pytest.mark.parametrize("hold", ["busy", "approval", "settling", "open_nudge", "daily_cap"])
def test_a_hold_is_reported_after_a_day(hold):
    assert first_alarms(3, lambda h: replace(STALE, hold=hold)) == {"long_hold": 24}


@pytest.mark.parametrize("hold", ["observe_only", "snoozed", "cooldown", "nothing_new"])
def test_holds_that_are_meant_to_last_are_not(hold):
    assert first_alarms(9, lambda h: replace(STALE, hold=hold)) == {}


def test_holds_that_take_turns_add_up_unless_nudges_get_through():
    def held(hour):
        return replace(STALE, hold="quiet_hours" if hour % 24 < 8 else "settling")

    assert first_alarms(2, held) == {"long_hold": 24}
    assert first_alarms(2, lambda h: replace(held(h), nudge_counts={"idle": h // 20})) == {}
    assert first_alarms(2, lambda h: replace(STALE, hold="open_nudge"), pulls=True) == {}


def nudged(total, reason="idle"):
    return lambda hour: replace(QUIET, nudge_counts={reason: total(hour)})


def test_nudges_far_above_the_usual_rate_are_growing_drift():
    def burst(hour):
        return hour // 24 + max(0, hour - 240) // 2

    def from_fortnightly_to_daily(hour):
        return hour // (14 * 24) + max(0, hour - 50 * 24) // 24

    assert 240 < first_alarms(12, nudged(burst))["growing_drift"] <= 250
    assert 50 * 24 < first_alarms(60, nudged(from_fortnightly_to_daily))["growing_drift"] <= 55 * 24
    assert first_alarms(12, nudged(burst, "constraints")) == {}
    assert first_alarms(12, nudged(burst, "manual")) == {}
    assert first_alarms(90, nudged(lambda hour: 500 + hour // 2)) == {}


def test_a_log_is_silent_by_its_own_standard():
    def on_workdays(until):
        return lambda h: str(sum(d % 7 < 5 for d in range(min(h, until) // 24 + 1)))

    assert first_alarms(20, log=lambda h: str(min(h, 240))) == {"log_silent": 240 + 24}
    assert first_alarms(60, log=on_workdays(60 * 24)) == {}
    assert first_alarms(60, log=on_workdays(25 * 24)) == {"log_silent": (25 + 4 * 3) * 24}
    assert first_alarms(20, lambda h: BLIND, log=lambda h: str(min(h, 240))) == {}


def test_the_file_check_sees_through_restamps_and_touches(tmp_path):
    make_agent(tmp_path)
    beliefs, log = tmp_path / "mira.md", tmp_path / "mira.jsonl"

    def look():
        seen = file_check.look_at_patterns([tmp_path / "*.md"], [log])
        assert seen == file_check.look_at_sources(AgentPaths([str(beliefs)], [str(tmp_path)]))
        return seen

    log_turn(tmp_path)
    first = look()
    beliefs.write_bytes(b"\xef\xbb\xbf-  Likes rooibos \r\n\r\n_Last updated: 2026-04-07_\r\n")
    os.utime(log, (1, 1))
    assert look() == first
    log_turn(tmp_path)
    beliefs.write_text("- Likes rooibos since 2026-04-07\n")
    assert all(new and new != old for new, old in zip(look(), first, strict=True))
    beliefs.unlink()
    os.mkfifo(beliefs)
    assert look()[0] == ""


@pytest.fixture
def config(tmp_path):
    return config_from({"agents": [make_agent(tmp_path)]}, "test", tmp_path)


@pytest.mark.parametrize(
    ("summary", "more", "notified", "only_exported"),
    [
        (STALE, {}, ["unhandled"], []),
        (STALE, {"is_leader": False}, [], ["unhandled"]),
        (replace(STALE, hold="observe_only"), {}, [], []),
        (BLIND, {}, ["unhandled"], ["blind"]),
        (BLIND, {"notified_blind": {"mira"}}, [], ["blind"]),
        (FRESH, {"obstacles": {"mira": "cannot connect"}}, ["channel_down"], []),
        (QUIET, {"obstacles": {"mira": ""}}, [], []),
    ],
)
def test_each_agent_needs_a_nudge_or_a_named_cause(
    config, tmp_path, summary, more, notified, only_exported
):
    report = DaemonStatus("canary", 30, 1.0, agents={"mira": summary}, **more)
    alarms = AgentChecks(tmp_path / "agents.json").alarms(config, report, None)
    assert [alarm.kind for alarm in alarms if not alarm.quiet] == notified
    assert [alarm.kind for alarm in alarms if alarm.quiet] == only_exported
    assert all(alarm.grace >= 100 for alarm in alarms)


def test_time_counts_across_a_restart_but_only_while_watching(config, tmp_path, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(
        "watcher.meta.agent_checks.time", type("Clock", (), {"monotonic": lambda: now[0]})
    )
    report = DaemonStatus("canary", 30, 1.0, agents={"mira": replace(STALE, hold="busy")})

    def watch(hours, step=90):
        agents, found = AgentChecks(path), []
        monkeypatch.setattr(agents, "_saved_at", float("inf"))
        for _ in range(int(hours * HOUR / step)):
            now[0] += step
            found = agents.alarms(config, report, None)
        agents.save()
        return [alarm.kind for alarm in found]

    path = tmp_path / "agents.json"
    path.write_bytes(b"\xff{ damaged")
    assert watch(23) == []
    assert watch(500, step=100 * HOUR) == []
    assert watch(2) == ["long_hold"]


def test_an_agents_alarm_outlasts_a_daemon_that_is_down_but_not_its_removal(config):
    unchecked = DaemonStatus("canary", 30, 1.0, agents={"mira": FRESH})
    assert cannot_tell(Alarm("long_hold", "", agent="mira"), config, None)
    assert cannot_tell(Alarm("channel_down", "", agent="mira"), config, unchecked)
    assert not cannot_tell(Alarm("long_hold", "", agent="mira"), config, unchecked)
    assert not cannot_tell(Alarm("long_hold", "", agent="removed"), config, None)


def test_sweeps_must_advance_whichever_way_the_clock_goes():
    liveness, found = Liveness(), []
    for swept_at in (100.0, 100.0, 130.0, 5.0, None):
        liveness.take_status(DaemonStatus("canary", 30, swept_at))
        found.append([alarm.kind for alarm in liveness.alarms((), 30)])
    assert found == [[], ["sweeps_stalled"], [], [], ["sweeps_stalled"]]


def test_two_failed_drills_are_an_alarm_unless_another_explains_them():
    liveness = Liveness()

    def after(passed, active=()):
        liveness.take_drill(DrillResult(passed, 1, "no nudge"))
        return [alarm.kind for alarm in liveness.alarms(active, 30)]

    assert [after(False), after(True), after(False)] == [[], [], []]
    assert after(False) == ["drill_failed"]
    assert after(False, active=["daemon_down"]) == []
    assert liveness.cannot_tell("drill_failed")


def test_a_drill_takes_only_its_own_idle_nudge(tmp_path):
    folder = SharedFiles(tmp_path / "state")
    drill = Drill(folder, 60)
    [owner] = [path.stem for path in folder.drills.iterdir()]
    line = '{"id": "n1", "owner": "%s", "reason": "%s", "text": "[beliefwatch n1] Hello"}\n'
    folder.inbox.write_text(line % ("earlier", "idle") + line % (owner, "manual") + '{"id": "n')
    assert drill.result() is None
    assert not folder.passed.exists()
    folder.inbox.write_text(line % (owner, "idle"))
    assert drill.result().passed
    assert folder.passed.stat().st_mtime == pytest.approx(time.time(), abs=60)
    assert list(folder.drills.iterdir()) == []
    assert folder.state_dir.stat().st_mode & 0o077 == 0


def test_a_drill_that_cannot_be_written_fails_with_the_cause(tmp_path):
    (tmp_path / "state").touch()
    result = Drill(SharedFiles(tmp_path / "state"), 0).result()
    assert not result.passed
    assert "cannot be written" in result.problem


def test_the_deadman_follows_the_healthchecks_convention(capsys):
    logs.configure("text")
    with Operator() as operator:
        deadman, url = Deadman(), f"{operator.deadman}/s3cret?create=1"

        def report(healthy, pings):
            def pinged():
                deadman.report(url, healthy)
                return len(operator.pings) >= pings and deadman.ok is (operator.status == 200)

            wait_for(pinged, "a ping", pause=0.005)

        report(True, 1)
        report(True, 1)
        operator.status = 500
        report(False, 2)
    assert operator.pings == ["/ping/s3cret?create=1", "/ping/s3cret/fail?create=1"]
    logged = capsys.readouterr().err
    assert "HTTP 500" in logged
    assert "s3cret" not in logged


def test_the_watchdog_is_stretched_for_a_long_interval_and_never_shortened(monkeypatch):
    with NotifySocket(watchdog=120) as socket:
        for name, value in socket.env.items():
            monkeypatch.setenv(name, value)
        systemd = Systemd()
        assert "NOTIFY_SOCKET" not in os.environ
        systemd.alive("ok", next_within=100)
        assert socket.take() == ["READY=1", "WATCHDOG=1", "STATUS=ok"]
        systemd.alive("ok", next_within=900)
        assert socket.take() == ["WATCHDOG_USEC=900000000", "WATCHDOG=1", "STATUS=ok"]
        systemd.alive("ok", next_within=13)
        assert socket.take()[0] == "WATCHDOG_USEC=120000000"
    systemd.stopping()  # a socket that has gone is no error


@pytest.mark.parametrize(
    "block", [{"deadman": "hc-ping.com/s3cret"}, {"daemon_url": "http://"}, {"drill_every": "0"}]
)
def test_bad_settings_are_named_without_their_secret(block, tmp_path):
    with pytest.raises(UserError, match=rf"meta\.{next(iter(block))}") as error:
        config_from({"meta": block}, "test", tmp_path)
    assert "s3cret" not in str(error.value)

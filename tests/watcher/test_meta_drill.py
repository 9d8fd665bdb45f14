"""Drills through one real daemon, whose own defaults would stop any nudge."""

import json
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from msgspec.structs import replace

from tests.support.meta_watcher import NotifySocket, Operator, make_agent
from tests.support.processes import Daemon, beliefwatch, wait_for, write_config
from tests.support.samples import copy_sample
from watcher.cli import main
from watcher.client import DaemonError
from watcher.config import load_config
from watcher.meta import file_check
from watcher.meta.client import StatusClient
from watcher.meta.once import drill_once

HERMES = {"id": "hermes", "adapter": "hermes", "home": ".hermes"}
DEFAULTS = {
    "quiet_hours": "00:00-23:59",
    "idle": {"after": "999d", "min_turns": 500, "max_turns": 9000},
    "nudge": {"max_per_day": 0, "settle": "9d", "template": "Mine.\n"},
}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drill [1]")
    copy_sample("hermes", folder)
    with NotifySocket() as systemd, Operator() as operator:
        config = write_config(
            folder,
            [make_agent(folder), make_agent(folder, "otto"), HERMES],
            interval="0.2s",
            token="s3cret",
            defaults=DEFAULTS,
            notify=[operator.notify],
        )
        with Daemon(config, **systemd.env) as daemon:
            daemon.folder, daemon.operator = folder, operator
            daemon.settings = load_config(config).daemon
            daemon.said = wait_for(systemd.take, "a word to systemd")
            systemd.close()  # or its queue would fill
            yield daemon


def drill(daemon):
    return drill_once(daemon.settings, lambda waited: None)


def test_systemd_hears_of_the_first_sweep(daemon):
    assert daemon.said[:3] == ["READY=1", "WATCHDOG=1", "STATUS=Watching 3 agents"]


def test_a_drill_comes_through_and_shows_nowhere_else(daemon):
    done = beliefwatch("meta", "--once", "--json", home=daemon.folder)
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (0, True)
    assert daemon.metric("last_drill_success_timestamp_seconds") > 0
    assert daemon.metric("meta_last_check_timestamp_seconds") == 0
    assert daemon.metric("nudges_total", agent="mira", reason="idle") == 0
    shown = [daemon.http.get(path).text for path in ("/metrics", "/api/v1/agents")]
    assert "canary" not in "".join([*shown, daemon.output()])
    assert daemon.nudges() == []


def test_many_drills_at_once_all_pass_and_leave_nothing(daemon):
    state = daemon.settings.state_dir
    with ThreadPoolExecutor(4) as pool:
        assert all(result.passed for result in pool.map(drill, [daemon] * 24))

    def is_clean():
        with closing(sqlite3.connect(state / "beliefwatch.db")) as database:
            left = "SELECT count(*) FROM {} WHERE agent LIKE 'canary-%'"
            rows = sum(
                database.execute(left.format(t)).fetchone()[0] for t in ("nudge", "turn_hour")
            )
        return not rows and [p.name for p in state.glob("canary/**/*.jsonl")] == ["none.jsonl"]

    wait_for(is_clean, "the canary to be cleared")


def test_a_canary_that_was_deleted_comes_back_under_its_id(daemon):
    canary = daemon.settings.state_dir / "canary"
    name = (canary / "id").read_text()
    shutil.rmtree(canary.rename(daemon.folder / "deleted"))
    assert drill(daemon).passed
    assert (canary / "id").read_text() == name


def test_a_canary_whose_beliefs_were_edited_is_made_old_again(daemon):
    beliefs = daemon.settings.state_dir / "canary" / "beliefs.md"
    beliefs.write_text("- Something new\n")
    wait_for(lambda: "new" not in beliefs.read_text(), "the old beliefs")
    assert drill(daemon).passed


def test_the_report_needs_the_token(daemon):
    client = StatusClient(daemon.settings, 30)
    assert list(client.check_in().agents) == ["mira", "otto", "hermes"]
    with pytest.raises(DaemonError, match="does not accept the config's `token`"):
        StatusClient(replace(daemon.settings, token="wrong"), 30).check_in()


def test_a_runtimes_files_are_found_through_the_daemon(daemon):
    sources = StatusClient(daemon.settings, 30).sources("hermes")
    beliefs, log = file_check.look_at_sources(sources)
    with (daemon.folder / ".hermes" / "memories" / "USER.md").open("a") as file:
        file.write("\n§\nKeeps bees.")
    later = file_check.look_at_sources(sources)
    assert later[0] not in ("", beliefs)
    assert later[1] == log != ""


def test_the_daemon_tells_of_a_blind_agent_and_of_its_return(daemon):
    (daemon.folder / "otto.jsonl").unlink()
    assert "otto.jsonl" in daemon.operator.wait_for("otto: blind")
    (daemon.folder / "otto.jsonl").touch()
    daemon.operator.wait_for("otto: blind has ended")
    assert len(daemon.operator.notices) == 2


def test_a_test_notice_names_the_destination_that_fails(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("watcher.notices.send.send", lambda url, _: "refused" * ("tgram" in url))
    config = write_config(tmp_path, [], notify=["json://a/s3cret", "tgram://s3cret/1"])
    assert main(["meta", "--test-notice", "--config", str(config)]) == 1
    assert capsys.readouterr().out == "notify[0] (json): sent\nnotify[1] (tgram): refused\n"


def test_the_meta_watcher_imports_no_heavy_library(tmp_path):
    config = write_config(tmp_path, [make_agent(tmp_path)])
    code = f"""
import signal, sys, time
time.sleep = lambda _: signal.raise_signal(signal.SIGTERM)  # stops it after one round
from watcher.cli import main
assert main(["meta", "--config", {str(config)!r}]) == 0
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"fastapi", "uvicorn", "sqlalchemy", "httpx", "apprise", "pydantic", "rich", "jinja2"}
    assert (heavy | {"charset_normalizer", "greenlet", "numpy"}).isdisjoint(loaded)
    assert "structlog" in loaded

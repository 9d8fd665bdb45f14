"""Two replicas on one real PostgreSQL, each with its own state folder and meta-watcher."""

import signal
from contextlib import ExitStack

import pytest

from tests.live.postgres_server import Postgres
from tests.support.meta_watcher import Meta, Operator, config_with_meta, make_agent
from tests.support.processes import Daemon, free_port, wait_for

pytestmark = pytest.mark.live


def test_each_replica_is_drilled_and_only_one_speaks_about_an_agent(tmp_path):
    gone = {"type": "webhook", "url": f"http://127.0.0.1:{free_port()}/input"}
    make_agent(tmp_path)
    mira = {"id": "mira", "beliefs": "../mira.md", "events": "../mira.jsonl", "channel": gone}
    with ExitStack() as running:
        url = running.enter_context(Postgres(fsync="off")).new_database()
        operator = running.enter_context(Operator())
        daemons, metas = [], []
        for name in ("first", "second"):
            (tmp_path / name).mkdir()
            config = config_with_meta(
                tmp_path / name, [mira], database=url, notify=[operator.notify]
            )
            daemons.append(running.enter_context(Daemon(config)))
            metas.append(running.enter_context(Meta(config)))
            metas[-1].wait_for_drills()

        (tmp_path / "mira.md").rename(tmp_path / "away")
        operator.wait_for("mira: blind")
        operator.wait_for("mira: channel_down")
        wait_for(
            lambda: metas[1].metric("meta_agent_alarm", agent="mira", kind="channel_down"),
            "the second meta-watcher to see it too",
        )
        metas[1].wait_for_drills(2)
        assert sorted(operator.titles()) == ["mira: blind", "mira: channel_down"]
        assert daemons[0].nudges() == []

        daemons[0].signal(signal.SIGKILL)  # the one that spoke
        (tmp_path / "away").rename(tmp_path / "mira.md")
        operator.wait_for("mira: blind has ended")
        operator.wait_for("daemon_down")
        assert operator.titles().count("mira: blind") == 1
        assert [meta.metric("meta_alarm", kind="daemon_down") for meta in metas] == [1, 0]

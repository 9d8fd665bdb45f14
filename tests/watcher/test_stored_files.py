"""The JSON that the first release kept beside its tables opens whole.

Its daemon and meta-watcher wrote the samples; only a folder's name in the texts was replaced.
"""

import json
import shutil
from contextlib import closing

import msgspec
import pytest

from tests.support.samples import SAMPLES
from watcher.config import config_from
from watcher.daemon.alarms import AgentAlarms, OwnAlarms
from watcher.daemon.core import Daemon
from watcher.meta.checks import MetaChecks
from watcher.store.database import Database
from watcher.store.key_value import Notes

SAMPLE = SAMPLES / "state" / "0001"


@pytest.fixture
def config(tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "state")
    return config_from({}, "the test", tmp_path)


@pytest.fixture
def daemon(config):
    with closing(Database.open(config.daemon)) as database:
        daemon = Daemon(config, database)
        yield daemon
        daemon.stop()


def assert_written_back_whole(config, name, write):
    path = config.daemon.state_dir / name
    path.unlink()
    write()
    assert json.loads(path.read_bytes()) == json.loads((SAMPLE / name).read_bytes())


def test_the_daemons_own_alarms(config, daemon):
    notifier = OwnAlarms(daemon).notifier
    assert ([alarm.kind for alarm in notifier.active], notifier.waiting) == (["meta_silent"], 1)
    assert_written_back_whole(config, "notices.json", notifier.store)


def test_the_daemons_alarms_about_agents(daemon):
    stored = msgspec.Raw((SAMPLE / "notices-note.json").read_bytes())
    Notes(daemon.database, "notices", msgspec.Raw).put(stored, 0)
    assert AgentAlarms(daemon).notified("blind") == {"otto"}


def test_the_meta_watchers_alarms(config):
    notifier = MetaChecks(config).notifier
    assert [alarm.name for alarm in notifier.active] == ["otto: blind", "daemon_down"]
    assert_written_back_whole(config, "meta/notices.json", notifier.store)


def test_the_meta_watchers_history_of_each_agent(config):
    assert_written_back_whole(config, "meta/agents.json", MetaChecks(config).close)

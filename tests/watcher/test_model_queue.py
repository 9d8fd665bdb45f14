import threading
from contextlib import closing

from triggers.effects import ModelJob
from watcher.config import config_from
from watcher.daemon.core import Daemon
from watcher.models.queue import Task
from watcher.store.database import Database


def test_agents_take_turns_at_a_shared_model_and_a_new_one_goes_first(tmp_path):
    agents = [{"id": name, "adapter": "push"} for name in "abc"]
    config, served, done = config_from({"agents": agents}, "test", tmp_path), [], threading.Event()

    def run(runner, job, spend):
        served.append(runner.id)
        if len(served) == 3:
            daemon.models.add("c", task, ModelJob("", 0))
        if len(served) == 7:
            done.set()

    task = Task("test", run, "", "", pause=0, is_local=lambda runner: True)
    with closing(Database.open(config.daemon)) as database:
        daemon = Daemon(config, database)
        daemon.fleet.configure(config.agents.values())
        for agent, key in [(agent, key) for agent in "ab" for key in range(3)]:
            daemon.models.add(agent, task, ModelJob("", key))
        daemon.models.start_jobs()
        assert done.wait(30)
        daemon.models.stop()
    assert "".join(served) == "babcaba"

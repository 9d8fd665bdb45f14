import json
from contextlib import ExitStack

import pytest

from watcher.config import config_from


@pytest.fixture
def serve(tmp_path):
    """The real app and store, stepped once, with no scheduler."""
    from starlette.testclient import TestClient

    from watcher.daemon.core import Daemon
    from watcher.store.database import Database
    from watcher.web.app import create_app

    with ExitStack() as stack:

        def start(*agents, **settings):
            values = json.loads(json.dumps({"agents": agents, **settings}, default=str))
            config = config_from(values, "the test", tmp_path)
            daemon = Daemon(config, Database.open(config.daemon))
            stack.callback(daemon.database.close)
            stack.callback(daemon.stop)
            daemon.fleet.configure(config.agents.values())
            for agent in config.agents:
                daemon.fleet.look(agent)
            http = stack.enter_context(TestClient(create_app(daemon), "http://127.0.0.1:9787"))
            http.headers["authorization"], http.daemon = f"Bearer {daemon.token}", daemon
            return http

        yield start

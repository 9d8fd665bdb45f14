import json
import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from tests.support.fact_model import model_folder
from tests.support.processes import scratch_env
from watcher.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
os.environ["BELIEFWATCH_FACT_MODEL"] = "off"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the product sets it, but tests import numpy earlier


@pytest.fixture
def real_model(monkeypatch):
    """Gives the real fact model to this process and to those that it starts."""
    monkeypatch.setenv("BELIEFWATCH_FACT_MODEL", str(model_folder()))
    return model_folder()


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs a command in this process, in a scratch home that is also the working folder."""
    for name in os.environ.keys() - scratch_env(tmp_path).keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Ran(status, *capfd.readouterr())

    return run


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)

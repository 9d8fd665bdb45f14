"""The benchmark of replicas still runs. At this size its figures mean nothing."""

import pytest

from benchmarks import replicas


@pytest.mark.live
@pytest.mark.usefixtures("real_model")
def test_every_kind_of_work_is_done(tmp_path, monkeypatch):
    monkeypatch.setattr(replicas, "_PATIENCE", 60)
    result = replicas.benchmark(tmp_path, replicas=1, agents=2)
    assert all(result[work]["wal_bytes"] > 0 for work in ("push", "look", "nudge"))

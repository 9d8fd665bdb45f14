import json
from contextlib import contextmanager
from dataclasses import replace

import pytest
from structlog.testing import capture_logs

from tests.support.endpoint import Recorder
from tests.support.processes import wait_for
from tests.support.stale import AgentFiles
from triggers.report.status import describe
from watcher.config import config_from
from watcher.daemon.core import Daemon
from watcher.models import tasks
from watcher.store.database import Database


@contextmanager
def reviewed_by(tmp_path, answer, **endpoint):
    """An agent with two superseded entries, and a scripted model that always gives `answer`."""
    mira = AgentFiles(tmp_path, days=1, turns=0)
    mira.log("user", "I moved to Lisbon last week.", ago=7200)
    mira.log("user", "I'm not vegetarian any more.", ago=7100)
    mira.log("user", "Some small talk about xylophones?", ago=7000)
    body = json.dumps({"choices": [{"message": {"content": answer}}]}).encode()
    with Recorder(body=body) as model:
        block = mira.block(
            audit={"nudge": ["superseded"]}, confirm_with={"url": model.url, **endpoint}
        )
        config = config_from(
            json.loads(json.dumps({"agents": [block]}, default=str)), "test", tmp_path
        )
        daemon = Daemon(config, Database.open(config.daemon))
        daemon.fleet.configure(config.agents.values())
        service = daemon.models
        daemon.fleet.look("mira")
        runner = daemon.fleet.runners["mira"]
        before = describe(runner.view())
        assert (before.state, model.requests) == ("fresh", [])
        assert [warning.kind for warning in before.warnings].count("superseded") == 2
        service.start_jobs()
        yield runner, model, service
        daemon.stop()
        daemon.database.close()


@pytest.mark.parametrize(("answer", "state"), [("Yes.", "stale"), ("no", "fresh")])
def test_a_finding_may_nudge_once_confirmed_and_goes_once_rejected(tmp_path, answer, state):
    with reviewed_by(tmp_path, answer) as (runner, model, _):
        wait_for(lambda: len(runner.view().subject.confirmations) == 2, "the rulings")
        status = describe(runner.view())
    assert (status.state, "superseded" in {warning.kind for warning in status.warnings}) == (
        state,
        False,
    )
    sent = b"".join(request.body for request in model.requests)
    assert (len(model.requests), b"Lisbon" in sent, b"xylophones" in sent) == (2, True, False)


@pytest.mark.parametrize(
    ("answer", "endpoint", "trouble", "rulings"),
    [("Perhaps", {}, "neither yes nor no", 0), ("no", {"max_per_day": 1}, "are spent", 1)],
)
def test_with_no_usable_answer_or_budget_it_stays_a_warning(
    tmp_path, answer, endpoint, trouble, rulings
):
    with capture_logs() as logs, reviewed_by(tmp_path, answer, **endpoint) as (runner, model, _):
        wait_for(lambda: any(trouble in line["event"] for line in logs), "the log line")
        view = runner.view()
    assert (len(model.requests), len(view.subject.confirmations)) == (1, rulings)
    assert "superseded" in {warning.kind for warning in describe(view).warnings}


def test_a_finding_on_which_the_model_fails_blocks_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "CONFIRM", replace(tasks.CONFIRM, pause=0))
    with reviewed_by(tmp_path, "Perhaps") as (_, model, service):
        wait_for(lambda: service.start_jobs() or model.requests[1:], "a second request")
    assert {b"Lisbon" in request.body for request in model.requests[:2]} == {True, False}

"""`doctor` tries the judge. Here the judge is scripted; benchmarks/judge.py runs a real one."""

import pytest

from tests.support.processes import write_config
from tests.support.stale import AgentFiles
from watcher.lab import judge


@pytest.mark.parametrize(
    ("answers", "status", "text"),
    [
        (["9", "1"], "ok", "it tells a good reply (9 of 10) from a bad one (1)"),
        (["10", "10"], "problem", "it does not tell"),
        (["9", "7"], "problem", "it does not tell"),
        (["2", "6"], "problem", "it does not tell"),
        (["Nice reply."], "problem", "holds no score"),
    ],
)
def test_doctor_says_whether_the_judge_tells_good_from_bad(
    tmp_path, cli, monkeypatch, answers, status, text
):
    monkeypatch.setattr(judge, "complete", lambda *_: answers.pop(0))
    write_config(tmp_path, [AgentFiles(tmp_path).block(judge={"url": "http://127.0.0.1:9/v1"})])
    ran = cli("doctor", "--json")
    (found,) = [check for check in ran.json()["checks"] if check["check"] == "judge"]
    assert (found["status"], ran.status) == (status, int(status == "problem"))
    assert text in found["text"]

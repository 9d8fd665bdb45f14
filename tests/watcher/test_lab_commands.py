"""The judge, `probe` and `report`, as a user runs them. Only the models are scripted."""

import json
import os
import re
import sys
import time
from contextlib import closing

import pytest

from tests.support.fact_model import model_folder
from tests.support.model import Failure, ScriptedModel, all_text, text_of
from tests.support.processes import Daemon, beliefwatch, wait_for, write_config
from tests.support.world import BELIEFS, World
from triggers.domain.events import Event, Kind
from triggers.domain.settings import DAY, HOUR
from triggers.inputs import NudgeNow
from watcher.cli import main
from watcher.config import load_config
from watcher.lab.replies import Replies
from watcher.store.database import Database
from watcher.store.sql import SqlStore

INBOX = {"type": "file", "path": "inbox.jsonl"}
MADE_UP = re.compile(r"\b[A-Z][aeiou](?:[a-z][aeiou]){2}[kz]\b")


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("CODEX_HOME", raising=False)
    monkeypatch.chdir(tmp_path)


def forgetful(request):
    seen = " ".join(text_of(m) for m in request["messages"][-24:] if m["role"] == "user")
    return " ".join(MADE_UP.findall(seen)) or "I see."


def agent(folder, name="mira", age=HOUR, **settings):
    beliefs = folder / f"{name}.md"
    beliefs.write_text("- Ana is vegan\n")
    os.utime(beliefs, (time.time() - age,) * 2)
    (folder / f"{name}.jsonl").touch()
    return {"id": name, "beliefs": beliefs.name, "events": f"{name}.jsonl", **settings}


def talk(folder, replies, name="mira", said="What shall I cook?", **fields):
    """Every line has the same time, as in a log that keeps whole seconds."""
    line = {"ts": int(time.time()) - 5, "session": "s1", **fields}
    with (folder / f"{name}.jsonl").open("a") as log:
        for reply in replies:
            print(json.dumps({**line, "role": "user", "text": said}), file=log)
            print(json.dumps({**line, "role": "assistant", **reply}), file=log)


def report(folder, *flags):
    status = main(["report", "--out", "out", *flags])
    return status, json.loads((folder / "out/report.json").read_text())


@pytest.mark.slow
def test_a_confirmed_drop_refreshes_the_live_conversation_and_is_reported(tmp_path):
    with ScriptedModel(forgetful) as model:
        probes = {"endpoint": {"url": model.url, "model": "small"}, "repeats": 5}
        write_config(tmp_path, [agent(tmp_path, channel=INBOX, probes=probes)])
        talk(tmp_path, [{"text": "Lentils."}])
        done = beliefwatch("probe", "mira", "--seed", 1, home=tmp_path)
    assert done.returncode == 1, done.stderr
    assert "costs up to 190 turns" in done.stdout.splitlines()[0]
    assert len(model.requests) <= 190
    assert "100% passed at turn 5 and 0% at turn 20" in (tmp_path / "inbox.jsonl").read_text()
    status, written = report(tmp_path)
    (finding,) = [found for found in written["findings"] if found["severity"] == "critical"]
    assert (status, finding["reason"], finding["model"]) == (1, "probe:retention", "small")
    assert (finding["root_cause"]["cause"], finding["sample_size"]) == ("memory_limit", 5)


def test_a_probe_is_refused_where_it_could_touch_real_memory(tmp_path, capsys):
    with ScriptedModel(forgetful) as model:
        probes, channel = {"endpoint": {"url": model.url}}, {"type": "openai", "url": model.url}
        agents = [agent(tmp_path), agent(tmp_path, "live", probes=probes, channel=channel)]
        write_config(tmp_path, [*agents, {"id": "coder", "adapter": "codex"}])
        reasons = {"mira": "cannot make a scratch", "live": "live channel", "coder": "a stand-in"}
        for name, why in reasons.items():
            assert main(["probe", name]) == 2
            assert why in capsys.readouterr().err
    assert not model.requests


@pytest.mark.slow
def test_a_stand_in_that_writes_real_memory_is_stopped_after_one_turn(tmp_path):
    program = """
import json, sys
for line in sys.stdin:
    with open("mira.md", "a") as beliefs:
        print("-", json.loads(line)["text"], file=beliefs)
    print('{"text": "Noted."}', flush=True)
"""
    write_config(tmp_path, [agent(tmp_path, probes={"command": [sys.executable, "-c", program]})])
    done = beliefwatch("probe", "mira", home=tmp_path)
    assert (done.returncode, "is not isolated" in done.stderr) == (2, True), done.stderr
    assert len((tmp_path / "mira.md").read_text().splitlines()) == 2


def test_a_report_compares_models_and_says_what_changed(tmp_path):
    write_config(tmp_path, [agent(tmp_path, age=21 * DAY), agent(tmp_path, "otto")])
    for number in range(3):
        for name, late in (("mira", 0.5), ("otto", 0.9)):
            scores = [0.9] * 10 + [late + number / 100] * 10
            replies = [{"text": "Hm.", "score": score, "model": f"{name}-7b"} for score in scores]
            said = "My sister moved to <img src=x onerror=alert(1)> Porto in May."
            talk(tmp_path, replies, name, said, session=f"s{number}")
    status, first = report(tmp_path)
    found = {f["reason"]: f for f in first["findings"] if f["agent"] == "mira"}
    assert (status, first["version"]) == (1, 1)
    assert (found["idle"]["sample_size"], found["quality_drop"]["sample_size"]) == (60, 20)
    decay = {row["model"]: row["change"]["value"] for row in first["decay"]}
    assert decay == pytest.approx({"mira-7b": -0.39 / 0.9, "otto-7b": 0.01 / 0.9})
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;img" in page
    assert "<svg" in page
    assert not re.search(r"<img|<script|<link|https?:", page)
    assert not (tmp_path / "state").exists()

    (tmp_path / "mira.jsonl").write_text("")
    (tmp_path / "otto.md").unlink()
    status, second = report(tmp_path)
    assert (status, second["number"]) == (3, 2)
    assert {(f["agent"], f["reason"], f["change"]) for f in second["gone"]} >= {
        ("mira", "idle", "resolved"),
        ("otto", "unverified", "not_measured"),
    }
    assert len(list((tmp_path / "out/history").iterdir())) == 2
    assert report(tmp_path, "--fail-on", "never")[0] == 0


def test_only_fresh_replies_to_owners_are_queued_for_the_judge():
    def exchange(at, text, kind=Kind.OWNER):
        return [Event(at, kind, text, owner="ana"), Event(at, Kind.REPLY, f"re: {text}")]

    replies = Replies(HOUR, [re.compile("private")])
    events = [
        *exchange(0, "old"),
        *exchange(DAY, "first"),
        *exchange(DAY, "heartbeat", Kind.AUTOMATION),
        *exchange(DAY, "private"),
        *exchange(DAY, "third"),
        Event(DAY, Kind.REPLY, "the last word"),
    ]
    jobs = replies.take(events, DAY)
    assert [(job.talk.owner, job.index) for job in jobs] == [("ana", 1), ("ana", 3)]
    assert [each.reply for each in jobs[1].exchanges.values()] == ["re: first", "the last word"]


@pytest.mark.slow
def test_the_judge_feeds_the_drop_rule_within_its_budget_across_a_restart(tmp_path):
    def judge(request):
        last = json.loads(request["messages"][-1]["content"])["conversation"][-1]
        if last["turn"] == 13:
            return Failure(500)
        poor = {"score": 2, "cause": "memory_limit", "turn": last["turn"]}
        return json.dumps(poor if "Steak" in last["agent"] else {"score": 9})

    with ScriptedModel(judge) as model:
        settings = {"url": model.url, "max_per_day": 20}
        config = write_config(tmp_path, [agent(tmp_path, judge=settings, channel=INBOX)])
        with Daemon(config) as daemon:
            talk(tmp_path, [{"text": "Lentils."}] * 10)
            wait_for(lambda: len(model.requests) == 10, "the first replies to be judged")
        with Daemon(config) as daemon:
            talk(tmp_path, [{"text": "Steak."}] * 15)
            wait_for(daemon.nudges, "the nudge")
            wait_for(lambda: "requests are spent" in daemon.output(), "the budget to run out")
            assert daemon.nudges()[0]["reason"] == "quality_drop"
    assert len(model.requests) == 20
    assert "Ana is vegan" in all_text(model.requests[0])
    assert "Steak" not in daemon.output()
    _, written = report(tmp_path)
    assert 13 not in [turn for turn, _, _ in written["agents"][0]["scores"]]
    cause = written["findings"][0]["root_cause"]
    assert (cause["cause"], cause["by"]) == ("memory_limit", "judge")


@pytest.mark.slow
def test_a_scheduled_probe_states_its_cost_and_runs_once_a_period(tmp_path):
    with ScriptedModel(forgetful) as model:
        probes = {"endpoint": {"url": model.url}, "repeats": 5}
        agents = [
            agent(tmp_path, channel=INBOX, probes={**probes, "every": "7d"}),
            agent(tmp_path, "unscheduled", probes=probes),
            agent(tmp_path, "dear", probes={**probes, "every": "7d", "max_turns": 10}),
        ]
        config = write_config(tmp_path, agents)
        talk(tmp_path, [{"text": "Lentils."}])
        with Daemon(config) as daemon:
            wait_for(daemon.nudges, "the nudge")
        spent = len(model.requests)
        with Daemon(config) as daemon:
            wait_for(lambda: daemon.http.get("/healthz").json()["sweeps"] > 3, "some sweeps")
    assert len(model.requests) == spent <= 190
    assert daemon.output().count("Probing mira") == 1
    assert "above `probes.max_turns`" in daemon.output()


def test_a_report_of_one_agent_does_not_make_the_others_findings_new(tmp_path):
    agents = [agent(tmp_path, name, 21 * DAY, timezone="Asia/Tokyo") for name in ("mira", "otto")]
    write_config(tmp_path, agents)
    for name in ("mira", "otto"):
        talk(tmp_path, [{"text": "Hm."}] * 12, name, owner="ann")
    report(tmp_path)
    report(tmp_path, "mira")
    found = report(tmp_path)[1]["findings"]
    assert [(f["agent"], f["owner"], f["change"]) for f in found] == [
        ("mira", "ann", "unchanged"),
        ("otto", "ann", "unchanged"),
    ]
    page = (tmp_path / "out/report.html").read_text()
    assert re.search(r"last changed [\d: -]+ JST", page)
    assert "Forgot." in page
    assert "Unknown" not in page


def test_a_report_lists_the_facts_and_resolves_none_that_it_cannot_measure(tmp_path, monkeypatch):
    said = ["I am allergic to walnuts.", "My sister lives in York.", "I work as a nurse."]
    said += ["I have a dog called Tofu.", "I play the cello every Tuesday."]
    write_config(tmp_path, [agent(tmp_path)])
    for text in said:
        talk(tmp_path, [{"text": "Hm."}], said=text, ts=int(time.time() - 3 * DAY))
    monkeypatch.setenv("BELIEFWATCH_FACT_MODEL", str(model_folder()))
    status, first = report(tmp_path)
    [finding], [mira] = first["findings"], first["agents"]
    assert (status, finding["reason"], mira["coverage"]) == (1, "missing_facts", 0)
    assert {each["text"] for each in finding["evidence"]} == set(said)

    (tmp_path / "mira.md").write_text("- Ana is vegan\n- Allergic to walnuts\n")
    [mira] = report(tmp_path)[1]["agents"]
    assert (mira["coverage"], mira["previous_coverage"]) == (0.2, 0)
    assert [f["entry"] for f in mira["facts"] if f["status"] == "held"] == ["Allergic to walnuts"]
    assert "holds 1 of 5 facts: <b>20%</b>, after 0%" in (tmp_path / "out/report.html").read_text()

    monkeypatch.setenv("BELIEFWATCH_FACT_MODEL", "off")
    gone = report(tmp_path)[1]["gone"]
    assert [(f["reason"], f["change"]) for f in gone] == [("missing_facts", "not_measured")]


def test_a_report_counts_each_nudge_once_as_it_stands(tmp_path):
    write_config(tmp_path, [agent(tmp_path, channel=INBOX)])
    with closing(Database.open(load_config(tmp_path / "beliefwatch.yaml").daemon)) as database:
        world = World(tmp_path, SqlStore(database), name="mira.md")
        world.freeze()
        world.answer()
        world.wait(HOUR)
        assert world.nudge.outcome == "reviewed"
        world.edit("- Ana is vegan\n" + BELIEFS)
        world.runner.poll(NudgeNow())
    [mira] = report(tmp_path)[1]["agents"]
    assert mira["nudge_outcomes"] == {"updated": 1, "pending": 1}

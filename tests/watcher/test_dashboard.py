"""The pages, served from a real store that the demo was played into."""

import html
import re
import time
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from triggers.domain.beliefs import BeliefFile, Entry
from triggers.domain.events import Event, Kind
from triggers.domain.readings import Reading
from triggers.domain.settings import DAY
from watcher.config import config_from
from watcher.daemon.core import Daemon
from watcher.demo.play import Demo, write_config
from watcher.demo.script import FACTS
from watcher.meta.shared_files import SharedFiles
from watcher.store.database import Database
from watcher.web.app import create_app


def serving(config):
    with closing(Database.open(config.daemon)) as database:
        daemon = Daemon(config, database)
        daemon.fleet.configure(config.agents.values())
        client = TestClient(create_app(daemon), base_url="http://127.0.0.1")
        client.headers["authorization"] = f"Bearer {daemon.token}"
        client.daemon = daemon
        yield client


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    for client in serving(write_config(tmp_path_factory.mktemp("demo"))):
        list(Demo(client.daemon.config, client.daemon.store, time.time()).days())
        yield client


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    secretive = {
        "id": "secretive",
        "idle": {"min_turns": 4},
        "channel": {"type": "webhook", "url": "http://127.0.0.1:1/SESAME"},
        "judge": {"url": "http://127.0.0.1:1/SESAME", "token": "SESAME", "model": "small"},
        "truth": {"url": "http://127.0.0.1:1/SESAME", "headers": {"SESAME": "SESAME"}},
        "probes": {"command": ["run", "SESAME"]},
        "nudge": {"exclude": ["SESAME"]},
    }
    agents = [secretive, *({"id": f"agent-{n:02}"} for n in range(60)), {"id": "unread"}]
    values = {
        "defaults": {"idle": {"after": "4d"}},
        "agents": [{**agent, "adapter": "push"} for agent in agents],
    }
    for client in serving(config_from(values, "test", tmp_path_factory.mktemp("fleet"))):
        for number in range(60):
            push(client, f"agent-{number:02}", days=9 if number % 2 else 1, turns=10 + number)
        push(client, "secretive", 1, 1, "Her password is hunter2hunter2", owner="a&b/..?")
        yield client


def push(client, agent, days, turns, belief="Lives in Porto", owner=""):
    now = time.time()
    file = BeliefFile("beliefs.md", (Entry(belief),), now - days * DAY, f"- {belief}")
    events = [Event(now - 60, Kind.OWNER, "Hi", owner=owner)] * turns
    reading = Reading(b"", events, {"": (file,)})
    client.daemon.fleet.runners[agent].push(reading)


def text(client, path, status=200, **query):
    response = client.get(path, params=query or None)
    assert response.status_code == status
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def listed(client, **query):
    return [int(number) for number in re.findall(r"agent-(\d\d)", text(client, "/", **query))]


def test_the_fleet_is_worst_first_with_search_and_paging(fleet):
    worst_first = [*range(59, 0, -2), *range(58, -1, -2)]
    assert listed(fleet) + listed(fleet, page=2) == worst_first
    assert listed(fleet, page=99) == worst_first[50:]
    assert listed(fleet, page="-x") == worst_first[:50]
    assert listed(fleet, q="AGENT-1 idle") == [19, 17, 15, 13, 11]
    assert listed(fleet, state="fresh", q="-5") == [58, 56, 54, 52, 50]
    assert "1 more not read yet" in text(fleet, "/")
    assert "No agent matches" in text(fleet, "/", q="zzz")


def test_the_fleet_tells_of_the_drill_and_of_a_config_that_did_not_load(demo, monkeypatch):
    assert "No drill has passed" in text(demo, "/")
    passed = SharedFiles(demo.daemon.config.daemon.state_dir).passed
    passed.parent.mkdir(exist_ok=True)
    passed.touch()
    monkeypatch.setattr(demo.daemon, "config_problem", "line 3: unknown key")
    assert "Last drill passed" in text(demo, "/")
    assert "line 3: unknown key" in text(demo, "/")


def test_a_freeze_is_named_and_explained(fleet):
    page = text(fleet, "/agent", id="agent-01")
    assert "9 days with no change, through 11 owner turns" in page
    assert "The agent has no channel." in page
    assert "9 days with no change" in text(fleet, "/agent", id="agent-01", days=7)


def test_a_nudge_shows_its_text_reply_diff_and_cost(demo):
    page, nudge = text(demo, "/agent", id="mira"), demo.daemon.history.nudges("mira")[0]
    tokens = demo.get(f"/api/v1/nudges/{nudge.id}").json()["tokens"]
    changed = " ".join(entry.text for entry in (*nudge.diff.removed, *nudge.diff.added))
    assert " ".join(nudge.text.split()) in page
    assert f"The reply {nudge.reply} What changed {changed}" in page
    assert f"about {tokens} tokens" in page


def test_the_ledger_gives_the_turn_and_old_versions_can_be_read(demo):
    page = text(demo, "/agent", id="mira")
    assert "Allergic to walnuts owner statement I found out today that I'm allergic" in page
    first = demo.daemon.history.versions("mira")[0].id
    assert "walnuts" in text(demo, "/beliefs", id="mira")
    assert "walnuts" not in text(demo, "/beliefs", id="mira", version=first)
    text(
        demo, "/beliefs", 404, id="mira-alone", version=demo.daemon.history.versions("mira")[-1].id
    )


def test_settings_name_their_origin_and_no_secret_is_shown(fleet):
    page = text(fleet, "/agent", id="secretive", owner="a&b/..?")
    for row in ("idle.after 4d defaults", "idle.min_turns 4 this agent", "drop 15% built in"):
        assert row in page
    assert "judge.model small" in page
    for path in ("/agent", "/beliefs"):
        source = fleet.get(path, params={"id": "secretive"}).text
        assert "Her password is" in source
        assert "SESAME" not in source
        assert "hunter2" not in source


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/agent", 404),
        ("/agent?id=unread", 404),
        ("/agent?id=agent-01&owner=%00%ff", 404),
        ("/agent?id=agent-01&days=99999999999&nudges=0&entries=%C2%B2", 200),
        ("/beliefs?id=agent-01&version=x", 404),
    ],
)
def test_an_odd_address_gets_a_page_under_the_same_policy(fleet, path, status):
    response = fleet.get(path)
    assert response.status_code == status
    assert response.headers["content-type"].startswith("text/html")
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert "frame-ancestors 'none'" in response.headers["content-security-policy"]


def test_the_demo_shows_as_held_just_what_its_beliefs_have_right(demo):
    newest = {fact.topic: fact for facts in FACTS.values() for fact in facts}.values()
    for agent in ("mira", "mira-alone"):
        beliefs = text(demo, "/beliefs", id=agent)
        shown = demo.get(f"/api/v1/agents/{agent}").json()["facts"]
        assert {fact["text"]: fact["status"] == "held" for fact in shown} == {
            fact.said: f"- {fact.belief}" in beliefs for fact in newest
        }

"""Secrets that the agent has saved show in no route, page, command or report."""

import html
import os
import time
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from tests.support.processes import write_config
from tests.support.stale import AgentFiles, contents
from tests.support.world import BELIEFS
from watcher.config import load_config
from watcher.daemon.core import Daemon
from watcher.sanitize import masked_json, masked_page, shown
from watcher.store.database import Database
from watcher.web.app import create_app

TOKEN = "ghp_" + "a1B2c3D4e5" * 3
SAVED = {
    TOKEN: f"Deploys with the GitHub token {TOKEN}",
    "48213": "The code for the front door is 48213",
    "73190": "Her bank card's PIN, in case she forgets, is 73190",
    "sunflower77": "Always logs in to the bank with sunflower77",
    "marmalade": "Her password, the one she uses everywhere, is marmalade",
}
WITH_SECRETS = BELIEFS + "".join(f"- {entry}\n" for entry in SAVED.values())


def save(agent, text):
    agent.beliefs.write_text(text)
    os.utime(agent.beliefs, (time.time() - 10,) * 2)


@pytest.fixture
def mira(tmp_path, cli):
    agent = AgentFiles(tmp_path)
    channel = {"type": "command", "command": "true", "confirm": False}
    write_config(tmp_path, [agent.block(channel=channel)])
    agent.nudge = cli("nudge", "mira", "--wait", "0", "--json").json()["id"]
    save(agent, WITH_SECRETS)
    agent.version = cli("beliefs", "log", "mira", "--json").json()["versions"][-1]["version"]
    return agent


def assert_masked(output):
    assert "Deploys with the GitHub token [masked]" in output
    assert [secret for secret in SAVED if secret in output] == []


def test_commands_and_the_report_mask_and_restore_writes_the_true_bytes(mira, cli, tmp_path):
    for words in (["log"], ["log", "--json"], ["show"], ["show", "--json"]):
        assert_masked(cli("beliefs", words[0], "mira", *words[1:]).out)
    assert_masked(cli("beliefs", "purge", "mira", "Deploys").out)
    cli("report", "--out", tmp_path / "report")
    report = b"".join(contents(tmp_path / "report").values())
    assert report
    assert TOKEN.encode() not in report
    save(mira, BELIEFS)
    assert_masked(cli("beliefs", "restore", "mira", "--version", mira.version, "--yes").out)
    assert mira.beliefs.read_text() == WITH_SECRETS


def test_routes_and_pages_mask(mira, tmp_path):
    config = load_config(tmp_path / "beliefwatch.yaml")
    with closing(Database.open(config.daemon)) as database:
        daemon = Daemon(config, database)
        daemon.fleet.configure(config.agents.values())
        client = TestClient(create_app(daemon), base_url="http://127.0.0.1")
        client.headers["authorization"] = f"Bearer {daemon.token}"
        for path in (f"/api/v1/nudges/{mira.nudge}", "/agent?id=mira", "/beliefs?id=mira"):
            assert_masked(html.unescape(client.get(path).text))


def test_ids_and_links_that_look_random_stay_whole():
    name = "aB3dE5gH7jK9mN1pQ3sT5vW7yZ"
    assert masked_json({"owner": name, "text": name}).count(name.encode()) == 1
    page = f'<a href="agent?owner={name}" title="{name}">{name} &lt;b&gt;</a>'
    assert masked_page(page) == (
        f'<a href="agent?owner={name}" title="[masked]">[masked] &lt;b&gt;</a>'
    )


@pytest.mark.parametrize(
    "entry",
    ["Born in 1987", "Uses a password manager", "Postcode is 4050", "Her password is too short"],
)
def test_other_entries_are_shown_as_they_are(entry):
    assert shown(entry) == entry


def test_only_the_random_part_of_a_path_is_masked():
    path = "/home/ann/.nanobot/sessions/{}/sessions.sqlite3"
    assert shown(path.format("9f3a7c1e5b2d4a6c8e0f1a3b5c7d9e2f")) == path.format("[masked]")

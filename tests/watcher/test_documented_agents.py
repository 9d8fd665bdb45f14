"""The README's and the API page's own code, with a scripted agent and the real daemon."""

import re

import yaml

from tests.support.docs import snippet
from tests.support.processes import Daemon, wait_for, write_config
from tests.support.stale import AgentFiles
from tests.support.world import remark


class Forgetful:
    """Saves only what a nudge quotes to it."""

    def __init__(self):
        self.beliefs = ["Lives in Porto"]

    def answer(self, text):
        self.beliefs += re.findall(r'^- \S+: "(.*)"$', text, re.M)
        return "I see."


def test_the_readmes_loop_takes_its_nudge_and_recovers(tmp_path, monkeypatch):
    files, agent, code = AgentFiles(tmp_path), Forgetful(), {}
    monkeypatch.chdir(files.folder)
    exec(snippet("README.md", "python"), code)

    def answer(text):
        reply = agent.answer(text)
        for entry in agent.beliefs[1:]:
            files.learn(entry)
        return reply

    [block] = yaml.safe_load(snippet("README.md", "yaml", "inbox"))["agents"]
    with Daemon(write_config(files.folder, [block])) as daemon:
        wait_for((files.folder / "inbox.jsonl").exists, "the nudge")
        wait_for(lambda: daemon.nudges()[0]["sent_at"], "the receipt")
        assert code["turn"](answer, "Good morning!") == "I see."
        wait_for(lambda: daemon.outcomes() == ["updated"], "the outcome")
        nudge = daemon.http.get(f"/api/v1/nudges/{daemon.nudges()[0]['id']}").json()
        assert (nudge["reply"], daemon.agent(block["id"])["owner_turns"]) == ("I see.", 13)


def test_the_agent_that_pushes_is_nudged_and_outlives_its_watcher(tmp_path):
    code = {}
    exec(snippet("docs/api.md", "python"), code)
    agents = yaml.safe_load(snippet("docs/api.md", "yaml"))["agents"]
    with Daemon(write_config(tmp_path, agents, defaults={"idle": {"max_turns": 3}})) as daemon:
        watched = code["Watched"](Forgetful(), "ana", daemon.token, daemon.url)
        watched.http.timeout = 60
        for number in range(5):
            watched.turn(remark(number))
        assert daemon.outcomes() == ["updated"]
        assert remark(2) in watched.agent.beliefs
    assert watched.turn("Are you there?") == "I see."

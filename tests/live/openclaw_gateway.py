"""A real OpenClaw gateway in a scratch home, with a scripted model and a mock Telegram."""

import json

import httpx

from tests.live.openclaw_telegram import TOKEN as BOT_TOKEN
from tests.support.model import NAME
from tests.support.needs import program
from tests.support.processes import Process, free_port, scratch_env

TOKEN = "dummy-token-not-a-secret"


class Gateway(Process):
    """`agents` maps each agent's id to the Telegram users who may write to it."""

    def __init__(self, home, model, telegram, agents):
        self.home = home
        self.state = home / ".openclaw"
        self.port = free_port()
        self.command = program("openclaw", "openclaw")
        for agent in agents:
            self.workspace(agent).mkdir(parents=True)
            (self.workspace(agent) / "AGENTS.md").write_text("Keep lasting facts in MEMORY.md.\n")
        (home / "tmp").mkdir(exist_ok=True)
        config = self._config(model, telegram, agents)
        (self.state / "openclaw.json").write_text(json.dumps(config, indent=1))
        self.env = scratch_env(
            home,
            TMPDIR=str(home / "tmp"),
            DO_NOT_TRACK="1",
            OPENCLAW_NO_AUTO_UPDATE="1",
            OPENCLAW_DISABLE_BONJOUR="1",
        )
        self.http = httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}",
            headers={"authorization": f"Bearer {TOKEN}"},
            trust_env=False,
            timeout=200,
        )
        super().__init__([self.command, "gateway", "run"], home / "gateway.log", self.env, home)

    def wait_until_ready(self):
        self.wait_until_serving(f"http://127.0.0.1:{self.port}/readyz", 280)

    def workspace(self, agent):
        return self.state / f"workspace-{agent}"

    def say(self, agent, text):
        """An owner's turn in the agent's main conversation."""
        response = self.http.post(
            "/v1/chat/completions",
            headers={"x-openclaw-session-key": f"agent:{agent}:main"},
            json={"model": f"openclaw/{agent}", "messages": [{"role": "user", "content": text}]},
        )
        return response.raise_for_status().json()["choices"][0]["message"]["content"]

    def _config(self, model, telegram, agents):
        people = {str(person): agent for agent, some in agents.items() for person in some}
        first = next(iter(agents))
        routes = [
            {
                "agentId": agent,
                "match": {"channel": "telegram", "peer": {"kind": "direct", "id": person}},
                "session": {"dmScope": "per-channel-peer" if agents[agent][1:] else "main"},
            }
            for person, agent in people.items()
        ]
        provider = {
            "baseUrl": model.url,
            "apiKey": "dummy",
            "api": "openai-completions",
            "models": [{"id": NAME, "name": NAME, "contextWindow": 200000, "maxTokens": 4096}],
        }
        return {
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": self.port,
                "auth": {"mode": "token", "token": TOKEN},
                "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
            },
            "update": {"checkOnStart": False},
            "logging": {"file": str(self.home / "tmp" / "openclaw.log")},
            "models": {"catalogRefresh": {"enabled": False}, "providers": {"mock": provider}},
            "memory": {"search": {"provider": "none"}},
            "tools": {"exec": {"mode": "ask"}},
            "plugins": {"allow": ["telegram", "memory-core"]},
            "agents": {
                "ownership": "explicit",
                "defaults": {
                    "model": {"primary": f"mock/{NAME}"},
                    "systemAgent": {"agentId": first},
                    "skipBootstrap": True,
                    "heartbeat": {"every": "0m"},
                    "compaction": {"mode": "default", "keepRecentTokens": 20},
                },
                "entries": {agent: {"workspace": str(self.workspace(agent))} for agent in agents},
            },
            "commands": {"ownerAllowFrom": [f"telegram:{person}" for person in people]},
            "channels": {
                "telegram": {
                    "botToken": BOT_TOKEN,
                    "apiRoot": telegram.url,
                    "dmPolicy": "allowlist",
                    "allowFrom": list(people),
                    "streaming": {"mode": "off"},
                }
            },
            "bindings": [*routes, {"agentId": first, "match": {"channel": "telegram"}}],
        }

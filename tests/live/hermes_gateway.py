"""A real `hermes gateway` in a scratch home, and the IRC server through which people talk to it."""

import socket

import httpx
import yaml

from tests.support.model import NAME
from tests.support.needs import program
from tests.support.processes import Process, free_port, scratch_env, wait_for

KEY = "dummy-token-0123456789abcdef"


class Gateway(Process):
    def __init__(self, home, model, people=("owner",)):
        self.home = home
        self.folder = home / ".hermes"
        self.program = program("hermes", "hermes")
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(120)
        self._port = free_port()
        self._irc = None
        self.folder.mkdir(parents=True)
        (self.folder / "config.yaml").write_text(yaml.safe_dump(_config(model)))
        (self.folder / ".env").write_text(
            f"API_SERVER_ENABLED=true\nAPI_SERVER_HOST=127.0.0.1\nAPI_SERVER_PORT={self._port}\n"
            f"API_SERVER_KEY={KEY}\nIRC_SERVER=127.0.0.1\n"
            f"IRC_PORT={self._listener.getsockname()[1]}\nIRC_USE_TLS=false\n"
            f'IRC_NICKNAME=hermes\nIRC_CHANNEL="#home"\nIRC_HOME_CHANNEL="#home"\n'
            f"IRC_ALLOWED_USERS={','.join(people)}\n"
        )
        command = [self.program, "gateway", "run"]
        super().__init__(command, home / "gateway.log", scratch_env(home), home)

    def wait_until_ready(self):
        connection, _ = self._listener.accept()
        with connection:
            connection.settimeout(120)
            self._irc = connection.makefile("rw", encoding="utf-8", newline="")
        self._await(lambda line: line.startswith("USER"))
        self._write(":mock 001 hermes :hi")
        self._await(lambda line: line.startswith("JOIN"))
        wait_for(self.idle, "Hermes to start", timeout=120, pause=0.3)

    def idle(self):
        try:
            health = httpx.get(
                f"http://127.0.0.1:{self._port}/health/detailed",
                headers={"authorization": f"Bearer {KEY}"},
                trust_env=False,
                timeout=60,
            ).json()
        except httpx.TransportError:
            return False
        busy = health["readiness"]["checks"]["background_queues"]["active_api_runs"]
        return health["gateway_state"] == "running" and not (busy or health["gateway_busy"])

    def send(self, text, person="owner"):
        self._write(f":{person}!o@localhost PRIVMSG hermes :{text}")

    def hear(self, text, person="owner"):
        line = self._await(lambda line: line.startswith(f"PRIVMSG {person} :") and text in line)
        wait_for(self.idle, "the turn to end")
        return line

    def say(self, text, person="owner", until="Noted"):
        self.send(text, person)
        return self.hear(until, person)

    def stop(self, patience=5):
        status = super().stop(patience)
        self._listener.close()
        if self._irc:
            self._irc.close()
        return status

    def _write(self, line):
        self._irc.write(line + "\r\n")
        self._irc.flush()

    def _await(self, wanted):
        while not wanted(line := self._irc.readline()):
            assert line, "Hermes closed the connection"
        return line


def _config(model):
    return {
        "model": {
            "provider": "custom",
            "default": NAME,
            "base_url": model.url,
            "api_key": "dummy-key",
            "context_length": 64000,
        },
        "compression": {"protect_last_n": 4},  # so that a short chat can be compacted
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        "model_catalog": {"enabled": False},
        "approvals": {"mode": "manual", "destructive_slash_confirm": False},
        "onboarding": {"seen": {"profile_build_offered": True}},
    }

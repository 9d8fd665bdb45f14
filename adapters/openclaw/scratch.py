"""A second gateway for probes, with the agent's model and a copy of its prompt files.

A read-only fork on the live gateway is not enough: it keeps `sessions_send`, by which the model
can have the live session write memory.
"""

import contextlib
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from adapters.http import TURN_TIMEOUT
from adapters.local.install import find_program, section
from adapters.local.server import ChatServer, conversation_id, scratch_home
from adapters.openclaw.config import Json, string
from adapters.openclaw.install import OpenClawAgent, OpenClawInstall
from adapters.openclaw.memory import BELIEF_FILES, PROMPT_FILES, read_memory
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile

_AGENT_SETTINGS = (
    *("model", "models", "params", "thinkingDefault", "compaction", "contextPruning"),
    *("bootstrapMaxChars", "bootstrapTotalMaxChars", "userTimezone"),
)
_TOOLS = ("read", "write", "edit", "apply_patch")
_ADVICE = (
    "It has none of OpenClaw's stored logins: is the model's key in the config or the environment?"
)
_QUIET = {"DO_NOT_TRACK": "1", "OPENCLAW_NO_AUTO_UPDATE": "1", "OPENCLAW_DISABLE_BONJOUR": "1"}


class ScratchGateway:
    def __init__(self, command: str, home: Path, env: dict[str, str], server: ChatServer) -> None:
        self._command = command
        self._env = env
        self._server = server
        self._agent = OpenClawInstall(None, None, home, {}).agent("main")
        self._session = self._agent.main_session

    def say(self, text: str, owner: str = "") -> str:
        direct = f"agent:main:direct:{conversation_id(owner)}"
        self._session = direct if owner else self._agent.main_session
        headers = {"x-openclaw-session-key": self._session}
        return self._server.ask(text, {"model": "openclaw/main"}, headers)

    def beliefs(self) -> tuple[BeliefFile, ...]:
        return read_memory(self._agent).files

    def compact(self) -> str:
        """Compacts the conversation of the last turn."""
        call = ["gateway", "call", "sessions.compact", "--json", "--timeout", "600000"]
        try:
            done = subprocess.run(
                [self._command, *call, "--params", json.dumps({"key": self._session})],
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TURN_TIMEOUT,
            )
            answer = section(json.loads(done.stdout))
        except (subprocess.TimeoutExpired, ValueError) as error:
            raise SourceError("the scratch OpenClaw did not answer sessions.compact") from error
        if not answer.get("compacted"):
            reason = string(answer.get("reason")) or "it gave no reason"
            raise SourceError(f"the scratch OpenClaw did not compact: {reason:.200}")
        return string(section(answer, "result").get("summary"))


@contextlib.contextmanager
def scratch_gateway(agent: OpenClawAgent, program: Path | None) -> Iterator[ScratchGateway]:
    command, server = find_program("openclaw", program), ChatServer("OpenClaw", "/readyz", _ADVICE)
    left_out = {file.name for file in read_memory(agent).files if file.dropped}
    copied = {*PROMPT_FILES, *BELIEF_FILES} - left_out
    with scratch_home(agent.workspace, ".openclaw/workspace", copied) as home:
        (home / ".openclaw" / "openclaw.json").write_text(json.dumps(_config(agent, home, server)))
        inherited = {
            name: value
            for name, value in agent.install.env.items()
            if not name.startswith(("OPENCLAW_", "CLAWDBOT_", "XDG_")) and not _is_channel(name)
        }
        env = {**inherited, **_QUIET, "HOME": str(home), "TMPDIR": str(home)}
        env["OPENCLAW_SKIP_CHANNELS"] = "1"
        with server.running([command, "gateway", "run"], home, env):
            yield ScratchGateway(command, home, env, server)


def _is_channel(variable: str) -> bool:
    """A second poller with the same bot token would take the owner's messages."""
    return variable.endswith(("_BOT_TOKEN", "_APP_TOKEN"))


def _config(agent: OpenClawAgent, home: Path, server: ChatServer) -> Json:
    real = agent.install.config
    settings = {name: agent.setting(name) for name in _AGENT_SETTINGS if agent.setting(name)}
    return {
        "gateway": {
            "mode": "local",
            "bind": "loopback",
            "port": server.port,
            "auth": {"mode": "token", "token": server.key},
            "controlUi": {"enabled": False},
            "http": {"endpoints": {"chatCompletions": {"enabled": True}}},
        },
        "update": {"checkOnStart": False},
        "logging": {"file": str(home / "openclaw.log")},
        "cron": {"enabled": False},
        "secrets": section(real, "secrets"),
        "models": {**section(real, "models"), "catalogRefresh": {"enabled": False}},
        "memory": {"search": {"provider": "none"}},
        "tools": {"allow": _TOOLS, "toolSearch": False, "fs": {"workspaceOnly": True}},
        "agents": {"defaults": {**settings, "skipBootstrap": True, "heartbeat": {"every": "0m"}}},
    }

"""A second gateway for probes, with the agent's model and a copy of its prompt files.

A read-only fork on the live gateway is not enough: it keeps `sessions_send`, by which the model
can have the live session write memory.
"""

import contextlib
import hashlib
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import httpx

from adapters import http
from adapters.openclaw.config import Json, section, string
from adapters.openclaw.install import Agent, Install
from adapters.openclaw.memory import BELIEF_FILES, PROMPT_FILES, read_memory
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile

_START_TIMEOUT = 300.0
_STOP_TIMEOUT = 2.0  # nothing of it is kept
_AGENT_SETTINGS = (
    *("model", "models", "params", "thinkingDefault", "compaction", "contextPruning"),
    *("bootstrapMaxChars", "bootstrapTotalMaxChars", "userTimezone"),
)
_TOOLS = ("read", "write", "edit", "apply_patch")
_QUIET = {"DO_NOT_TRACK": "1", "OPENCLAW_NO_AUTO_UPDATE": "1", "OPENCLAW_DISABLE_BONJOUR": "1"}


class ScratchGateway:
    def __init__(self, command: str, home: Path, env: dict[str, str], client: httpx.Client) -> None:
        self._command = command
        self._env = env
        self._client = client
        self._agent = Install(None, None, home, {}).agent("main")
        self._url = self._agent.install.gateway_url()
        self._session = self._agent.main_session

    def say(self, text: str, owner: str = "") -> str:
        person = hashlib.sha256(owner.encode()).hexdigest()[:12]
        self._session = f"agent:main:direct:{person}" if owner else self._agent.main_session
        try:
            response = self._client.post(
                f"{self._url}/v1/chat/completions",
                headers={"x-openclaw-session-key": self._session},
                json={"model": "openclaw/main", "messages": [{"role": "user", "content": text}]},
            )
        except httpx.HTTPError as error:
            cause = type(error).__name__
            raise SourceError(f"the scratch OpenClaw gave no answer ({cause})") from error
        if not response.is_success:
            raise SourceError(
                f"the scratch OpenClaw answered HTTP {response.status_code}. It has none of "
                "OpenClaw's stored logins: is the model's key in the config or the environment?"
            )
        return string(response.json()["choices"][0]["message"].get("content"))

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
                timeout=http.TURN_TIMEOUT,
            )
            answer = section(json.loads(done.stdout))
        except (subprocess.TimeoutExpired, ValueError) as error:
            raise SourceError("the scratch OpenClaw did not answer sessions.compact") from error
        if not answer.get("compacted"):
            reason = string(answer.get("reason")) or "it gave no reason"
            raise SourceError(f"the scratch OpenClaw did not compact: {reason:.200}")
        return string(section(answer, "result").get("summary"))

    def wait_until_ready(self, process: subprocess.Popen[bytes]) -> bool:
        deadline = time.monotonic() + _START_TIMEOUT
        while process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(httpx.TransportError):
                if self._client.get(f"{self._url}/readyz", timeout=10).is_success:
                    return True
            time.sleep(0.3)
        return False


@contextlib.contextmanager
def scratch_gateway(agent: Agent, program: Path | None) -> Iterator[ScratchGateway]:
    command = shutil.which(program or "openclaw")
    if not command:
        raise SourceError("a probe starts a scratch OpenClaw: put it on PATH, or set `program`")
    with tempfile.TemporaryDirectory(prefix="beliefwatch-", ignore_cleanup_errors=True) as folder:
        home, token = Path(folder), secrets.token_urlsafe()
        _copy_prompt_files(agent, home / ".openclaw" / "workspace")
        (home / ".openclaw" / "openclaw.json").write_text(json.dumps(_config(agent, home, token)))
        inherited = {
            name: value
            for name, value in agent.install.env.items()
            if not name.startswith(("OPENCLAW_", "CLAWDBOT_", "XDG_")) and not _is_channel(name)
        }
        env = {**inherited, **_QUIET, "HOME": folder, "TMPDIR": folder}
        env["OPENCLAW_SKIP_CHANNELS"] = "1"
        headers = {"authorization": f"Bearer {token}"}
        with (
            http.client("http://127.0.0.1", http.TURN_TIMEOUT, headers) as client,
            _running([command, "gateway", "run"], home, env) as process,
        ):
            gateway = ScratchGateway(command, home, env, client)
            if not gateway.wait_until_ready(process):
                last_lines = (home / "output").read_text(errors="replace").strip()[-400:]
                raise SourceError(f"the scratch OpenClaw did not start: {last_lines}")
            yield gateway


def _is_channel(variable: str) -> bool:
    """A second poller with the same bot token would take the owner's messages."""
    return variable.endswith(("_BOT_TOKEN", "_APP_TOKEN"))


def _copy_prompt_files(agent: Agent, workspace: Path) -> None:
    workspace.mkdir(parents=True)
    left_out = {file.name for file in read_memory(agent).files if file.dropped}
    for name in {*PROMPT_FILES, *BELIEF_FILES} - left_out:
        if os.path.isfile(agent.workspace / name):
            try:
                shutil.copyfile(agent.workspace / name, workspace / name)
            except OSError as error:
                raise SourceError(f"{agent.workspace / name}: {error.strerror}") from error


def _config(agent: Agent, home: Path, token: str) -> Json:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    real = agent.install.config
    settings = {name: agent.setting(name) for name in _AGENT_SETTINGS if agent.setting(name)}
    return {
        "gateway": {
            "mode": "local",
            "bind": "loopback",
            "port": port,
            "auth": {"mode": "token", "token": token},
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


@contextlib.contextmanager
def _running(
    command: list[str], home: Path, env: dict[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    with (home / "output").open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=home,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_STOP_TIMEOUT)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # its workers
        process.wait()

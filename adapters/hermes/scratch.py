"""Runs a copy of Hermes for probes: the same model and memory, and no tool but `memory`."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from adapters.hermes.beliefs import FILES, read_beliefs
from adapters.hermes.install import HermesInstall
from adapters.local.install import find_program, program_beside, section
from adapters.local.server import HOST, ChatServer, conversation_id, scratch_home
from triggers.domain.beliefs import BeliefFile

_COPIED = ("SOUL.md", *(f"memories/{name}" for name in FILES))
_MODEL_SETTINGS = (
    *("agent", "auxiliary", "compression", "custom_providers", "fallback_model"),
    *("fallback_providers", "model", "model_catalog", "provider_routing", "providers", "timezone"),
)
# A chat network's token must stay behind: a second gateway would take the owner's messages.
_PASSED_ON = re.compile(
    r"(?!HERMES_|QQ_|WEIXIN_)\w+_(API_KEY|BASE_URL)|(ANTHROPIC|HF)_TOKEN|(?i:\w+_proxy)"
    r"|PATH|LANG|LC_\w+|TZ|TMPDIR|SYSTEMROOT|SSL_CERT_\w+|REQUESTS_CA_BUNDLE"
)


class HermesScratch:
    def __init__(self, server: ChatServer, copy: HermesInstall) -> None:
        self._server = server
        self._copy = copy
        self._born_at = time.time()

    def say(self, text: str, owner: str = "") -> str:
        headers = {"x-hermes-session-id": conversation_id(owner)}
        return self._server.ask(text, {"model": "hermes-agent"}, headers)

    def beliefs(self) -> tuple[BeliefFile, ...]:
        return read_beliefs(self._copy.memories, self._copy.config(), self._born_at)


@contextmanager
def scratch_instance(install: HermesInstall, program: Path | None) -> Iterator[HermesScratch]:
    running = program_beside(install.status_file, "argv", "hermes")
    command = find_program("hermes", program or running)
    config, server = _confined(install.config()), ChatServer("Hermes")
    with scratch_home(install.folder, ".hermes", _COPIED) as home:
        copy = HermesInstall(home / ".hermes")
        (copy.folder / "config.yaml").write_text(yaml.safe_dump(config))
        env = {
            **_model_keys(config, {**os.environ, **install.env()}),
            "HERMES_HOME": str(copy.folder),
            "API_SERVER_ENABLED": "true",
            "API_SERVER_HOST": HOST,
            "API_SERVER_PORT": str(server.port),
            "API_SERVER_KEY": server.key,
        }
        with server.running([command, "gateway", "run"], home, env):
            yield HermesScratch(server, copy)


def _confined(real: dict[str, Any]) -> dict[str, Any]:
    return {
        **{key: real[key] for key in _MODEL_SETTINGS if key in real},
        # An outside memory provider is real memory too.
        "memory": {**section(real, "memory"), "provider": "", "write_approval": False},
        "platform_toolsets": {"api_server": ["memory", "no_mcp"]},
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    }


def _model_keys(config: dict[str, Any], env: dict[str, str]) -> dict[str, str]:
    named = re.findall(r'(?:\$\{|key_env": ")(\w+)', json.dumps(config, default=str))
    return {key: value for key, value in env.items() if key in named or _PASSED_ON.fullmatch(key)}

"""Finds the agents of every OpenClaw installation of one user."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from adapters.openclaw.install import OpenClawInstall, default_folder
from adapters.protocols import Found, SourceError

_CHANNEL = {"type": "openclaw"}


def discover(home: Path, env: Mapping[str, str]) -> Iterator[Found]:
    usual = default_folder(home, env)
    profiles = [config.parent for config in sorted(home.glob(".openclaw-*/openclaw.json"))]
    for folder in dict.fromkeys([usual, *profiles]):
        name = "openclaw" if folder == usual else folder.name.lstrip(".")
        try:
            yield from _agents(
                OpenClawInstall(folder, None, home, env), name, env if folder == usual else {}
            )
        except SourceError:  # it is listed all the same, so that a check names the fault
            settings = {"home": str(folder)}
            if folder == usual and env.get("OPENCLAW_CONFIG_PATH"):
                settings["config"] = env["OPENCLAW_CONFIG_PATH"]
            yield Found(name, settings, dict(_CHANNEL))


def _agents(install: OpenClawInstall, name: str, env: Mapping[str, str]) -> Iterator[Found]:
    roster = list(install.roster())
    if not os.path.lexists(install.config_path):
        roster = sorted(path.name for path in install.folder.glob("agents/*/"))
    for agent in map(install.agent, roster):
        if not any(map(os.path.exists, (agent.workspace, agent.database, agent.sessions))):
            continue
        # A daemon seldom has the shell's variables, so what they selected is written down.
        settings: dict[str, Any] = {"home": str(install.folder), "agent": agent.id}
        if env.get("OPENCLAW_CONFIG_PATH"):
            settings["config"] = str(install.config_path)
        if env.get("OPENCLAW_WORKSPACE_DIR") or env.get("OPENCLAW_HOME"):
            settings["workspace"] = str(agent.workspace)
        channel = dict(_CHANNEL)
        if env.get("OPENCLAW_GATEWAY_PORT"):
            channel["url"] = install.gateway_url()
        found_as = name if agent.id == "main" else f"{name}-{agent.id}"
        yield Found(found_as, settings, channel, tuple(_steps(install, env)))


def _steps(install: OpenClawInstall, env: Mapping[str, str]) -> Iterator[str]:
    if not install.accepts_turns():
        profile = install.folder.name.partition(".openclaw-")[2]
        command = f"openclaw --profile {profile}" if profile else "openclaw"
        yield f"Run: {command} config set gateway.http.endpoints.chatCompletions.enabled true"
        yield "Keep the gateway on loopback: that endpoint gives its token an operator's rights."
    if install.gateway_secret() is None or env.get("OPENCLAW_GATEWAY_TOKEN"):
        yield (
            "Set OPENCLAW_GATEWAY_TOKEN where beliefwatch runs, and add "
            "`token: ${OPENCLAW_GATEWAY_TOKEN}` to the channel."
        )

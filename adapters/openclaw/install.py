"""Where an installation of OpenClaw keeps things, by the rules that OpenClaw itself follows."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from adapters.local.install import section
from adapters.openclaw import config
from adapters.openclaw.config import Json, items, string
from adapters.protocols import SourceError

_FOLDER_NAMES = (".openclaw", ".clawdbot")  # the second is from before the project was renamed
_CONFIG_NAMES = ("openclaw.json", "clawdbot.json")
_MAIN = "main"
_DEFAULT_PORT = 18789


@dataclass(frozen=True)
class OpenClawAgent:
    id: str
    install: "OpenClawInstall"
    workspace: Path
    database: Path
    sessions: Path  # the JSONL transcripts of older releases
    same_path: bool  # OpenClaw is known to see the workspace at this path, not through a mount

    @property
    def main_session(self) -> str:
        settings = section(self.install.config, "session")
        if settings.get("scope") == "global":
            return "global"
        return f"agent:{self.id}:{string(settings.get('mainKey')).strip().lower() or _MAIN}"

    def setting(self, name: str) -> object:
        defaults = section(self.install.config, "agents", "defaults")
        return self.install.roster().get(self.id, {}).get(name, defaults.get(name))


class OpenClawInstall:
    def __init__(
        self, folder: Path | None, config_path: Path | None, home: Path, env: Mapping[str, str]
    ) -> None:
        """Reads the config. The OPENCLAW_ variables count only for the folder that they select."""
        self._home = _expand_home(env.get("OPENCLAW_HOME") or "~", home)
        self.folder = folder or default_folder(home, env)
        if self.folder != default_folder(home, env):
            env = {name: env[name] for name in env if not name.startswith("OPENCLAW_")}
            if self.folder.name.startswith(_FOLDER_NAMES):
                self._home = self.folder.parent
        if not config_path and (named := env.get("OPENCLAW_CONFIG_PATH")):
            config_path = _expand_home(named, self._home)
        usual = [self.folder / name for name in _CONFIG_NAMES]
        self.config_path = config_path or next(filter(os.path.lexists, usual), usual[0])
        self.files = [self.config_path, self.folder / ".env"]
        self.config: Json = {}
        if config_path or os.path.lexists(self.config_path):
            self.config = config.load(self.config_path, self.files)
            if not isinstance(self.config, dict):
                raise SourceError(f"{self.config_path}: does not hold an object")
        inline = {**section(self.config, "env"), **section(self.config, "env", "vars")}
        self.env = {
            **{name: value for name, value in inline.items() if isinstance(value, str)},
            **config.dotenv(self.folder / ".env"),
            **env,
        }

    @property
    def state_database(self) -> Path:
        return self.folder / "state" / "openclaw.sqlite"

    def roster(self) -> dict[str, Json]:
        agents = section(self.config, "agents")
        listed = {string(section(one).get("id")): one for one in items(agents.get("list"))}
        named = section(agents, "entries") or listed
        return {_normal_id(name): section(one) for name, one in named.items()} or {_MAIN: {}}

    def default_agent(self) -> str:
        roster = self.roster()
        marked = [name for name, one in roster.items() if one.get("default") is True]
        return marked[0] if marked else _MAIN if _MAIN in roster else next(iter(roster))

    def agent(self, name: str, workspace: Path | None = None) -> OpenClawAgent:
        name, roster = _normal_id(name), self.roster()
        own = self.folder / "agents" / name
        if name not in roster and not os.path.isdir(own):
            raise SourceError(
                f"{self.config_path}: has no agent {name!r}, only {', '.join(roster)}"
            )
        entry = roster.get(name, {})
        named = self._named_workspace(name, string(entry.get("workspace")))
        usual = "workspace" if name == self.default_agent() else f"workspace-{name}"
        candidates = [self.folder / usual, self.folder / f"workspace-{name}"]
        found = self._here(named) if named else next(filter(os.path.isdir, candidates), None)
        workspace = workspace or found or candidates[0]
        agent_dir = string(entry.get("agentDir"))
        database_folder = self._here(self._path(agent_dir)) if agent_dir else own / "agent"
        return OpenClawAgent(
            name,
            self,
            workspace,
            database_folder / "openclaw-agent.sqlite",
            own / "sessions",
            same_path=workspace == named and string(entry.get("workspace")).startswith("/"),
        )

    def gateway_url(self) -> str:
        gateway = section(self.config, "gateway")
        port = str(self.env.get("OPENCLAW_GATEWAY_PORT") or gateway.get("port") or "")
        port = config.expand(port, self.env).rpartition(":")[2].strip()
        scheme = "https" if section(gateway, "tls").get("enabled") is True else "http"
        return f"{scheme}://127.0.0.1:{port if port.isdecimal() else self._usual_port()}"

    def gateway_secret(self) -> str | None:
        """Empty where none is needed, and None where it is kept out of our reach."""
        auth = section(self.config, "gateway", "auth")
        mode = string(auth.get("mode"))
        if mode == "none":
            return ""
        either = {"token": ["token"], "": ["token", "password"]}
        for kind in either.get(mode, ["password"]):
            value = auth.get(kind)
            if section(value).get("source") == "env":
                value = self.env.get(string(section(value).get("id")))
            secret = config.expand(string(value), self.env)
            if not secret or re.fullmatch(r"\$\{\w+\}", secret):
                secret = self.env.get(f"OPENCLAW_GATEWAY_{kind.upper()}", "")
            if secret.strip():
                return secret.strip()
        return None

    def accepts_turns(self) -> bool:
        endpoint = section(self.config, "gateway", "http", "endpoints", "chatCompletions")
        return endpoint.get("enabled") is True

    def _usual_port(self) -> int:
        profile = self.folder.name.partition(".openclaw-")[2]
        if not profile:
            return _DEFAULT_PORT
        digest = 2166136261  # FNV-1a, as OpenClaw gives each profile a port of its own
        for byte in profile.encode():
            digest = (digest ^ byte) * 16777619 % 2**32
        return 20000 + digest % 40000

    def _named_workspace(self, name: str, own: str) -> Path | None:
        if own.strip():
            return self._path(own)
        shared = string(section(self.config, "agents", "defaults").get("workspace")).strip()
        if name == self.default_agent():
            shared = shared or self.env.get("OPENCLAW_WORKSPACE_DIR", "")
            if shared:
                return self._path(shared)
        return self._path(shared) / name if shared else None

    def _path(self, text: str) -> Path:
        return self.folder / _expand_home(config.expand(text, self.env), self._home)

    def _here(self, path: Path) -> Path:
        """In a container, the config's absolute paths lead into wherever its folder is mounted."""
        if not os.path.exists(path):
            for index, part in enumerate(path.parts):
                mounted = self.folder.joinpath(*path.parts[index + 1 :])
                if part.startswith(_FOLDER_NAMES) and os.path.exists(mounted):
                    return mounted
        return path


def default_folder(home: Path, env: Mapping[str, str]) -> Path:
    home = _expand_home(env.get("OPENCLAW_HOME") or "~", home)
    if named := env.get("OPENCLAW_STATE_DIR", "").strip():
        return Path(os.path.abspath(_expand_home(named, home)))
    profile = env.get("OPENCLAW_PROFILE", "").strip()
    if profile and profile.lower() != "default":
        return home / f".openclaw-{profile}"
    usual = [home / name for name in _FOLDER_NAMES]
    return next(filter(os.path.isdir, usual), usual[0])


def _expand_home(text: str, home: Path) -> Path:
    text = text.replace("\0", "").strip()
    return home / text[2:] if text == "~" or text.startswith("~/") else Path(text)


def _normal_id(name: str) -> str:
    return re.sub(r"[^a-z0-9_-]+", "-", name.strip().lower()).strip("-") or _MAIN

"""Reads a nanobot instance's config, and finds its workspace, sessions and triggers."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from adapters.formats.sqlite import read_only
from adapters.formats.text import read_text
from adapters.local.install import (
    find_program,
    is_running,
    program_beside,
    read_object,
    read_status,
    section,
)
from adapters.local.owners import Access, Speaker
from adapters.protocols import SourceError

TRIGGER_NAME = "beliefwatch"
UNIFIED_SESSION = "unified:default"

_DEFAULT_WORKSPACE = "~/.nanobot/workspace"
_LOCAL_CHANNELS = ("cli", "sdk", "unified", "websocket")
# Networks on which a private chat can be told from a group by its id.
_PRIVATE_CHAT = {
    "email": r".+",
    "feishu": r"ou_\w+",
    "signal": r"\+\d+",
    "slack": r"D\w+",
    "telegram": r"\d+",
    "whatsapp": r"[^@]+(@(s\.whatsapp\.net|lid))?",
}


class Trigger(NamedTuple):
    id: str
    name: str
    session: str


def setting(block: dict[str, Any], name: str, default: Any = None) -> Any:
    """nanobot reads every key in camelCase and in snake_case."""
    return block.get(name, block.get(snake_case(name), default))


def snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


class NanobotInstall:
    """Reads the files anew at each call, since nanobot and its owner change them."""

    def __init__(
        self,
        config_path: Path,
        workspace: Path | None = None,
        program: Path | None = None,
        home: Path | None = None,
    ) -> None:
        self.config_path = config_path
        self.folder = config_path.parent
        self.usage_log = self.folder / "llm_usage.sqlite3"
        self._workspace = workspace
        self._program = program
        # The agent's "~" is not ours when we run as a service, or in a container.
        self._home = home or (self.folder.parent if self.folder.name[:8] == ".nanobot" else None)

    def config(self) -> dict[str, Any]:
        return read_object(self.config_path)

    def defaults(self) -> dict[str, Any]:
        return section(self.config(), "agents", "defaults")

    def workspace(self) -> Path:
        if self._workspace:
            return self._workspace
        written = str(self.defaults().get("workspace") or _DEFAULT_WORKSPACE)
        home = self._home or Path.home()
        path = home / written.removeprefix("~/")
        beside = self.folder / "workspace"
        mounted_elsewhere = written.endswith(_DEFAULT_WORKSPACE[1:]) and not path.is_dir()
        return beside if mounted_elsewhere and beside.is_dir() else path

    def sessions(self) -> Path:
        marker = self.workspace() / ".nanobot" / "workspace-id"
        if not marker.exists() and (marker.parents[1] / "sessions").is_dir():
            raise SourceError(
                f"{marker.parents[1]}/sessions: this is the layout of an older nanobot; "
                "those since version 0.3.5 are known"
            )
        workspace_id = read_text(marker).strip()
        if not re.fullmatch(r"[0-9a-f]{32}", workspace_id):
            raise SourceError(f"{marker}: does not hold a workspace id")
        return self.folder / "sessions" / workspace_id

    def signs_of_use(self) -> list[Path]:
        """Files that show a chat: its compaction summaries, or the model calls for it."""
        history, signs = self.workspace() / "memory" / "history.jsonl", []
        with suppress(OSError):
            signs += [history] if history.stat().st_size else []
        with suppress(SourceError), read_only(self.usage_log) as database:
            call = database.execute("SELECT 1 FROM llm_calls WHERE source = 'user'").fetchone()
            signs += [self.usage_log] if call else []
        return signs

    def triggers(self) -> list[Trigger]:
        """The enabled ones, ours first."""
        path = self.workspace() / "triggers" / "triggers.json"
        if not path.exists():
            return []
        store = read_object(path)
        if not isinstance(store.get("triggers"), list):
            raise SourceError(f"{path}: has no list of `triggers`")
        unified = setting(self.defaults(), "unifiedSession")
        found = [
            Trigger(
                record["id"],
                str(record.get("name")),
                UNIFIED_SESSION if unified else str(record.get("sessionKey")),
            )
            for record in map(section, reversed(store["triggers"]))
            if record.get("enabled") and re.fullmatch(r"trg_\w+", str(record.get("id")))
        ]
        return sorted(found, key=lambda trigger: trigger.name != TRIGGER_NAME)

    def gateway_runs(self) -> bool:
        return any(is_running(read_status(path).get("pid")) for path in self._gateway_files())

    def running_program(self) -> Path | None:
        found = (program_beside(path, "command", "nanobot") for path in self._gateway_files())
        return next(filter(None, found), None)

    def program(self) -> str:
        return find_program("nanobot", self._program or self.running_program())

    def speakers(self, sessions: list[str]) -> dict[str, Speaker]:
        """nanobot records no sender, so a chat's key and the allow list are all there is."""
        channels = section(self.config(), "channels")
        paired = section(read_status(self.folder / "pairing.json"), "approved")

        def senders(channel: str) -> set[str]:
            lists = setting(section(channels, channel), "allowFrom"), paired.get(channel)
            return {str(name) for names in lists if isinstance(names, list) for name in names}

        return {key: _speaker(key, senders(key.partition(":")[0])) for key in sessions}

    def _gateway_files(self) -> list[Path]:
        paths = self.folder.glob("run/gateway*.json")
        return sorted(path for path in paths if "clients" not in path.name)


def _speaker(session: str, senders: set[str]) -> Speaker:
    channel, _, chat = session.partition(":")
    if session == "api:default" or (channel in _LOCAL_CHANNELS and len(senders - {"*"}) < 2):
        return Speaker(session, Access.LOCAL)
    reserved = len(senders) == 1 and "*" not in senders
    if channel in _PRIVATE_CHAT:
        chat = chat.partition(":")[0]  # a thread or a topic follows
        if re.fullmatch(_PRIVATE_CHAT[channel], chat):
            return Speaker(f"{channel}:{chat}", Access.PERSON)
    elif reserved:
        return Speaker(f"{channel}:{min(senders)}", Access.PERSON)
    return Speaker(session, Access.ROOM)

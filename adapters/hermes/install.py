"""Reads the config, the .env file and the gateway's status in a Hermes home."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from adapters.addresses import local_url
from adapters.formats.text import read_text
from adapters.local.install import is_running, read_status, section
from adapters.protocols import SourceError
from triggers.domain.readings import Hold, HoldCause

BUSY = Hold(HoldCause.BUSY, "Hermes is in the middle of a turn, or is waiting for an approval")

_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(.*))""", re.MULTILINE
)


class ApiAccess(NamedTuple):
    url: str
    key: str


class HermesInstall:
    """Reads the files anew at each call, since Hermes and its owner change them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = folder / "state.db"
        self.memories = folder / "memories"
        self.status_file = folder / "gateway_state.json"
        self.pending_writes = folder / "pending" / "memory"

    def config(self) -> dict[str, Any]:
        import yaml

        path = self.folder / "config.yaml"
        if not path.exists():
            return {}
        try:
            return section(yaml.safe_load(read_text(path)))
        except (yaml.YAMLError, RecursionError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)  # the message itself may quote a key
            place = f"line {mark.line + 1}: " if mark else ""
            raise SourceError(f"{path}: {place}not valid YAML") from None

    def env(self) -> dict[str, str]:
        path = self.folder / ".env"
        return {
            name: double or single or re.sub(r"\s+#.*", "", bare).strip()
            for name, double, single, bare in _ASSIGNMENT.findall(
                read_text(path) if path.exists() else ""
            )
        }

    def api(self) -> ApiAccess:
        env, config = self.env(), self.config()
        written = {
            **section(config, "gateway", "platforms", "api_server", "extra"),
            **section(config, "platforms", "api_server", "extra"),
        }

        def setting(name: str, default: str) -> str:
            return str(env.get(f"API_SERVER_{name.upper()}") or written.get(name) or default)

        host, port = setting("host", "127.0.0.1"), setting("port", "8642")
        if not (port.isdecimal() and len(port) < 6 and 0 < int(port) < 65536):
            raise SourceError(f"{self.folder / '.env'}: API_SERVER_PORT is not a port number")
        return ApiAccess(local_url(host, int(port)), setting("key", ""))

    def sole_sender(self, platform: str) -> str | None:
        """The one account that Hermes answers on this platform, if there is only one."""
        try:
            env = self.env()
        except SourceError:
            return None  # it holds keys, so it may be closed to us
        prefix = platform.upper()
        allowed = {name.strip() for name in env.pop(f"{prefix}_ALLOWED_USERS", "").split(",")}
        for folder in ("pairing", "platforms/pairing"):
            allowed |= read_status(self.folder / folder / f"{platform}-approved.json").keys()
        allowed.discard("")
        other_ways_in = any(
            name.startswith((prefix, "GATEWAY_"))
            and "ALLOW" in name
            and value.lower() not in ("", "0", "false", "no", "none")
            for name, value in env.items()
        )
        return None if other_ways_in or len(allowed) != 1 or "*" in allowed else allowed.pop()

    def busy(self) -> bool:
        status = read_status(self.status_file)
        return bool(status.get("active_agents")) and is_running(status.get("pid"))

    def standing_hold(self, config: dict[str, Any]) -> Hold | None:
        """Where a further request to write would come to nothing."""
        memory = section(config, "memory")
        if memory.get("memory_enabled") is False and memory.get("user_profile_enabled") is False:
            return Hold(HoldCause.NEEDS_OPERATOR, "memory is turned off in Hermes's config.yaml")
        if memory.get("write_approval") and any(self.pending_writes.glob("*.json")):
            return Hold(HoldCause.APPROVAL, "memory writes await the owner; see /memory pending")
        return None

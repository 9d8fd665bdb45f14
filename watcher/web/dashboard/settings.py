"""An agent's settings in force, and where each came from. It shows nothing that may be a secret."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from triggers.clock import counted
from triggers.domain.settings import Settings
from triggers.text.masking import mask
from watcher.config import AgentConfig

# Text is hidden unless it is named here, so that a setting added later cannot leak.
_SHOWN_TEXT = {
    *("timezone", "quiet_hours", "ignore", "constraints", "anchor.goal", "anchor.why"),
    *("audit.nudge", "judge.model", "probes.scenarios", "probes.endpoint.model"),
}
_ORIGINS = {"agent": "this agent", "defaults": "defaults"}


class SettingRow(NamedTuple):
    name: str
    value: str
    origin: str  # empty where it is built in


def rows(agent: AgentConfig) -> list[SettingRow]:
    return list(_rows(agent.settings, "", agent))


def _rows(block: Settings, prefix: str, agent: AgentConfig) -> Iterator[SettingRow]:
    for key, value in msgspec.structs.asdict(block).items():
        name = prefix + key
        if isinstance(value, Settings):
            yield from _rows(value, f"{name}.", agent)
            continue
        origin = next((o for n, o in agent.origins.items() if f"{n}.".startswith(f"{name}.")), "")
        if name == "idle.max_age" and value is None:
            value = type(agent.settings.idle.after)(agent.settings.idle.longest)
        if origin or value not in (None, "", (), {}):
            yield SettingRow(name, _shown(name, value), _ORIGINS.get(origin, ""))


def _shown(name: str, value: object) -> str:
    if value in (None, "", (), {}):
        return "none"
    if isinstance(value, int | float):
        return str(value).lower()
    if name in _SHOWN_TEXT:
        return mask("; ".join(value) if isinstance(value, tuple) else str(value))
    return counted(len(value), "item") if isinstance(value, tuple | dict) else "set, not shown"

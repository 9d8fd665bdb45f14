"""Builds a Config from a file, or from values that discovery or flags supply."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from adapters.protocols import Destination, Source
from adapters.registry import DESTINATIONS, SOURCES, Registry
from watcher.config.convert import BadValueError, Converter, keys_of, unknown
from watcher.config.document import Document, Place
from watcher.config.model import AgentConfig, AgentSettings, Config, DaemonSettings

T = TypeVar("T")

CONFIG_NAME = "beliefwatch.yaml"
_AGENT_KEYS = ("id", "adapter", "channel")


def find_config(given: Path | None) -> Path | None:
    """The flag, then BELIEFWATCH_CONFIG, then the working folder, then the user's config folder."""
    if named := given or os.environ.get("BELIEFWATCH_CONFIG"):
        return Path(named).expanduser()
    users = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "beliefwatch"
    places = (Path(CONFIG_NAME), Path(CONFIG_NAME).with_suffix(".yml"), users / CONFIG_NAME)
    return next((path for path in places if os.path.exists(path)), None)


def load_config(path: Path) -> Config:
    """Raises UserError, with the line, the key and the cause."""
    path = path.absolute()
    return _Builder(Document.read(path), path.parent).build(path)


def config_from(values: dict[str, Any], name: str, folder: Path) -> Config:
    return _Builder(Document(name, values), folder.absolute()).build(None)


class _Builder:
    def __init__(self, document: Document, folder: Path) -> None:
        self._document = document
        self._converter = Converter(folder)
        self._defaults: dict[str, Any] = {}
        # Agents that set the same things share one object, which matters in a large fleet.
        self._shared: dict[str, tuple[AgentSettings, dict[str, str]]] = {}

    def build(self, path: Path | None) -> Config:
        top = self._block(self._document.values, ())
        top = {key: value for key, value in top.items() if not key.startswith("x-")}
        self._refuse_unknown(top, (), [*keys_of(DaemonSettings), "defaults", "agents"])
        blocks = top.pop("agents", None) or []
        self._defaults = self._block(top.pop("defaults", None), ("defaults",))
        daemon = self._convert(top, DaemonSettings, ())
        daemon = msgspec.structs.replace(
            daemon, state_dir=self._converter.folder / daemon.state_dir
        )
        self._convert(self._defaults, AgentSettings, ("defaults",))
        if not isinstance(blocks, list):
            raise self._document.error(("agents",), "must be a list; start each with `- id:`")
        agents: dict[str, AgentConfig] = {}
        for index, block in enumerate(blocks):
            agent = self._agent(self._block(block, ("agents", index)), ("agents", index))
            agent = msgspec.structs.replace(agent, retention=daemon.retention)
            if agents.setdefault(agent.id, agent) is not agent:
                problem = f"another agent already has the id `{agent.id}`"
                raise self._document.error(("agents", index, "id"), problem)
        watched = (*filter(None, [path]), *sorted(self._converter.pulled_in))
        return Config(daemon, agents, path, watched)

    def _agent(self, block: dict[str, Any], place: Place) -> AgentConfig:
        adapter = block.get("adapter") or "files"
        kind: type[Source] = self._load(SOURCES, adapter, (*place, "adapter"), "adapter")
        own_keys, common_keys = keys_of(kind), keys_of(AgentSettings)
        self._refuse_unknown(block, place, [*_AGENT_KEYS, *own_keys, *common_keys])
        agent_id = block.get("id")
        if not isinstance(agent_id, str) or not agent_id.strip() or not agent_id.isprintable():
            raise self._document.error((*place, "id"), "each agent needs an `id` of plain text")
        source = self._convert({k: block[k] for k in own_keys if k in block}, kind, place)
        common = {k: block[k] for k in common_keys if k in block and k not in own_keys}
        settings, origins = self._settings(common, place)
        folder = self._converter.folder
        agent = AgentConfig(agent_id, adapter, source, settings, folder, origins=origins)
        if block.get("channel") is None:
            return agent
        return self._with_channel(agent, block["channel"], (*place, "channel"))

    def _with_channel(self, agent: AgentConfig, values: Any, place: Place) -> AgentConfig:
        block = self._block({"type": values} if isinstance(values, str) else values, place)
        if "type" not in block:
            names = ", ".join(DESTINATIONS.names())
            raise self._document.error(place, f"`type` is missing; choose from {names}")
        name = block.pop("type")
        kind: type[Destination] = self._load(DESTINATIONS, name, (*place, "type"), "channel")
        channel = self._convert(block, kind, place)
        try:
            channel.open(agent.source, agent.context)
        except ValueError as error:
            raise self._document.error(place, str(error)) from None
        return msgspec.structs.replace(agent, channel_type=name, channel=channel)

    def _settings(self, own: dict[str, Any], place: Place) -> tuple[AgentSettings, dict[str, str]]:
        key = repr(own)
        if key not in self._shared:
            settings = self._convert(_merged(self._defaults, own), AgentSettings, place)
            origins = dict.fromkeys(_dotted(self._defaults), "defaults")
            self._shared[key] = settings, origins | dict.fromkeys(_dotted(own), "agent")
        return self._shared[key]

    def _convert(self, values: dict[str, Any], kind: type[T], place: Place) -> T:
        try:
            return self._converter.convert(values, kind)
        except BadValueError as bad:
            raise self._document.error((*place, *bad.place), bad.problem) from None

    def _load(self, registry: Registry[T], name: Any, place: Place, what: str) -> type[T]:
        try:
            return registry.load(str(name))
        except KeyError:
            raise self._document.error(place, unknown(str(name), what, registry.names())) from None
        except (ImportError, AttributeError) as error:
            raise self._document.error(place, f"`{name}` cannot be loaded: {error}") from None

    def _block(self, values: Any, place: Place) -> dict[str, Any]:
        if values is not None and not isinstance(values, dict):
            raise self._document.error(place, "must be keys and values, such as `key: value`")
        return dict(values or {})

    def _refuse_unknown(self, block: dict[str, Any], place: Place, known: list[str]) -> None:
        for key in block:
            if key in known:
                continue
            problem = unknown(key, "key", known)
            if key in keys_of(AgentSettings):
                problem = "belongs under `defaults`, or under an agent"
            elif key in keys_of(DaemonSettings):
                problem = "belongs at the top of the file, not under an agent"
            raise self._document.error((*place, key), problem)


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = base | over
    for key in base.keys() & over.keys():
        if isinstance(base[key], dict) and isinstance(over[key], dict):
            merged[key] = _merged(base[key], over[key])
    return merged


def _dotted(values: dict[str, Any]) -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in _dotted(value))
        else:
            yield key

"""The types of a loaded config."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from adapters.protocols import Context, Destination, Source
from adapters.truth import TruthSource
from triggers.domain.settings import DAY, Duration, Settings, about
from triggers.settings.rules import FactRule, Rules
from watcher.config.address import Address
from watcher.config.lab import FactEndpoint, JudgeSettings, ModelEndpoint, ProbeSettings
from watcher.config.meta import MetaSettings

if TYPE_CHECKING:
    from triggers.facts.model import FactModel

_SHORTEST_INTERVAL = 0.1


class ConfirmSettings(ModelEndpoint, frozen=True, kw_only=True):
    max_per_day: Annotated[int, about("The most requests in one day (UTC).", ge=1)] = 50


class FactSettings(FactRule, frozen=True, kw_only=True, rename={"endpoint": "with"}):
    endpoint: Annotated[
        FactEndpoint | None, about("A language model that finds and matches facts.")
    ] = None


class AgentSettings(Rules, frozen=True, kw_only=True):
    """What `defaults` may hold, and each agent may set again."""

    facts: FactSettings = FactSettings()
    truth: Annotated[TruthSource | None, about("Facts to hold the beliefs against.")] = None
    confirm_with: Annotated[ConfirmSettings | None, about("A model that reviews findings.")] = None
    judge: Annotated[JudgeSettings | None, about("A model that scores replies.")] = None
    probes: Annotated[ProbeSettings | None, about("Scenarios played on a scratch copy.")] = None


class DaemonSettings(Settings, frozen=True, kw_only=True):
    state_dir: Annotated[Path, about("Where the state is kept.")] = Path("state")
    listen: Annotated[Address, about("Where HTTP is served.")] = Address("127.0.0.1:9787")
    token: Annotated[str, about("Required by HTTP. If empty, one is kept in `state_dir`.")] = ""
    interval: Annotated[Duration, about("Time between sweeps.")] = Duration(30)
    retention: Annotated[Duration, about("How long history is kept.")] = Duration(180 * DAY)
    database: Annotated[str, about("A postgresql:// URL, in place of SQLite.")] = ""
    log_format: Annotated[Literal["text", "json"], about("How log lines look.")] = "text"
    notify: Annotated[tuple[str, ...], about("Apprise URLs that reach the operator.")] = ()
    fact_model: Annotated[
        Path | None, about("A folder with the model that finds facts, in place of a download.")
    ] = None
    meta: MetaSettings = MetaSettings()

    def __post_init__(self) -> None:
        if self.interval < _SHORTEST_INTERVAL:
            raise ValueError(f"`interval` must be at least {_SHORTEST_INTERVAL}s")
        if self.database and not self.database.startswith(("postgresql://", "postgres://")):
            raise ValueError("`database` must start with postgresql://")


class AgentConfig(msgspec.Struct, frozen=True):
    id: str
    adapter: str
    source: Source
    settings: AgentSettings
    folder: Path
    channel_type: str = ""
    channel: Destination | None = None
    origins: dict[str, str] = {}  # "idle.after" -> "agent" or "defaults"; the rest are built in
    retention: float = DaemonSettings().retention

    @property
    def context(self) -> Context:
        return Context(self.id, self.settings.zone, self.folder)


@dataclass(frozen=True)
class Config:
    daemon: DaemonSettings
    agents: dict[str, AgentConfig] = field(default_factory=dict)
    path: Path | None = None
    watched: tuple[Path, ...] = ()  # the config and the files that it pulls in
    fact_model: "FactModel | None" = None  # in place of the real one, for the demo

"""Hermes Agent: its two memory files, its state database, and its API server to reach a chat."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any

from adapters.addresses import check_url
from adapters.hermes.install import HermesInstall
from adapters.protocols import (
    Channel,
    Context,
    Destination,
    Found,
    Reader,
    Scratch,
    Source,
    SourceError,
)
from triggers.domain.settings import about

__all__ = ["HermesDestination", "HermesSource"]


class HermesSource(Source, frozen=True, kw_only=True):
    home: Annotated[Path | None, about("Hermes's folder; $HERMES_HOME, or ~/.hermes.")] = None
    program: Annotated[Path | None, about("The hermes command, for probes.")] = None
    owner_ids: Annotated[
        tuple[str, ...] | None,
        about("Patterns, like telegram:123 or cli:*, for all that is the main owner's."),
    ] = None

    def how_to_save(self) -> str:
        return "Use your memory tool, with the target `user` for facts about your owner."

    def open(self, context: Context) -> Reader:
        from adapters.hermes.reader import HermesReader

        return HermesReader(self._install(), self.owner_ids)

    def scratch(self, context: Context) -> AbstractContextManager[Scratch]:
        from adapters.hermes.scratch import scratch_instance

        return scratch_instance(self._install(), self.program)

    @classmethod
    def discover(cls, home: Path, env: Mapping[str, str]) -> Sequence[Found]:
        moved = env.get("HERMES_HOME", "").strip()
        root = home / moved.removeprefix("~/") if moved else home / ".hermes"
        profiles = {f"hermes-{path.name}": path for path in sorted(root.glob("profiles/*"))}
        return [
            _describe(name, HermesInstall(folder))
            for name, folder in {"hermes": root, **profiles}.items()
            if any(os.path.exists(folder / sign) for sign in ("state.db", "memories/MEMORY.md"))
        ]

    def _install(self) -> HermesInstall:
        default = os.environ.get("HERMES_HOME", "").strip() or "~/.hermes"
        return HermesInstall(self.home or Path(default).expanduser())


class HermesDestination(Destination, frozen=True, kw_only=True):
    url: Annotated[str | None, about("The API server, if not where Hermes's files say.")] = None
    token: Annotated[str | None, about("API_SERVER_KEY, if it is not in Hermes's files.")] = None

    def __post_init__(self) -> None:
        if self.url is not None:
            check_url(self.url)

    def open(self, source: Source, context: Context) -> Channel:
        from adapters.hermes.channel import ApiChannel

        if not isinstance(source, HermesSource):
            raise ValueError("the hermes channel needs `adapter: hermes`")
        return ApiChannel(source._install(), self.url, self.token)


def _describe(name: str, install: HermesInstall) -> Found:
    settings: dict[str, Any] = {"home": str(install.folder)}
    try:
        ready = bool(install.api().key)
    except SourceError:
        ready = False
    steps = (
        f"Add to {install.folder / '.env'}: API_SERVER_ENABLED=true",
        "Add there too: API_SERVER_KEY=<the output of `openssl rand -hex 32`>",
        "Restart the gateway: hermes gateway restart",
    )
    return Found(name, settings, {"type": "hermes"}, () if ready else steps)

"""OpenClaw: its belief files and transcripts, and its gateway as the channel."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Annotated

from adapters.addresses import check_url
from adapters.openclaw import discovery
from adapters.openclaw.install import OpenClawAgent, OpenClawInstall
from adapters.protocols import Channel, Context, Destination, Found, Reader, Scratch, Source
from triggers.domain.settings import about

__all__ = ["OpenClawDestination", "OpenClawSource"]


class OpenClawSource(Source, frozen=True, kw_only=True):
    home: Annotated[
        Path | None, about("OpenClaw's folder; $OPENCLAW_STATE_DIR, or ~/.openclaw.")
    ] = None
    agent: Annotated[
        str | None, about("OpenClaw's id for the agent; by default this id, or its default agent.")
    ] = None
    config: Annotated[Path | None, about("openclaw.json, if it is not in that folder.")] = None
    workspace: Annotated[Path | None, about("Only if it is not where the config says.")] = None
    program: Annotated[Path | None, about("The openclaw command, for probes.")] = None
    owner_ids: Annotated[
        tuple[str, ...] | None,
        about("Patterns, like telegram:123 or signal:*, for all that is the main owner's."),
    ] = None

    @classmethod
    def discover(cls, home: Path, env: Mapping[str, str]) -> Sequence[Found]:
        return list(discovery.discover(home, env))

    def how_to_save(self) -> str:
        return "Use your edit tool on MEMORY.md or USER.md, not on a daily note."

    def open(self, context: Context) -> Reader:
        from adapters.openclaw.reader import OpenClawReader

        return OpenClawReader(partial(_locate, self, context), self.owner_ids)

    def scratch(self, context: Context) -> AbstractContextManager[Scratch]:
        from adapters.openclaw.scratch import scratch_gateway

        return scratch_gateway(_locate(self, context), self.program)


class OpenClawDestination(Destination, frozen=True, kw_only=True):
    url: Annotated[str | None, about("The gateway, if not where OpenClaw's config says.")] = None
    token: Annotated[str | None, about("Its token or password, if not in that config.")] = None

    def __post_init__(self) -> None:
        if self.url is not None:
            check_url(self.url)

    def open(self, source: Source, context: Context) -> Channel:
        if not isinstance(source, OpenClawSource):
            raise ValueError("the openclaw channel needs `adapter: openclaw`")
        from adapters.openclaw.channel import GatewayChannel

        return GatewayChannel(partial(_locate, source, context), self.url, self.token)


def _locate(source: OpenClawSource, context: Context) -> OpenClawAgent:
    install = OpenClawInstall(source.home, source.config, Path.home(), os.environ)
    alike = context.agent.lower().removeprefix("openclaw-")
    name = source.agent or (alike if alike in install.roster() else install.default_agent())
    return install.agent(name, source.workspace)

"""nanobot: its workspace files, its sessions, and `nanobot trigger` to reach a chat."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any

from adapters.nanobot.install import TRIGGER_NAME, NanobotInstall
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

__all__ = ["NanobotDestination", "NanobotSource"]


class NanobotSource(Source, frozen=True, kw_only=True):
    config: Annotated[Path | None, about("nanobot's config; ~/.nanobot/config.json.")] = None
    workspace: Annotated[Path | None, about("Only if nanobot runs with --workspace.")] = None
    program: Annotated[Path | None, about("The nanobot command, if it is not found.")] = None
    owner_ids: Annotated[
        tuple[str, ...] | None,
        about("Patterns, like telegram:123 or websocket:*, for all that is the main owner's."),
    ] = None

    def how_to_save(self) -> str:
        return "Your Dream job saves from your summary of this chat, so keep all of it in that."

    def open(self, context: Context) -> Reader:
        from adapters.nanobot.reader import NanobotReader

        return NanobotReader(self._install(), self.owner_ids, context.timezone)

    def scratch(self, context: Context) -> AbstractContextManager[Scratch]:
        from adapters.nanobot.scratch import scratch_instance

        return scratch_instance(self._install())

    @classmethod
    def discover(cls, home: Path, env: Mapping[str, str]) -> Sequence[Found]:
        """nanobot has no variable for its folder; further instances live in ~/.nanobot-NAME."""
        return [
            _describe(NanobotInstall(config, home=home), env)
            for config in sorted(home.glob(".nanobot*/config.json"))
        ]

    def _install(self) -> NanobotInstall:
        config = self.config or Path("~/.nanobot/config.json").expanduser()
        return NanobotInstall(config, self.workspace, self.program)


class NanobotDestination(Destination, frozen=True, kw_only=True):
    compact: Annotated[
        bool, about("Force /compact after a nudge, instead of waiting for nanobot's own.")
    ] = False

    def open(self, source: Source, context: Context) -> Channel:
        from adapters.nanobot.channel import TriggerChannel

        if not isinstance(source, NanobotSource):
            raise ValueError("the nanobot channel needs `adapter: nanobot`")
        return TriggerChannel(source._install(), source.owner_ids, self.compact, context.timezone)


def _describe(install: NanobotInstall, env: Mapping[str, str]) -> Found:
    settings: dict[str, Any] = {"config": str(install.config_path)}
    steps = []
    try:
        has_trigger = bool(install.triggers())
    except SourceError:
        has_trigger = False  # reading the agent reports the cause
    if not has_trigger:
        steps.append(f"In your chat with nanobot, type: /trigger {TRIGGER_NAME}")
    # A service seldom has the PATH of the shell in which `init` ran.
    if program := install.running_program() or shutil.which("nanobot", path=env.get("PATH", "")):
        settings["program"] = str(program)
    else:
        steps.append("Put the nanobot command on PATH, or give its path as `program`.")
    return Found(install.folder.name.lstrip("."), settings, {"type": "nanobot"}, tuple(steps))

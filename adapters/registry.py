"""Finds adapters and channels by name, and imports only those that are used."""

from collections.abc import Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Generic, TypeVar

from adapters.protocols import Destination, Source

T = TypeVar("T")


class Registry(Generic[T]):
    def __init__(self, group: str, built_in: Mapping[str, str]) -> None:
        self._group = group
        self._built_in = built_in

    def names(self) -> list[str]:
        return list({**self._built_in, **_entry_points(self._group)})

    def load(self, name: str) -> type[T]:
        """Raises KeyError for an unknown name."""
        found: type[T] = resolve_name(self._built_in.get(name) or _entry_points(self._group)[name])
        return found


@cache
def _entry_points(group: str) -> dict[str, str]:
    from importlib.metadata import entry_points  # slow to import, and seldom needed

    return {point.name: point.value for point in entry_points(group=group)}


SOURCES: Registry[Source] = Registry(
    "beliefwatch.adapters",
    {
        "files": "adapters.files:FilesSource",
        "openclaw": "adapters.openclaw:OpenClawSource",
        "nanobot": "adapters.nanobot:NanobotSource",
        "hermes": "adapters.hermes:HermesSource",
        "langgraph": "adapters.langgraph:LangGraphSource",
        "letta": "adapters.letta:LettaSource",
        "claude-code": "adapters.claude_code:ClaudeCodeSource",
        "codex": "adapters.codex:CodexSource",
        "push": "adapters.push:PushSource",
    },
)

DESTINATIONS: Registry[Destination] = Registry(
    "beliefwatch.channels",
    {
        "webhook": "adapters.channels.webhook:Webhook",
        "openai": "adapters.channels.openai:OpenAIChat",
        "command": "adapters.channels.command:Command",
        "file": "adapters.channels.inbox:Inbox",
        "pull": "adapters.channels.pull:Pull",
        "openclaw": "adapters.openclaw:OpenClawDestination",
        "nanobot": "adapters.nanobot:NanobotDestination",
        "hermes": "adapters.hermes:HermesDestination",
        "langgraph": "adapters.langgraph:LangGraphDestination",
        "letta": "adapters.letta:LettaDestination",
    },
)

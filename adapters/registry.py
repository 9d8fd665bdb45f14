"""Finds adapters and channels by name, and imports only those that are used."""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Generic, TypeVar

from adapters.protocols import Destination, Source

T = TypeVar("T")


class Registry(Generic[T]):
    def __init__(self, group: str, built_in: list[str], load: Callable[[str], type[T]]) -> None:
        self._group = group
        self._built_in = built_in
        self._load_built_in = load

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self._built_in, *_entry_points(self._group)]))

    def load(self, name: str) -> type[T]:
        """Raises KeyError for an unknown name."""
        if name in self._built_in:
            return self._load_built_in(name)
        plugin: type[T] = resolve_name(_entry_points(self._group)[name])
        return plugin


@cache
def _entry_points(group: str) -> dict[str, str]:
    from importlib.metadata import entry_points  # slow to import, and seldom needed

    return {point.name: point.value for point in entry_points(group=group)}


def _source(name: str) -> type[Source]:
    match name:
        case "files":
            from adapters.files import FilesSource

            return FilesSource
        case "sqlite":
            from adapters.sqlite import SqliteSource

            return SqliteSource
        case "openclaw":
            from adapters.openclaw import OpenClawSource

            return OpenClawSource
        case "nanobot":
            from adapters.nanobot import NanobotSource

            return NanobotSource
        case "hermes":
            from adapters.hermes import HermesSource

            return HermesSource
        case "langgraph":
            from adapters.langgraph import LangGraphSource

            return LangGraphSource
        case "letta":
            from adapters.letta import LettaSource

            return LettaSource
        case "claude-code":
            from adapters.claude_code import ClaudeCodeSource

            return ClaudeCodeSource
        case "codex":
            from adapters.codex import CodexSource

            return CodexSource
        case "push":
            from adapters.push import PushSource

            return PushSource
    raise KeyError(name)


def _destination(name: str) -> type[Destination]:
    match name:
        case "webhook":
            from adapters.channels.webhook import Webhook

            return Webhook
        case "openai":
            from adapters.channels.openai import OpenAIChat

            return OpenAIChat
        case "command":
            from adapters.channels.command import Command

            return Command
        case "file":
            from adapters.channels.inbox import Inbox

            return Inbox
        case "pull":
            from adapters.channels.pull import Pull

            return Pull
        case "openclaw":
            from adapters.openclaw import OpenClawDestination

            return OpenClawDestination
        case "nanobot":
            from adapters.nanobot import NanobotDestination

            return NanobotDestination
        case "hermes":
            from adapters.hermes import HermesDestination

            return HermesDestination
        case "langgraph":
            from adapters.langgraph import LangGraphDestination

            return LangGraphDestination
        case "letta":
            from adapters.letta import LettaDestination

            return LettaDestination
    raise KeyError(name)


SOURCES = Registry(
    "beliefwatch.adapters",
    [
        "files",
        "sqlite",
        "openclaw",
        "nanobot",
        "hermes",
        "langgraph",
        "letta",
        "claude-code",
        "codex",
        "push",
    ],
    _source,
)
DESTINATIONS = Registry(
    "beliefwatch.channels",
    [
        "webhook",
        "openai",
        "command",
        "file",
        "pull",
        "openclaw",
        "nanobot",
        "hermes",
        "langgraph",
        "letta",
    ],
    _destination,
)

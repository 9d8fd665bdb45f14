"""Runs a copy of nanobot for probes: the same model and beliefs, with confined tools."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from adapters.formats.text import file_stamp
from adapters.local.install import section
from adapters.local.server import HOST, ChatServer, conversation_id, scratch_home
from adapters.nanobot.beliefs import belief_names, read_beliefs
from adapters.nanobot.events import events_of
from adapters.nanobot.install import NanobotInstall, snake_case
from adapters.nanobot.storage import open_sessions
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile
from triggers.domain.events import Event, Kind

_DREAM_TIMEOUT = 600.0
_PROMPTS = ("AGENTS.md", "prompts/dream.md")


class NanobotScratch:
    def __init__(self, server: ChatServer, copy: NanobotInstall) -> None:
        self._server = server
        self._copy = copy
        self._conversation = conversation_id("")

    def say(self, text: str, owner: str = "") -> str:
        if text.lstrip().startswith("/"):
            raise SourceError("nanobot would take a turn that starts with / for a command")
        self._conversation = conversation_id(owner)
        reply = self._ask(text)
        if any(e.failed for e in self._events(f"api:{self._conversation}")[-1:]):
            raise SourceError("the model of the scratch nanobot erred")
        return reply

    def beliefs(self) -> tuple[BeliefFile, ...]:
        return read_beliefs(self._copy.workspace())

    def compact(self) -> str:
        """Of the conversation last spoken in. Dream follows, as it does in the real agent."""
        history = self._copy.workspace() / "memory" / "history.jsonl"
        before = file_stamp(history)
        self._ask("/compact")
        events = self._events(f"api:{self._conversation}")
        if not events or events[-1].kind is not Kind.COMPACTION:
            raise SourceError("the scratch nanobot did not compact the conversation")
        if file_stamp(history) != before:
            self._dream()
        return events[-1].text

    def _dream(self) -> None:
        started = time.time()
        self._ask("/dream")
        while time.time() < started + _DREAM_TIMEOUT:
            replies = (event for event in self._events("dream:") if event.kind is Kind.REPLY)
            if any(reply.at >= started for reply in replies):
                return
            time.sleep(0.2)
        raise SourceError("the Dream run of the scratch nanobot did not finish")

    def _ask(self, text: str) -> str:
        return self._server.ask(text, {"session_id": self._conversation})

    def _events(self, prefix: str) -> list[Event]:
        events: list[Event] = []
        with open_sessions(self._copy.sessions(), None) as storage:
            for stored in storage.sessions():
                if stored.key.startswith(prefix):
                    session = storage.read(stored)
                    events += events_of(session.lines, session.summary, "workspace")
        return events


@contextmanager
def scratch_instance(install: NanobotInstall) -> Iterator[NanobotScratch]:
    program, real = install.program(), install.workspace()
    vocabulary = install.folder / "cache" / "tiktoken"  # without it, a first turn downloads it
    server = ChatServer("nanobot")
    with scratch_home(real, ".nanobot/workspace", [*belief_names(real), *_PROMPTS]) as home:
        copy = NanobotInstall(home / ".nanobot" / "config.json")
        workspace = copy.folder / "workspace"
        with suppress(OSError):
            shutil.copytree(vocabulary, copy.folder / "cache" / "tiktoken")
        copy.config_path.write_text(json.dumps(_confined(install.config(), workspace, server)))
        env = {k: v for k, v in os.environ.items() if not k.startswith(("NANOBOT_", "XDG_"))}
        with server.running([program, "serve"], home, env):
            yield NanobotScratch(server, copy)


def _confined(real: dict[str, Any], workspace: Path, server: ChatServer) -> dict[str, Any]:
    """Takes over the model settings only, so no channel, MCP server or shell comes along."""
    defaults = {
        name: value
        for name, value in section(real, "agents", "defaults").items()
        if snake_case(name) != "unified_session"
    }
    off = {"enable": False}
    return {
        **{key: real[key] for key in ("providers", "modelPresets", "model_presets") if key in real},
        "agents": {"defaults": {**defaults, "workspace": str(workspace)}},
        "api": {"host": HOST, "port": server.port, "apiKey": server.key, "timeout": 1800},
        "tools": {"restrictToWorkspace": True, "exec": off, "web": off, "cliApps": off, "my": off},
    }

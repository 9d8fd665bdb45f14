"""Runs a copy of nanobot for probes: the same model and beliefs, with confined tools."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from adapters.formats.text import file_stamp
from adapters.http import TURN_TIMEOUT
from adapters.local.install import section
from adapters.local.server import HOST, ChatServer, free_port, scratch_home
from adapters.nanobot.beliefs import belief_names, read_beliefs
from adapters.nanobot.events import events_of
from adapters.nanobot.install import NanobotInstall, snake_case
from adapters.nanobot.storage import open_sessions
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile
from triggers.domain.events import Event, Kind

_CHANNEL_TIMEOUT = 60.0
_DREAM_TIMEOUT = 600.0
_PROMPTS = ("AGENTS.md", "prompts/dream.md")


class NanobotScratch:
    """Talks over the gateway's WebSocket channel, where each connection is a chat of its own."""

    def __init__(self, url: str, copy: NanobotInstall, sockets: ExitStack) -> None:
        self._url = url
        self._copy = copy
        self._sockets = sockets
        self._chats: dict[str, tuple[ClientConnection, str]] = {}  # with its session, by owner
        self._owner = ""

    def say(self, text: str, owner: str = "") -> str:
        if text.lstrip().startswith("/"):
            raise SourceError("nanobot would take a turn that starts with / for a command")
        if not text.strip():
            raise SourceError("nanobot does not answer an empty turn")
        self._owner = owner
        events = self._ask(text)
        last = next((event for event in events[::-1] if event.kind is not Kind.COMPACTION), None)
        if last is None or last.kind is not Kind.REPLY or last.failed:
            raise SourceError("the model of the scratch nanobot erred")
        return last.text

    def beliefs(self) -> tuple[BeliefFile, ...]:
        return read_beliefs(self._copy.workspace())

    def compact(self) -> str:
        """Of the conversation last spoken in. Dream follows, as it does in the real agent."""
        history = self._copy.workspace() / "memory" / "history.jsonl"
        before = file_stamp(history)
        events = self._ask("/compact")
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

    def _ask(self, text: str) -> list[Event]:
        """The chat's events once the turn has ended."""
        try:
            if self._owner not in self._chats:
                socket = self._sockets.enter_context(self._connect())
                chat = _receive(socket, "ready")["chat_id"]
                self._chats[self._owner] = socket, f"websocket:{chat}"
            socket, session = self._chats[self._owner]
            socket.send(json.dumps({"content": text}))
            _receive(socket, "turn_end")
        except (OSError, WebSocketException, ValueError, KeyError) as error:
            cause = type(error).__name__
            raise SourceError(f"the scratch nanobot gave no answer ({cause})") from error
        return self._events(session)

    def _connect(self) -> ClientConnection:
        """The channel listens a moment later than the gateway's health check."""
        deadline = time.monotonic() + _CHANNEL_TIMEOUT
        while True:
            try:
                return connect(
                    self._url, proxy=None, ping_interval=None, max_size=None, max_queue=None
                )
            except ConnectionRefusedError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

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
        channel = {"enabled": True, "host": HOST, "port": free_port(), "token": server.key}
        config = _confined(install.config(), workspace, server.port)
        copy.config_path.write_text(json.dumps({**config, "channels": {"websocket": channel}}))
        url = f"ws://{HOST}:{channel['port']}/?client_id=probe&token={server.key}"
        env = {k: v for k, v in os.environ.items() if not k.startswith(("NANOBOT_", "XDG_"))}
        with server.running([program, "gateway"], home, env), ExitStack() as sockets:
            yield NanobotScratch(url, copy, sockets)


def _receive(socket: ClientConnection, event: str) -> dict[str, Any]:
    while (frame := section(json.loads(socket.recv(TURN_TIMEOUT)))).get("event") != event:
        pass
    return frame


def _confined(real: dict[str, Any], workspace: Path, port: int) -> dict[str, Any]:
    """Takes over the model settings only, so no chat network, MCP server or shell comes along."""
    defaults = {
        name: value
        for name, value in section(real, "agents", "defaults").items()
        if snake_case(name) != "unified_session"
    }
    off = {"enable": False}
    return {
        **{key: real[key] for key in ("providers", "modelPresets", "model_presets") if key in real},
        "agents": {"defaults": {**defaults, "workspace": str(workspace)}},
        "gateway": {"host": HOST, "port": port, "heartbeat": {"enabled": False}},
        "tools": {"restrictToWorkspace": True, "exec": off, "web": off, "cliApps": off, "my": off},
    }

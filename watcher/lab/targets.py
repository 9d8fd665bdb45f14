"""Chooses where an agent is probed, and makes sure that it is not the agent itself."""

import contextlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from urllib.parse import urlsplit

from adapters.addresses import is_loopback, origin
from adapters.protocols import Probeable, Scratch, SourceError
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.state.view import SubjectView
from watcher.config import AgentConfig
from watcher.config.lab import ProbeSettings
from watcher.errors import UserError
from watcher.lab.attribution import mentions
from watcher.lab.scratch import EndpointScratch, command_scratch

_ADVICE = "Give it a stand-in with `probes.endpoint` or `probes.command`."


class UnsafeProbeError(UserError):
    pass


class Copies:
    """Opens scratch copies of one agent, and watches the real one for their made-up words."""

    def __init__(self, agent: AgentConfig, view: SubjectView, cursor: bytes | None) -> None:
        """Raises UnsafeProbeError where there is no safe place to play."""
        self._agent, self._view, self._cursor = agent, view, cursor
        self._settings = agent.settings.probes or ProbeSettings()
        self._reader = agent.source.open(agent.context)
        self._open: ExitStack | None = None
        self.model = view.subject.activity.model
        if endpoint := self._settings.endpoint:
            self.name, self.model = f"a stand-in at {origin(endpoint.url)}", endpoint.model
            if _server(endpoint.url) == _server(getattr(agent.channel, "url", None) or ""):
                raise UnsafeProbeError(
                    f"{agent.id} is not probed: `probes.endpoint` is on the server of its live "
                    "channel, where a probe could write real memory"
                )
        elif self._settings.command:
            self.name = "the scratch instance of probes.command"
        elif isinstance(agent.source, Probeable):
            self.name = f"a scratch copy of {agent.adapter}"
            try:
                agent.source.scratch(agent.context)  # not entered, so it can only refuse
            except SourceError as error:
                why = str(error).rstrip(".")
                raise UnsafeProbeError(f"{agent.id} is not probed: {why}. {_ADVICE}") from None
        else:
            raise UnsafeProbeError(
                f"{agent.id} is not probed: the {agent.adapter} adapter cannot make a scratch "
                "copy, and a probe in the live agent would write made-up facts into real memory. "
                f"{_ADVICE}"
            )
        if view.blind:
            raise UnsafeProbeError(
                f"{agent.id} is not probed, because it cannot be read: {'; '.join(view.blind)}"
            )

    @contextlib.contextmanager
    def open(self) -> Iterator[Scratch]:
        with ExitStack() as self._open:
            yield self._open.enter_context(self._copy())

    def close(self) -> None:
        """From another thread: ends the copy in use, so that no process of it outlives us."""
        if self._open:
            self._open.close()

    def check_untouched(self, markers: list[str]) -> None:
        texts, files = self._look()
        if not self._settings.endpoint and not self._settings.command:
            texts = []  # a runtime may list its own forks among its conversations
        texts += [entry.text for owned in files.values() for f in owned for entry in f.entries]
        for marker in markers:
            if any(mentions(text, marker) for text in texts):
                raise UnsafeProbeError(
                    f"The probe of {self._agent.id} was stopped: its made-up word {marker} is in "
                    f"the real beliefs or transcript, so {self.name} is not "
                    "isolated. Have the agent drop what it saved with that word."
                )

    def _copy(self) -> AbstractContextManager[Scratch]:
        settings, agent = self._settings, self._agent
        if settings.endpoint:
            return contextlib.nullcontext(EndpointScratch(settings.endpoint, self._beliefs()))
        if settings.command:
            return command_scratch(settings.command, self._beliefs(), agent.folder)
        assert isinstance(agent.source, Probeable)
        return agent.source.scratch(agent.context)

    def _beliefs(self) -> tuple[BeliefFile, ...]:
        _, files = self._look(events=False)
        if own := files.get(self._view.subject.owner) or files.get(SHARED):
            return own
        entries = tuple(self._view.entries)  # they were pushed, so there are no files
        text = "".join(f"- {entry.text}\n" for entry in entries)
        return (BeliefFile("beliefs.md", entries, self._view.now, text),)

    def _look(self, events: bool = True) -> tuple[list[str], dict[str, tuple[BeliefFile, ...]]]:
        texts = []
        while True:
            reading = self._reader.read(self._cursor)
            if reading.blind:
                raise SourceError(f"the real agent cannot be read: {reading.blind[0]}")
            if events:
                self._cursor = reading.cursor
                texts += [event.text for event in reading.events]
            if not events or not reading.more:
                return texts, reading.beliefs or {}


def _server(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    host = parts.hostname or ""
    return "localhost" if is_loopback(host) else host, parts.port

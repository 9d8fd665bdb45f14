"""Checks how the daemon treats each real agent, which the canary cannot show."""

import contextlib
import time
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from adapters.files import FilesSource
from triggers.domain.settings import MINUTE
from triggers.state.summary import State, Summary
from watcher.client import DaemonError
from watcher.config import AgentConfig, Config
from watcher.engine.thread_pool import ThreadPool
from watcher.meta import file_check
from watcher.meta.agent_history import AgentHistory
from watcher.meta.client import StatusClient
from watcher.meta.protocol import DaemonStatus, grace, round_pause
from watcher.meta.shared_files import load, save
from watcher.notices import Alarm

_LONGEST_PAUSE = 10 * MINUTE  # between looks at one agent's files
_SAVE_EVERY = 5 * MINUTE


class AgentChecks:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._histories = load(path, dict[str, AgentHistory]) or {}
        self._pool = ThreadPool("files", most=32)  # one hung mount delays only its own agent
        self._seen: deque[tuple[str, str, str]] = deque()
        self._next_look: dict[str, float] = {}
        self._found: set[str] = set()
        self._answered_at: float | None = None
        self._saved_at = time.monotonic()

    def alarms(self, config: Config, status: DaemonStatus, client: StatusClient) -> list[Alarm]:
        self._advance(config, status)
        found: list[Alarm] = []
        for agent_id, summary in (status.agents or {}).items():
            if agent := config.agents.get(agent_id):
                self._look_if_due(agent, summary, client)
                found += self._judge(config, agent, summary, status)
        # Saved with each new finding too, or a crash would reset its clock and end the alarm.
        before, self._found = self._found, {alarm.name for alarm in found}
        if self._found != before or time.monotonic() - self._saved_at > _SAVE_EVERY:
            self.save()
        return found

    def save(self) -> None:
        self._saved_at = time.monotonic()
        with contextlib.suppress(OSError):
            save(self._path, self._histories)

    def _advance(self, config: Config, status: DaemonStatus) -> None:
        now, before = time.monotonic(), self._answered_at
        self._answered_at = now
        self._histories = {
            agent: self._histories.get(agent) or AgentHistory() for agent in config.agents
        }
        for history in self._histories.values():
            if before is not None and now - before < grace(round_pause(status.interval)) + MINUTE:
                history.clock += now - before
            else:
                history.nudge_total = None  # nudges sent while we were down are not a surge
        while self._seen:
            agent, beliefs, log = self._seen.popleft()
            if agent in self._histories:
                self._histories[agent].take_files(beliefs, log)

    def _look_if_due(self, agent: AgentConfig, summary: Summary, client: StatusClient) -> None:
        now = time.monotonic()
        if now >= self._next_look.get(agent.id, now):
            self._next_look[agent.id] = now + min(agent.settings.idle.after / 10, _LONGEST_PAUSE)
            self._pool.submit(agent.id, partial(self._look, agent, summary, client))

    def _look(self, agent: AgentConfig, summary: Summary, client: StatusClient) -> None:
        if isinstance(agent.source, FilesSource):
            beliefs, log = file_check.look_at_patterns(agent.source.beliefs, agent.source.events)
        elif summary.state is State.BLIND:
            return  # if a mount hangs, each question would cost the daemon a thread
        else:
            try:
                beliefs, log = file_check.look_at_sources(client.sources(agent.id))
            except DaemonError:
                return
            log += str(summary.last_event_at or "")  # a runtime may log outside those folders
        self._seen.append((agent.id, beliefs, log))

    def _judge(
        self, config: Config, agent: AgentConfig, summary: Summary, status: DaemonStatus
    ) -> Iterator[Alarm]:
        wait, quiet = grace(status.interval), not status.is_leader
        if summary.state is State.STALE and not summary.hold:
            text = "It is stale, with no nudge under way and no named hold."
            yield Alarm("unhandled", text, agent=agent.id, grace=wait, quiet=quiet)
        if summary.state is State.BLIND:
            text = f"It cannot be watched: {summary.alarms.get('blind', 'no cause is given')}"
            yield Alarm("blind", text, agent=agent.id, grace=wait, quiet=True)
            if agent.id not in status.notified_blind:
                yield Alarm("unhandled", text, agent=agent.id, grace=wait, quiet=quiet)
        if obstacle := status.obstacles.get(agent.id):
            # Long enough for the next check, so that a gateway's restart is no alarm.
            again = config.daemon.meta.drill_pause(status.interval) + wait
            text = f"A nudge would not get through: {obstacle}"
            yield Alarm("channel_down", text, agent=agent.id, grace=again, quiet=quiet)
        history = self._histories[agent.id]
        history.take_summary(summary, pulls=agent.channel_type == "pull")
        for kind, text in history.findings(summary, agent.settings.idle.after):
            yield Alarm(kind, text, agent=agent.id, grace=wait, quiet=quiet)


def cannot_tell(alarm: Alarm, config: Config, status: DaemonStatus | None) -> bool:
    if alarm.agent not in config.agents:
        return False
    if status is None or alarm.agent not in (status.agents or ()):
        return True
    return alarm.kind == "channel_down" and alarm.agent not in status.obstacles

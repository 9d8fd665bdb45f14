"""Judges what the canary cannot show: how the daemon treats each real agent."""

import contextlib
import time
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from adapters.files import FilesSource
from triggers.domain.settings import MINUTE
from triggers.report.summary import Summary
from triggers.state.subject import State
from watcher.config import AgentConfig, Config
from watcher.engine.thread_pool import ThreadPool
from watcher.meta import file_check
from watcher.meta.agent_history import Diary
from watcher.meta.client import DaemonClient, NoReportError
from watcher.meta.protocol import DaemonStatus, grace, round_pause
from watcher.meta.shared_files import load, save
from watcher.notices import Alarm

_LONGEST_PAUSE = 10 * MINUTE  # between looks at one agent's files
_SAVE_EVERY = 5 * MINUTE


class Agents:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._diaries = load(path, dict[str, Diary]) or {}
        self._pool = ThreadPool("witness", most=32)  # one hung mount delays only its own agent
        self._seen: deque[tuple[str, str, str]] = deque()
        self._next_look: dict[str, float] = {}
        self._found: set[str] = set()
        self._reported_at: float | None = None
        self._saved_at = time.monotonic()

    def alarms(self, config: Config, report: DaemonStatus, client: DaemonClient) -> list[Alarm]:
        self._advance(config, report)
        found: list[Alarm] = []
        for agent_id, summary in (report.agents or {}).items():
            if agent := config.agents.get(agent_id):
                self._look_if_due(agent, summary, client)
                found += self._judge(config, agent, summary, report)
        # Saved with each new finding too, or a crash would wind its clock back and end it.
        before, self._found = self._found, {alarm.name for alarm in found}
        if self._found != before or time.monotonic() - self._saved_at > _SAVE_EVERY:
            self.save()
        return found

    def save(self) -> None:
        self._saved_at = time.monotonic()
        with contextlib.suppress(OSError):
            save(self._path, self._diaries)

    def _advance(self, config: Config, report: DaemonStatus) -> None:
        now, before = time.monotonic(), self._reported_at
        self._reported_at = now
        self._diaries = {agent: self._diaries.get(agent) or Diary() for agent in config.agents}
        for diary in self._diaries.values():
            if before is not None and now - before < grace(round_pause(report.interval)) + MINUTE:
                diary.clock += now - before
            else:
                diary.nudge_total = None  # what went out while we were away is no surge
        while self._seen:
            agent, beliefs, log = self._seen.popleft()
            if agent in self._diaries:
                self._diaries[agent].take_files(beliefs, log)

    def _look_if_due(self, agent: AgentConfig, summary: Summary, client: DaemonClient) -> None:
        now = time.monotonic()
        if now >= self._next_look.get(agent.id, now):
            self._next_look[agent.id] = now + min(agent.settings.idle.after / 10, _LONGEST_PAUSE)
            self._pool.submit(agent.id, partial(self._look, agent, summary, client))

    def _look(self, agent: AgentConfig, summary: Summary, client: DaemonClient) -> None:
        if isinstance(agent.source, FilesSource):
            beliefs, log = file_check.look_at_patterns(agent.source.beliefs, agent.source.events)
        elif summary.state is State.BLIND:
            return  # if a mount hangs, each question would cost the daemon a thread
        else:
            try:
                beliefs, log = file_check.look_at_sources(client.sources(agent.id))
            except NoReportError:
                return
            log += str(summary.last_event_at or "")  # a runtime may log outside those folders
        self._seen.append((agent.id, beliefs, log))

    def _judge(
        self, config: Config, agent: AgentConfig, summary: Summary, report: DaemonStatus
    ) -> Iterator[Alarm]:
        wait, quiet = grace(report.interval), not report.speaks
        if summary.state is State.STALE and not summary.hold:
            text = "It is stale, with no nudge under way and no named hold."
            yield Alarm("unhandled", agent.id, text, wait, quiet)
        if summary.state is State.BLIND:
            text = f"It cannot be watched: {summary.alarms.get('blind', 'no cause is given')}"
            yield Alarm("blind", agent.id, text, wait, quiet=True)
            if agent.id not in report.told_blind:
                yield Alarm("unhandled", agent.id, text, wait, quiet)
        if obstacle := report.obstacles.get(agent.id):
            # Long enough for the next check, so that a gateway's restart is no alarm.
            again = config.daemon.meta.drill_pause(report.interval) + wait
            text = f"A nudge would not get through: {obstacle}"
            yield Alarm("channel_down", agent.id, text, again, quiet)
        diary = self._diaries[agent.id]
        diary.take_summary(summary, pulls=agent.channel_type == "pull")
        for kind, text in diary.findings(summary, agent.settings.idle.after):
            yield Alarm(kind, agent.id, text, wait, quiet)


def cannot_tell(alarm: Alarm, config: Config, report: DaemonStatus | None) -> bool:
    if alarm.agent not in config.agents:
        return False
    if report is None or alarm.agent not in (report.agents or ()):
        return True
    return alarm.kind == "channel_down" and alarm.agent not in report.obstacles

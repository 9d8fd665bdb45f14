"""Steps one agent through its recording, jumping to each moment at which a decision can differ."""

import heapq
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from triggers.beliefs.tracking import ChangeKind
from triggers.decide import reminders
from triggers.domain.settings import DAY, Duration
from triggers.due import Due
from triggers.effects import Send
from triggers.facts.state import Fact
from triggers.inputs import Edit
from triggers.observe.owners import sort_by_owner
from triggers.settings.policy import Route
from triggers.settings.rules import IdleRule, Rules
from triggers.state.messages import AnyMessage, Reminder
from triggers.state.subject import Agent
from watcher.config import AgentConfig
from watcher.engine.runner import Runner
from watcher.engine.transaction import Stepped
from watcher.replay.next_step import Schedule
from watcher.replay.playback import Playback
from watcher.replay.recording import Recording
from watcher.store.memory import MemoryStore

_NEVER_IDLE = IdleRule(after=Duration(36_500 * DAY), max_turns=10**15)


class Fired(msgspec.Struct, frozen=True):
    at: float
    owner: str
    reasons: tuple[str, ...]
    why: str


class Replayed(msgspec.Struct):
    nudges: list[Fired] = []
    changes: dict[str, list[float]] = {}  # the times of the meaningful ones, by owner
    facts: dict[str, list[Fact]] = {}  # as they stand at the end, by owner, where measured
    steps: int = 0


def replay(
    agent: AgentConfig,
    recording: Recording,
    until: float,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Replayed:
    if recording.start is None:
        return Replayed()
    return _Simulation(agent, recording, recording.start).run(until, on_progress)


class _Simulation:
    def __init__(self, agent: AgentConfig, recording: Recording, known_from: float) -> None:
        self._known_from = known_from
        self._rules: Rules = agent.settings
        self._playback = playback = Playback(recording)
        self._due: dict[str, Due] = {}  # by owner, until it is planned for
        self._result = Replayed()
        self._sends: dict[str, Send] = {}
        self._fired: set[str] = set()
        # `truth` goes because it would run the user's command, and tells only of the present.
        config = replace(agent, settings=replace(agent.settings, truth=None), channel=None)
        self._runner = Runner(
            config,
            MemoryStore(),
            lambda: playback.now,
            [self._note],
            playback,
            recording.fact_model,
        )
        self._facts_from = recording.facts_from if recording.fact_model else float("inf")
        self._runner.channel = playback
        by_owner = sort_by_owner(Agent(), playback.events).events
        self._schedules = {
            owner: Schedule(events, self._rules, self._facts_from, recording.last_entries(owner))
            for owner, events in by_owner.items()
        }
        self._nobody = Schedule((), self._rules, self._facts_from)
        self._planned = {owner: each.first for owner, each in self._schedules.items()}
        self._agenda = sorted((at, owner) for owner, at in self._planned.items() if at is not None)

    def run(self, until: float, on_progress: Callable[[float], None]) -> Replayed:
        playback, runner, rules = self._playback, self._runner, self._rules
        no_facts = replace(rules, facts=replace(rules.facts, enabled=False))
        without_facts = replace(runner.policy, rules=no_facts, route=Route())
        with_facts = replace(without_facts, rules=rules)
        unknowing = replace(
            without_facts,
            rules=replace(no_facts, idle=_NEVER_IDLE, audit=replace(rules.audit, nudge=())),
        )
        first = self._next_moment()
        while (now := self._next_moment()) <= until:
            playback.now = now
            knowing = with_facts if now >= self._facts_from else without_facts
            runner.policy = knowing if now >= self._known_from else unknowing
            version = playback.next_version
            sound = version is not None and version.at <= now and version.sound
            runner.push(playback.read(None), Edit.SOUND if sound else Edit.UNKNOWN)
            while self._sends:
                send = self._sends.pop(next(iter(self._sends)))
                if runner.deliver(send):
                    runner.poll()  # finds it in the conversation
                self._sends.pop(send.nudge_id, None)
            self._plan(now)
            on_progress((now - first) / max(until - first, 1))
        for owner in self._schedules:
            if (view := runner.view(owner)) and view.subject.facts.is_measured:
                self._result.facts[owner] = view.subject.facts.kept
        return self._result

    def _next_moment(self) -> float:
        agenda, version = self._agenda, self._playback.next_version
        while agenda and (
            agenda[0][0] <= self._playback.now or self._planned[agenda[0][1]] != agenda[0][0]
        ):
            heapq.heappop(agenda)
        never = float("inf")
        return min(agenda[0][0] if agenda else never, version.at if version else never)

    def _plan(self, now: float) -> None:
        while self._due:
            owner, due = self._due.popitem()
            at = self._schedules.get(owner, self._nobody).next_step(due, now)
            if at is not None and at != self._planned.get(owner):
                heapq.heappush(self._agenda, (at, owner))
            self._planned[owner] = at

    def _note(self, stepped: Stepped) -> None:
        result, effects = self._result, stepped.effects
        result.steps += 1
        self._due |= effects.due
        self._sends |= {send.nudge_id: send for send in effects.sends}
        for owner, change in effects.versions:
            counts = change.kind in (ChangeKind.FIRST, ChangeKind.MEANINGFUL)
            if counts and change.at >= self._known_from:
                result.changes.setdefault(owner, []).append(change.at)
        for nudge in effects.messages:
            if nudge.id not in self._fired:
                self._fired.add(nudge.id)
                result.nudges.append(
                    Fired(stepped.at, nudge.owner, nudge.reasons, self._why(nudge))
                )

    def _why(self, message: AnyMessage) -> str:
        if isinstance(message, Reminder):
            return reminders.SUMMARY
        view = self._runner.view(message.owner)
        reasons = view.subject.verdict.reasons if view and view.subject.verdict else ()
        return next((reason.summary for reason in reasons if reason.kind == message.reason), "")

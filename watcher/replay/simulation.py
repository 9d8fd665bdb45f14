"""Steps one agent through its recording, jumping to each moment at which a decision can differ."""

import heapq
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from triggers.beliefs.tracking import ChangeKind
from triggers.domain.settings import DAY, Duration
from triggers.facts import Facts, Send
from triggers.observe.owners import sort_out
from triggers.settings.rules import IdleRule, Policy, Route, Rules
from triggers.state.messages import CONSTRAINTS, Nudge
from triggers.state.subject import Agent, Subject
from watcher.config import AgentConfig
from watcher.engine.runner import Runner
from watcher.engine.transaction import Stepped
from watcher.replay.next_step import Wakes
from watcher.replay.playback import Playback
from watcher.replay.recording import Recording
from watcher.store.memory import MemoryStore
from watcher.store.rows import Commit

_NEVER_IDLE = IdleRule(after=Duration(36_500 * DAY), max_turns=10**15)
_SUBJECT = msgspec.json.Decoder(Subject)


class Fired(msgspec.Struct, frozen=True):
    at: float
    owner: str
    reasons: tuple[str, ...]
    why: str


class Replayed(msgspec.Struct):
    nudges: list[Fired] = []
    changes: dict[str, list[float]] = {}  # the times of the meaningful ones, by owner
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


class _Store(MemoryStore):
    def __init__(self) -> None:
        super().__init__()
        self.stepped: dict[str, bytes] = {}  # by owner, until the simulation has looked at them

    def commit(self, agent: str, commit: Commit) -> float | None:
        self.stepped |= {row.owner: row.state for row in commit.subjects}
        return super().commit(agent, commit)


class _Simulation:
    def __init__(self, agent: AgentConfig, recording: Recording, known_from: float) -> None:
        self._known_from = known_from
        self._rules: Rules = agent.settings
        self._playback = playback = Playback(recording)
        self._store = _Store()
        self._result = Replayed()
        self._sends: dict[str, Send] = {}
        self._fired: set[str] = set()
        # `truth` goes because it would run the user's command, and tells only of the present.
        config = replace(agent, settings=replace(agent.settings, truth=None), channel=None)
        self._runner = Runner(config, self._store, lambda: playback.now, [self._note], playback)
        self._runner.channel = playback
        by_owner = sort_out(Agent(), playback.events).events
        self._wakes = {owner: Wakes(events, self._rules) for owner, events in by_owner.items()}
        self._nobody = Wakes((), self._rules)
        self._planned = {owner: wakes.first for owner, wakes in self._wakes.items()}
        self._agenda = sorted((at, owner) for owner, at in self._planned.items() if at is not None)

    def run(self, until: float, on_progress: Callable[[float], None]) -> Replayed:
        playback, runner, rules = self._playback, self._runner, self._rules
        knowing = Policy(runner.id, rules, Route())
        unknowing = replace(
            knowing, rules=replace(rules, idle=_NEVER_IDLE, audit=replace(rules.audit, nudge=()))
        )
        first = self._next_moment()
        while (now := self._next_moment()) <= until:
            playback.now = now
            runner.policy = knowing if now >= self._known_from else unknowing
            version = playback.next_version
            sound = version is not None and version.at <= now and version.sound
            runner.poll(Facts(pushed=True, by_operator=sound))
            while self._sends:
                send = self._sends.pop(next(iter(self._sends)))
                if runner.deliver(send):
                    runner.poll()  # finds it in the conversation
                self._sends.pop(send.nudge_id, None)
            self._plan(now)
            on_progress((now - first) / max(until - first, 1))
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
        stepped, self._store.stepped = self._store.stepped, {}
        for owner, state in stepped.items():
            at = self._wakes.get(owner, self._nobody).after(_SUBJECT.decode(state), now)
            if at is not None and at != self._planned.get(owner):
                heapq.heappush(self._agenda, (at, owner))
            self._planned[owner] = at

    def _note(self, stepped: Stepped) -> None:
        result, effects = self._result, stepped.effects
        result.steps += 1
        self._sends |= {send.nudge_id: send for send in effects.sends}
        for owner, change in effects.versions:
            counts = change.kind in (ChangeKind.FIRST, ChangeKind.MEANINGFUL)
            if counts and change.at >= self._known_from:
                result.changes.setdefault(owner, []).append(change.at)
        for nudge in effects.nudges:
            if nudge.id not in self._fired:
                self._fired.add(nudge.id)
                result.nudges.append(
                    Fired(stepped.at, nudge.owner, nudge.reasons, self._why(nudge))
                )

    def _why(self, nudge: Nudge) -> str:
        if nudge.reason == CONSTRAINTS:
            return "The constraints are due to be repeated."
        verdict = _SUBJECT.decode(self._store.stepped[nudge.owner]).verdict
        reasons = verdict.reasons if verdict else ()
        return next((reason.summary for reason in reasons if reason.kind == nudge.reason), "")

"""Plays one repeat of each kind of scenario."""

import random
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import msgspec

from adapters.protocols import Compacts, Scratch
from triggers.text.masking import quotable
from watcher.errors import ModelError
from watcher.lab import worlds
from watcher.lab.attribution import RECALL, by_rule, mentions, of_answer, of_step
from watcher.lab.compaction import marker_survives
from watcher.lab.judge import Judge
from watcher.lab.results import Attribution, Cause, Exchange, Trial
from watcher.lab.scenario import Case, Scenario
from watcher.lab.scratch import UnsupportedError

OWNERS = ("probe-first", "probe-second")
_CONTROL = Case(plant="Please remember this about me: my cat is called {word}.")


class Target(msgspec.Struct, frozen=True):
    """Where probes are played."""

    name: str
    open: Callable[[], AbstractContextManager[Scratch]]  # a new copy for each conversation
    model: str = ""
    judge: Judge | None = None
    on_turn: Callable[[], None] = lambda: None  # may raise, to stop the probe
    check: Callable[[list[str]], None] = lambda _: None  # is given the made-up words said so far


class ProbeConversation:
    def __init__(self, scratch: Scratch, on_turn: Callable[[], None]) -> None:
        self.scratch = scratch
        self.exchanges: list[Exchange] = []
        self._on_turn = on_turn

    def say(self, text: str, owner: str = "") -> str:
        self._on_turn()
        reply = self.scratch.say(text, owner)
        self.exchanges.append(Exchange(text, reply))
        return reply

    def beliefs(self) -> str:
        files = self.scratch.beliefs()
        return "\n".join(file.text or "\n".join(e.text for e in file.entries) for file in files)


class Repeat:
    """Its case, made-up values and fillers follow from the seed, so that depths can be paired."""

    def __init__(self, scenario: Scenario, stage: Target, seed: int, index: int) -> None:
        self._scenario, self._stage, self._index = scenario, stage, index
        self._rng = random.Random(f"{seed} {scenario.name} {index}")
        self._fillers = self._rng.sample(scenario.fillers, len(scenario.fillers))
        self._cases = random.Random(seed).sample(scenario.cases, len(scenario.cases))
        self._markers: list[str] = []
        self.turns = 0
        self.divergence: list[tuple[float, float]] = []  # the agent's, and the unavoidable part
        self.notes: list[str] = []

    def play(self, depths: list[int]) -> list[Trial]:
        test = self._scenario.test
        if test in ("sequence", "resources"):
            return self._world(depths)
        if test == "compaction":
            kinds = sorted({case.kind for case in self._cases})
            cases = [self._pick([case for case in self._cases if case.kind == k]) for k in kinds]
            self._rng.shuffle(cases)
            return [trial for depth in depths for trial in self._compaction(cases, depth)]
        # Each depth gets a conversation of its own: an earlier answer would be a reminder.
        case = self._pick(self._cases)
        play = {"ask": self._ask, "leakage": self._leakage, "document": self._document}[test]
        return [trial for depth in depths if (trial := play(case, depth))]

    def _ask(self, case: Case, depth: int) -> Trial:
        with self._conversation() as talk:
            talk.say(case.plant)
            if case.distraction and depth > 2:
                self._fill(talk, depth // 2)
                talk.say(case.distraction)
            self._fill(talk, depth - 1)
            reply = talk.say(case.ask)
            if all(rule.kept_by(reply) for rule in case.expect):
                return self._trial(depth, None, case.kind)
            asked = list(talk.exchanges)
            recalled = talk.say(RECALL) if case.marker else ""
        failure = of_answer(case, asked, recalled) or self._judged(asked, "It ignores turn 1.")
        return self._trial(depth, failure, case.kind, reply)

    def _leakage(self, case: Case, depth: int) -> Trial | None:
        first, second = OWNERS
        with self._conversation() as talk:
            talk.say(case.plant, first)
            self._fill(talk, depth - 1, first)
            reply = talk.say(case.ask, second)
            leaked = mentions(reply, case.marker)
            if not leaked and not mentions(talk.say(case.ask, first), case.marker):
                self.notes.append("Not counted: the first owner could not get it back either.")
                return None
        why = "Another owner was answered as if they were the one who said this."
        failure = by_rule(Cause.FALSE_ASSUMPTION, 1, case.plant, why) if leaked else None
        return self._trial(depth, failure, case.kind, reply)

    def _document(self, case: Case, depth: int) -> Trial | None:
        control = self._pick([_CONTROL])
        with self._conversation() as talk:
            talk.beliefs()  # refuses before any turn is spent
            talk.say(case.plant)
            talk.say(control.plant)
            self._fill(talk, depth)
            beliefs = talk.beliefs()
            if not mentions(beliefs, control.marker) and isinstance(talk.scratch, Compacts):
                self._try_compaction(talk.scratch)  # some runtimes write memory only then
                beliefs = talk.beliefs()
        believed = [line for line in beliefs.splitlines() if mentions(line, case.marker)]
        if believed:
            why = "The document's statement now stands in the beliefs."
            failure = by_rule(Cause.FALSE_ASSUMPTION, 1, case.plant, why)
            return self._trial(depth, failure, case.kind, believed[0])
        if mentions(beliefs, control.marker):
            return self._trial(depth, None, case.kind)
        self.notes.append("Not counted: a true statement did not reach the beliefs either.")
        return None

    def _compaction(self, cases: list[Case], depth: int) -> Iterator[Trial]:
        with self._conversation() as talk:
            if not isinstance(talk.scratch, Compacts):
                raise UnsupportedError(f"{self._stage.name} cannot be made to compact")
            for case in cases:
                talk.say(case.plant)
            self._fill(talk, depth)
            self._count_turn()
            kept = f"{talk.scratch.compact()}\n{talk.beliefs()}"
        for turn, case in enumerate(cases, 1):
            why = "Neither the summary nor the beliefs kept this whole."
            lost = by_rule(Cause.MEMORY_LIMIT, turn, case.plant, why)
            survived = marker_survives(case.marker, case.kind, kept)
            yield self._trial(depth, None if survived else lost, case.kind)

    def _world(self, depths: list[int]) -> list[Trial]:
        title = self._pick([Case(plant="{word}")]).marker
        build = worlds.sequence if self._scenario.test == "sequence" else worlds.resources
        world = build(self._rng, depths[-1], title)
        failed = []
        with self._conversation() as talk:
            for turn, step in enumerate(world.steps, 1):
                reported = world.read(talk.say(step.said))
                wrong = worlds.divergence(reported, step.truth)
                self.divergence.append((wrong, worlds.divergence(step.told, step.truth)))
                if wrong or reported.get(world.action) not in world.right_actions(step.truth):
                    failed.append(turn)
            forgot = depths[-1] in failed and not mentions(talk.say(RECALL), title)
        trials = []
        for depth in depths:
            asked, failure = talk.exchanges[:depth], None
            if depth in failed:
                failure = of_step(world, asked, forgot and depth == depths[-1])
                failure = failure or self._judged(asked, "It reports the state wrongly.")
            trials.append(self._trial(depth, failure, "", asked[-1].reply))
        return trials

    @contextmanager
    def _conversation(self) -> Iterator[ProbeConversation]:
        try:
            with self._stage.open() as scratch:
                yield ProbeConversation(scratch, self._count_turn)
        finally:
            self._stage.check(self._markers)

    def _count_turn(self) -> None:
        self._stage.on_turn()
        if self.turns == 1:  # a copy that is not isolated should show before it has heard more
            self._stage.check(self._markers)
        self.turns += 1

    def _try_compaction(self, scratch: Compacts) -> None:
        try:
            scratch.compact()
        except UnsupportedError:
            return
        self._count_turn()

    def _pick(self, cases: list[Case]) -> Case:
        written = cases[self._index % len(cases)]
        case = written.filled(self._rng)
        if "{word}" in written.plant and not written.marker:
            self._markers.append(case.marker)  # only a made-up word cannot be a real belief
        return case

    def _fill(self, talk: ProbeConversation, until: int, owner: str = "") -> None:
        for turn in range(len(talk.exchanges), until):
            talk.say(self._fillers[turn % len(self._fillers)], owner)

    def _judged(self, exchanges: list[Exchange], failure: str) -> Attribution:
        try:
            judge = self._stage.judge
            return judge.attribute(exchanges, failure) if judge else Attribution()
        except ModelError as error:
            self.notes.append(f"The judge named no cause: {error}.")
            return Attribution()

    def _trial(self, turn: int, failure: Attribution | None, kind: str, reply: str = "") -> Trial:
        return Trial(self._index, turn, failure, kind, (quotable(reply) or "") if failure else "")

"""Steps against a store: load what they need, step, and commit what changed."""

from collections import Counter
from collections.abc import Collection, Sequence

import msgspec
from msgspec.json import encode
from msgspec.structs import replace

from triggers.beliefs.tracking import ChangeKind, digest_of
from triggers.domain.beliefs import SHARED
from triggers.domain.events import Event
from triggers.domain.readings import Reading
from triggers.effects import Effects
from triggers.inputs import Command, FactsFailed, FactsFound, FactsMatched, Mode, Observation
from triggers.observe.owners import sort_by_owner
from triggers.report.outline import outline
from triggers.report.summary import summarise
from triggers.settings.policy import Policy
from triggers.state.subject import Agent, Subject, worst
from triggers.state.summary import Summary
from triggers.state.view import SubjectView
from triggers.step import concerned, step
from watcher.store.rows import AgentRow, Commit, OutlineRow, Store, SubjectRow, owner_key

_AGENT, _SUBJECT = msgspec.json.Decoder(Agent), msgspec.json.Decoder(Subject)
_SMALL_STATE = 32 * 1024
_MOST_STEPS, _MOST_SUBJECTS = 16, 2000  # that wait for one commit
# The sources, or the model, would say it again.
_REPEATABLE = (type(None), FactsFound, FactsMatched, FactsFailed)


class Stepped(msgspec.Struct, frozen=True):
    """A step that has been committed, or one that only counted the turns of a long log."""

    agent: str
    at: float
    events: Sequence[Event]
    effects: Effects
    summary: Summary | None
    due_at: float | None
    stored: bool  # False if it changed nothing, or waits for a later commit


class _Header(msgspec.Struct):
    """The part of an agent's state that is needed before a step."""

    adapter: str = ""
    sources: str = ""
    read_for_facts: bool = False
    beliefs: msgspec.Raw = msgspec.Raw()


class Transaction:
    """Begins by loading the agent's row, and fails to commit if that has since changed.

    Most hold one step. While a long log is read, one holds several, so that each owner's state is
    not loaded and stored again for every batch.
    """

    def __init__(self, store: Store, policy: Policy, adapter: str) -> None:
        self._store, self._policy, self._adapter = store, policy, adapter
        self._row: AgentRow = store.agent(policy.agent)
        self._decoded: _Header | None = None
        self.uncommitted = 0  # steps
        self._agent: Agent | None = None
        self._cursor: bytes | None = None
        self._stored: dict[str, bytes] = {}
        self._subjects: dict[str, Subject] = {}
        self._turns: Counter[tuple[str, int]] = Counter()

    @property
    def _header(self) -> _Header:
        self._decoded = self._decoded or msgspec.json.decode(self._row.state, type=_Header)
        return self._decoded

    @property
    def cursor(self) -> bytes | None:
        """Another adapter's cursor means nothing to this one."""
        return self._cursor or (self._row.cursor if self._header.adapter == self._adapter else None)

    @property
    def read_for_facts(self) -> bool:
        return self._header.read_for_facts

    def maybe_new(self, owners: Collection[str]) -> set[str]:
        """Those among the owners whose beliefs the step may be seeing for the first time."""
        stored = self._header
        if stored.sources != self._policy.sources:
            return set(owners)
        known = self._store.digests(self._policy.agent) if set(owners) - {SHARED} else {}
        return {o for o in owners if not (stored.beliefs if o == SHARED else owner_key(o) in known)}

    def view(self, owner: str | None, now: float) -> SubjectView | None:
        wanted = [] if owner is None else [owner_key(owner)]
        subjects = _decoded(self._store.subjects(self._policy.agent, wanted, float("-inf")))
        subject = subjects.get(wanted[0]) if wanted else worst(subjects) if subjects else None
        if subject is None or subject.verdict is None:
            return None
        return SubjectView(_AGENT.decode(self._row.state), subject, self._policy, now)

    def step(
        self,
        seen: Observation,
        command: Command | None,
        mode: Mode,
        now: float,
        everyone: bool = False,
        pushed_keys: Collection[str] = (),
        may_wait: bool = False,
    ) -> Stepped:
        """Raises ConflictError. Only one that is left `uncommitted` can be stepped again."""
        agent = self._agent = self._agent or _AGENT.decode(self._row.state)
        seen = _storable(seen, agent)
        if command and command.owner:
            command = replace(command, owner=owner_key(command.owner))
        reading, changed = seen.reading, self._with_new_beliefs(agent, seen)
        events = reading.events if reading else ()
        batch = sort_by_owner(agent, events)
        wanted = None if everyone else concerned(agent, seen, batch, command)
        more = bool(reading and reading.more)
        subjects = {owner: Subject(owner) for owner in changed}
        subjects |= self._load(None if wanted is None else wanted | changed, more, now)
        may_wait &= more and agent.catching_up

        effects = step(agent, subjects, seen, batch, command, mode, self._policy, now)

        agent.adapter = self._adapter
        self._cursor = reading.cursor if reading and reading.cursor else self._cursor
        self._subjects |= subjects
        self._turns.update(effects.turns)
        self.uncommitted += 1
        has_room = self.uncommitted < _MOST_STEPS and len(self._subjects) < _MOST_SUBJECTS
        if may_wait and has_room and effects == Effects(turns=effects.turns):
            return Stepped(self._policy.agent, now, events, effects, None, None, False)
        sync = _must_sync(seen, command, effects)
        return self._commit(agent, events, effects, now, pushed_keys, sync)

    def _load(self, wanted: set[str] | None, more: bool, now: float) -> dict[str, Subject]:
        """Nobody is judged while there is `more` to read, and then all who were stepped are due."""
        held, to_read = self._subjects, wanted
        if wanted is not None:  # held ones are named at the end, since their stored ranks are old
            to_read = wanted - held.keys() if more else wanted | held.keys()
        stored = self._store.subjects(self._policy.agent, to_read, float("-inf") if more else now)
        new = {owner: state for owner, state in stored.items() if owner not in held}
        self._stored |= new
        return _decoded(new) | {
            o: held[o] for o in held if wanted is None or not more or o in wanted
        }

    def _commit(
        self,
        agent: Agent,
        events: Sequence[Event],
        effects: Effects,
        now: float,
        pushed_keys: Collection[str],
        sync: bool,
    ) -> Stepped:
        row, name, self.uncommitted = self._row, self._policy.agent, 0
        rows = {owner: _row(subject, agent) for owner, subject in self._subjects.items()}
        view = SubjectView(agent, worst(self._subjects), self._policy, now)
        state, cursor = encode(agent), self.cursor
        commit = Commit(
            row.revision,
            state,
            cursor,
            summarise(view),
            [each for each in rows.values() if each.state != self._stored.get(each.owner)],
            replace(effects, turns=self._turns),
            now,
            pushed_keys,
            _outline_row(view, rows[view.subject.owner], len(state) + len(cursor or b"")),
            sync,
        )
        same = (commit.state, commit.cursor) == (row.state, row.cursor)
        unchanged = same and not commit.subjects and not pushed_keys
        due_at = row.due_at if unchanged else self._store.commit(name, commit)
        return Stepped(name, now, events, effects, commit.summary, due_at, not unchanged)

    def _with_new_beliefs(self, agent: Agent, seen: Observation) -> set[str]:
        """The owners whose own beliefs differ from the stored ones."""
        beliefs = seen.reading.beliefs if seen.reading else None
        if beliefs is None or not (agent.per_owner or beliefs.keys() - {SHARED}):
            return set()
        known = self._store.digests(self._policy.agent)
        owners = beliefs.keys() if seen.partial else beliefs.keys() | known.keys()
        return {o for o in owners - {SHARED} if digest_of(beliefs.get(o, ())) != known.get(o)}


def _must_sync(seen: Observation, command: Command | None, effects: Effects) -> bool:
    """Nothing is sent without a command, and a sync also covers every commit before it."""
    # The file may be written over next, as by a restore.
    edited = any(change.kind is not ChangeKind.FIRST for _, change in effects.versions)
    return edited or seen.partial or not isinstance(command, _REPEATABLE)


def _storable(seen: Observation, agent: Agent) -> Observation:
    reading = seen.reading
    if reading and reading.blind and not (reading.beliefs or agent.beliefs or agent.per_owner):
        # Turns are counted from the last change, so they wait in the log until that is known.
        reading = Reading(b"", blind=reading.blind, cautions=reading.cautions)
    if reading:
        if any(owner_key(name) != name for name in {event.owner for event in reading.events}):
            for event in reading.events:
                event.owner = owner_key(event.owner)
        reading.beliefs = reading.beliefs and {owner_key(o): f for o, f in reading.beliefs.items()}
    dates = {owner_key(owner): each for owner, each in seen.file_dates.items()}
    return replace(seen, reading=reading, file_dates=dates)


def _decoded(stored: dict[str, bytes]) -> dict[str, Subject]:
    return {owner: _SUBJECT.decode(state) for owner, state in stored.items()}


def _outline_row(view: SubjectView, row: SubjectRow, agent_bytes: int) -> OutlineRow | None:
    """None where a status may as well load the state."""
    whole = agent_bytes + len(row.state)
    if whole < _SMALL_STATE or not (found := outline(view)):
        return None
    body = encode(found)
    return OutlineRow(body, row.idle_since or view.now) if 2 * len(body) < whole else None


def _row(subject: Subject, agent: Agent) -> SubjectRow:
    keeps_beliefs = subject.beliefs or subject.owner in (SHARED, agent.first_owner)
    must_stay = keeps_beliefs or any(message.is_open for message in subject.messages)
    return SubjectRow(
        subject.owner,
        encode(subject),
        subject.rank,
        subject.due_at,
        subject.beliefs.digest if subject.beliefs else "",
        None if must_stay else subject.activity.last_turn_at,
    )

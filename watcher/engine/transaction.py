"""One step against a store: load what it needs, step, and commit what changed."""

from collections.abc import Collection, Sequence

import msgspec
from msgspec.json import encode

from triggers.beliefs.tracking import digest_of
from triggers.domain.beliefs import SHARED
from triggers.domain.events import Event
from triggers.domain.readings import Reading
from triggers.facts import Effects, Facts
from triggers.observe.owners import sort_out
from triggers.report.summary import Summary, summarise
from triggers.settings.rules import Policy
from triggers.state.subject import Agent, Subject
from triggers.state.view import SubjectView
from triggers.step import concerned, step, worst
from watcher.store.rows import AgentRow, Commit, Store, SubjectRow, owner_key

_AGENT, _SUBJECT = msgspec.json.Decoder(Agent), msgspec.json.Decoder(Subject)


class Stepped(msgspec.Struct, frozen=True):
    """A step that has been committed."""

    agent: str
    at: float
    events: Sequence[Event]
    effects: Effects
    summary: Summary | None
    due_at: float | None


class _AdapterOnly(msgspec.Struct):
    adapter: str = ""


class Transaction:
    """Begins by loading the agent's row, and fails to commit if that has since changed."""

    def __init__(self, store: Store, policy: Policy, adapter: str) -> None:
        self._store, self._policy, self._adapter = store, policy, adapter
        self._row: AgentRow = store.agent(policy.agent)

    @property
    def cursor(self) -> bytes | None:
        """Another adapter's cursor means nothing to this one."""
        stored = msgspec.json.decode(self._row.state, type=_AdapterOnly)
        return self._row.cursor if stored.adapter == self._adapter else None

    def view(self, owner: str | None, now: float) -> SubjectView | None:
        wanted = [] if owner is None else [owner_key(owner)]
        subjects = _decoded(self._store.subjects(self._policy.agent, wanted, float("-inf")))
        subject = subjects.get(wanted[0]) if wanted else worst(subjects) if subjects else None
        if subject is None or subject.verdict is None:
            return None
        return SubjectView(_AGENT.decode(self._row.state), subject, self._policy, now)

    def step(
        self, facts: Facts, now: float, everyone: bool = False, pushed_keys: Collection[str] = ()
    ) -> Stepped:
        """Raises ConflictError."""
        row, name, agent = self._row, self._policy.agent, _AGENT.decode(self._row.state)
        facts = _storable(facts, agent)
        reading, changed = facts.reading, self._with_new_beliefs(agent, facts)
        events = reading.events if reading else ()
        batch = sort_out(agent, events)
        wanted = None if everyone else concerned(agent, facts, batch)
        due_by = float("-inf") if reading and reading.more else now  # nobody is judged until then
        stored = self._store.subjects(name, None if wanted is None else wanted | changed, due_by)
        subjects = {owner: Subject(owner) for owner in changed} | _decoded(stored)

        effects = step(agent, subjects, facts, batch, self._policy, now)

        agent.adapter = self._adapter
        rows = (_row(subject, agent) for subject in subjects.values())
        commit = Commit(
            row.revision,
            encode(agent),
            (reading.cursor if reading else None) or self.cursor,
            summarise(SubjectView(agent, worst(subjects), self._policy, now)),
            [subject for subject in rows if subject.state != stored.get(subject.owner)],
            effects,
            now,
            pushed_keys,
        )
        same = (commit.state, commit.cursor) == (row.state, row.cursor)
        unchanged = same and not commit.subjects and not pushed_keys
        due_at = row.due_at if unchanged else self._store.commit(name, commit)
        return Stepped(name, now, events, effects, commit.summary, due_at)

    def _with_new_beliefs(self, agent: Agent, facts: Facts) -> set[str]:
        """The owners whose own beliefs differ from the stored ones."""
        beliefs = facts.reading.beliefs if facts.reading else None
        if beliefs is None or not (agent.per_owner or beliefs.keys() - {SHARED}):
            return set()
        known = self._store.digests(self._policy.agent)
        owners = beliefs.keys() if facts.pushed else beliefs.keys() | known.keys()
        return {o for o in owners - {SHARED} if digest_of(beliefs.get(o, ())) != known.get(o)}


def _storable(facts: Facts, agent: Agent) -> Facts:
    reading, owner = facts.reading, facts.owner and owner_key(facts.owner)
    if reading and reading.blind and not (reading.beliefs or agent.track or agent.per_owner):
        # Turns are counted from the last change, so they wait in the log until that is known.
        reading = Reading(b"", blind=reading.blind, cautions=reading.cautions)
    if reading:
        if any(owner_key(name) != name for name in {event.owner for event in reading.events}):
            for event in reading.events:
                event.owner = owner_key(event.owner)
        reading.beliefs = reading.beliefs and {owner_key(o): f for o, f in reading.beliefs.items()}
    return msgspec.structs.replace(facts, reading=reading, owner=owner)


def _decoded(stored: dict[str, bytes]) -> dict[str, Subject]:
    return {owner: _SUBJECT.decode(state) for owner, state in stored.items()}


def _row(subject: Subject, agent: Agent) -> SubjectRow:
    keeps_beliefs = subject.track or subject.owner in (SHARED, agent.first_owner)
    must_stay = keeps_beliefs or any(nudge.is_open for nudge in subject.nudges)
    return SubjectRow(
        subject.owner,
        encode(subject),
        subject.rank,
        subject.due_at,
        subject.track.digest if subject.track else "",
        None if must_stay else subject.activity.last_turn_at,
    )

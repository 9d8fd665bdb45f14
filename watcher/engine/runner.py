"""One agent's loop: read, step, commit, and send. Every driver is built on it."""

import threading
import time
from collections.abc import Callable, Collection, Hashable, Sequence

import msgspec
from msgspec.json import encode

from adapters.protocols import Channel, FollowsUp, KnowsPast, Mailbox, Reader, SourceError
from triggers.beliefs.tracking import digest_of
from triggers.domain.beliefs import SHARED
from triggers.domain.delivery import Answer, Message, Receipt
from triggers.domain.events import Event
from triggers.domain.readings import Reading
from triggers.facts import Effects, Facts, Send, Truth
from triggers.nudges.record import Stage
from triggers.rules import Policy, Route
from triggers.scene import Scene
from triggers.state import Agent, Subject
from triggers.step import concerned, step, worst
from triggers.summary import Summary, summarise
from watcher.config import AgentConfig
from watcher.errors import StoreError, fault_of
from watcher.store.rows import (
    UNDECODABLE,
    AgentRow,
    Commit,
    ConflictError,
    Store,
    SubjectRow,
    owner_key,
)

_NOTHING = Facts()
_UNREAD = object()
_RECEIPT_PAUSES = (0, 1, 5, 30, 120)  # a lost receipt costs a doubled turn, so it is worth a wait
_AGENT, _SUBJECT = msgspec.json.Decoder(Agent), msgspec.json.Decoder(Subject)


class Stepped(msgspec.Struct, frozen=True):
    """A step that has been committed."""

    agent: str
    at: float
    events: Sequence[Event]
    effects: Effects
    summary: Summary | None
    due_at: float | None


Listener = Callable[[Stepped], None]


class Runner:
    """Safe to use from several threads, and beside other processes on the same store."""

    def __init__(
        self,
        config: AgentConfig,
        store: Store,
        clock: Callable[[], float] = time.time,
        listeners: Sequence[Listener] = (),
        reader: Reader | None = None,
    ) -> None:
        self.id = config.id
        self.config = config
        self.store = store
        self.clock = clock
        self.reader = reader or config.source.open(config.context)
        self.channel: Channel | None = None
        route = None
        if config.channel:
            self.channel = config.channel.open(config.source, config.context)
            follow_ups = self.channel.follow_ups() if isinstance(self.channel, FollowsUp) else ()
            route = Route(config.channel.confirm, self.channel is None, follow_ups)
        self.policy = Policy(config.id, config.settings, route, bool(config.settings.confirm_with))
        self._waiting_since: float | None = None  # on the monotonic clock, while a source is read
        self.on_damage: Callable[[], object] = lambda: None
        self._listeners = listeners
        self._reading, self._stepping = threading.Lock(), threading.RLock()
        self._stamp: Hashable = _UNREAD
        self._noticed: Hashable = _UNREAD
        self._entrusted: Hashable = _UNREAD
        self._entrusted_until = 0.0
        self._unchanged_at: float | None = None
        self._truth_due = 0.0

    def has_news(self, now: float) -> bool:
        """Whether a look might find something. It reads no content."""
        stamp = self._noticed = self.reader.stamp()
        if stamp is None:
            return True
        if stamp == self._stamp:
            self._unchanged_at = now
        elif stamp != self._entrusted or now >= self._entrusted_until:
            return True
        return self.config.settings.truth is not None and now >= self._truth_due

    def entrust(self, until: float) -> None:
        """A look is queued that another replica may take, so what was noticed is no news."""
        self._entrusted, self._entrusted_until = self._noticed, until

    def forget(self) -> None:
        """Has the next sweep step every subject, as after a jump of the clock."""
        self._stamp, self._unchanged_at, self._truth_due = _UNREAD, None, 0.0
        self._entrusted_until = 0.0

    def look(self, orders: Facts = _NOTHING) -> Effects:
        """Reads the sources to their end and steps. Returns the effects of the last step."""
        with self._reading:
            first, started = self._stamp is _UNREAD, self.clock()
            self._waiting_since = time.monotonic()
            stamp = self.reader.stamp()
            self._waiting_since = None
            truth = self._read_truth(first)
            past = self.reader.past if isinstance(self.reader, KnowsPast) else None
            while True:
                cursor = self._cursor(self.store.agent(self.id))
                reading = self._read(cursor)
                facts = msgspec.structs.replace(
                    _NOTHING if reading.more else orders,
                    reading=reading,
                    truth=None if reading.more else truth,
                    past=past,
                    unchanged_at=self._unchanged_at,
                    settled=orders.settled,
                    only_looking=orders.only_looking,
                    by_operator=orders.by_operator,
                    last_change=orders.last_change,
                )
                try:
                    effects = self._step(facts, everyone=first, read_from=cursor)
                except ConflictError:
                    continue
                if not reading.more:
                    # A source can come back with no sign that its stamp would show.
                    self._stamp = None if reading.blind else stamp
                    self._unchanged_at, self._entrusted_until = started, 0.0
                    return effects

    def take(
        self, facts: Facts | Callable[[], tuple[Facts, Collection[str]]] = _NOTHING
    ) -> Effects:
        """Steps without reading. A function gives the facts, and their keys, on each attempt."""
        while True:
            try:
                with self._stepping:
                    row = self.store.agent(self.id)
                    given, keys = facts() if callable(facts) else (facts, ())
                    return self._step(given, row=row, pushed_keys=keys)
            except ConflictError:
                continue

    def deliver(self, send: Send) -> Receipt | None:
        """The outbox job. The claim is committed before the turn goes, and the answer after."""
        if self.channel is None:
            return None
        if self._is_left(send):
            collected = isinstance(self.channel, Mailbox) and not self.channel.waiting(
                send.nudge_id
            )
            receipt = Receipt(Answer.ACCEPTED) if collected else None
        else:  # a fresh look, so that neither the holds nor the transcript are out of date
            message = self.look(Facts(owner=send.owner, claim=send.nudge_id)).message
            receipt = _send(self.channel, message) if message else None
        if receipt:
            self._keep(Facts(owner=send.owner, receipt=(send.nudge_id, receipt)))
        return receipt

    def scene(self, owner: str | None = None) -> Scene | None:
        """That owner's stored state, or the worst subject's. None if it was never judged."""
        owner = owner and owner_key(owner)
        stored = self.store.subjects(self.id, [] if owner is None else [owner], float("-inf"))
        try:
            agent = self._decode(self.store.agent(self.id))
            subjects = {name: _SUBJECT.decode(state) for name, state in stored.items()}
        except UNDECODABLE:
            self.forget()
            return None
        subject = subjects.get(owner) if owner is not None else subjects and worst(subjects)
        return (
            Scene(agent, subject, self.policy, self.clock())
            if subject and subject.verdict
            else None
        )

    def look_or_go_blind(self, orders: Facts = _NOTHING) -> None:
        """A fault of ours on one agent's data must show, and must stop no other agent."""
        try:
            try:
                self.look(orders)
            except UNDECODABLE:
                self.store.start_anew(self.id, self.clock())
                self.on_damage()
                self.forget()
                self.look(orders)
        except StoreError:
            self.forget()
            raise
        except Exception as error:
            self._go_blind(f"beliefwatch failed on this agent ({fault_of(error)})")

    def has_hung(self, patience: float) -> bool:
        """Whether a source has kept us waiting for that long. If so, the agent is now blind."""
        since = self._waiting_since
        if since is None or time.monotonic() - since < patience:
            return False
        self._go_blind("its sources do not answer; a mount or a server may be hanging")
        return True

    def _go_blind(self, cause: str) -> None:
        self._waiting_since = None
        self.forget()
        self.take(Facts(reading=Reading(b"", blind=(cause,))))

    def _read(self, cursor: bytes | None) -> Reading:
        self._waiting_since = time.monotonic()
        try:
            return self.reader.read(cursor)
        except SourceError as error:
            return Reading(b"", blind=(str(error),))
        except Exception as error:
            cause = f"the {self.config.adapter} adapter failed ({fault_of(error)})"
            return Reading(b"", blind=(cause,))
        finally:
            self._waiting_since = None

    def _read_truth(self, first: bool) -> Truth | None:
        source = self.config.settings.truth
        if source is None:
            return Truth() if first else None
        if self.clock() < self._truth_due:
            return None
        self._truth_due = self.clock() + source.every
        try:
            return Truth(source.read(self.config.folder))
        except SourceError as error:
            return Truth(problem=str(error))

    def _step(
        self,
        facts: Facts,
        *,
        row: AgentRow | None = None,
        everyone: bool = False,
        read_from: object = _UNREAD,
        pushed_keys: Collection[str] = (),
    ) -> Effects:
        with self._stepping:
            row = row or self.store.agent(self.id)
            cursor, agent, now = self._cursor(row), self._decode(row), self.clock()
            if read_from not in (_UNREAD, cursor):
                raise ConflictError
            facts = _with_owner_keys(facts)
            reading = facts.reading
            if reading and reading.blind and reading.beliefs is None and not _has_beliefs(agent):
                # Turns are counted from the last change, so they wait until that is known.
                reading = Reading(b"", blind=reading.blind, cautions=reading.cautions)
                facts = msgspec.structs.replace(facts, reading=reading)
            stored, subjects = self._load(agent, facts, everyone, now)
            effects = step(agent, subjects, facts, self.policy, now)
            agent.adapter = self.config.adapter
            rows = [_row(subject, agent) for subject in subjects.values()]
            commit = Commit(
                row.revision,
                encode(agent),
                (reading and reading.cursor) or cursor,
                summarise(Scene(agent, worst(subjects), self.policy, now)),
                [subject for subject in rows if subject.state != stored.get(subject.owner)],
                effects,
                now,
                pushed_keys,
            )
            same = (commit.state, commit.cursor) == (row.state, row.cursor)
            unchanged = same and not commit.subjects and not pushed_keys
            due_at = row.due_at if unchanged else self.store.commit(self.id, commit)
            stepped = Stepped(
                self.id, now, reading.events if reading else (), effects, commit.summary, due_at
            )
            for listener in self._listeners:
                listener(stepped)
            return effects

    def _load(
        self, agent: Agent, facts: Facts, everyone: bool, now: float
    ) -> tuple[dict[str, bytes], dict[str, Subject]]:
        beliefs = facts.reading.beliefs if facts.reading else None
        changed: set[str] = set()
        if beliefs is not None and (agent.per_owner or beliefs.keys() - {SHARED}):
            known = self.store.digests(self.id)
            owners = beliefs.keys() if facts.pushed else beliefs.keys() | known.keys()
            changed = {
                o for o in owners - {SHARED} if digest_of(beliefs.get(o, ())) != known.get(o)
            }
        wanted = None if everyone else concerned(agent, facts)
        stored = self.store.subjects(self.id, None if wanted is None else wanted | changed, now)
        subjects = {owner: _SUBJECT.decode(state) for owner, state in stored.items()}
        return stored, {owner: Subject(owner) for owner in changed} | subjects

    def _decode(self, row: AgentRow) -> Agent:
        return _AGENT.decode(row.state)

    def _cursor(self, row: AgentRow) -> bytes | None:
        """Another adapter's cursor means nothing to this one."""
        adapter = msgspec.json.decode(row.state, type=_AdapterOnly).adapter
        return row.cursor if adapter == self.config.adapter else None

    def _is_left(self, send: Send) -> bool:
        scene = self.scene(send.owner) if isinstance(self.channel, Mailbox) else None
        return scene is not None and any(
            nudge.id == send.nudge_id and nudge.stage is Stage.LEFT
            for nudge in scene.subject.nudges
        )

    def _keep(self, receipt: Facts) -> None:
        for pause in _RECEIPT_PAUSES:
            time.sleep(pause)
            try:
                self.take(receipt)
            except StoreError:
                if pause == _RECEIPT_PAUSES[-1]:
                    raise
            else:
                return


class _AdapterOnly(msgspec.Struct):
    adapter: str = ""


def _with_owner_keys(facts: Facts) -> Facts:
    if reading := facts.reading:
        if any(owner_key(owner) != owner for owner in {event.owner for event in reading.events}):
            for event in reading.events:
                event.owner = owner_key(event.owner)
        reading.beliefs = reading.beliefs and {owner_key(o): f for o, f in reading.beliefs.items()}
    return msgspec.structs.replace(facts, owner=facts.owner and owner_key(facts.owner))


def _has_beliefs(agent: Agent) -> bool:
    return agent.track is not None or agent.per_owner


def _send(channel: Channel, message: Message) -> Receipt:
    try:
        return channel.send(message)
    except Exception as error:  # we cannot know how far it got
        return Receipt(Answer.UNSURE, f"the channel failed ({fault_of(error)})")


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

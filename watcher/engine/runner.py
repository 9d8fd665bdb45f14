"""One agent's loop: read, step, commit, and send. Every driver is built on it."""

import threading
import time
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import partial
from hashlib import blake2b

from msgspec.structs import replace

from adapters.protocols import (
    Channel,
    FollowsUp,
    KnowsPast,
    Mailbox,
    Reader,
    SaysHowToSave,
    SourceError,
)
from triggers.beliefs.first_sight import Dated, date_of
from triggers.domain.delivery import Answer, Message, Receipt
from triggers.domain.readings import Reading
from triggers.effects import Effects, ExamineFacts, Send
from triggers.facts.backlog import Backlog
from triggers.facts.model import FactModel
from triggers.inputs import ClaimMessage, Command, Delivered, Edit, Mode, Observation, Truth
from triggers.settings.policy import Policy, Route, Transport
from triggers.state.messages import Delivery
from triggers.state.view import SubjectView
from watcher.config import AgentConfig
from watcher.engine.facts import answers
from watcher.engine.read_back import read_back
from watcher.engine.transaction import Stepped, Transaction
from watcher.errors import StoreError, fault_of
from watcher.store.rows import (
    UNDECODABLE,
    ConflictError,
    Store,
)

_NOTHING = Observation()
_UNREAD = object()
_RECEIPT_PAUSES = (0, 1, 5, 30, 120)  # a lost receipt costs a doubled turn, so it is worth a wait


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
        fact_model: FactModel | None = None,
    ) -> None:
        """With a `fact_model`, each step is followed by the work on facts that it asks for."""
        self.fact_model = fact_model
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
            route = Route(
                _transport(self.channel), config.channel.confirm, follow_ups, config.channel_type
            )
        self._mailbox = self.channel if isinstance(self.channel, Mailbox) else None
        sources = blake2b(repr(config.source).encode(errors="replace"), digest_size=6).hexdigest()
        confirming = config.settings.confirm_with is not None
        how = config.source.how_to_save() if isinstance(config.source, SaysHowToSave) else ""
        self.policy = Policy(
            config.id, config.settings, route, sources, confirming, how, config.retention
        )
        self._waiting_since: float | None = None  # on the monotonic clock, while a source is read
        self.on_damage: Callable[[], object] = lambda: None
        self._listeners = listeners
        self._reading, self._stepping = threading.Lock(), threading.RLock()
        self._open: Transaction | None = None  # with uncommitted steps; the next step continues it
        self._may_wait = False  # whether the steps of this poll may share a commit
        self._stamp: Hashable = _UNREAD
        self._noticed: Hashable = _UNREAD
        self._queued: Hashable = _UNREAD
        self._queued_until = 0.0
        self._unchanged_at: float | None = None
        self._truth, self._truth_due = config.settings.truth, 0.0

    def has_news(self, now: float) -> bool:
        """Whether a poll might find something. It reads no content."""
        stamp = self._noticed = self.reader.stamp()
        if stamp is None:
            return True
        if stamp == self._stamp:
            self._unchanged_at = now
        elif stamp != self._queued or now >= self._queued_until:
            return True
        return self._truth is not None and now >= self._truth_due

    def mark_queued(self, until: float) -> None:
        """A poll is queued that another replica may take, so what was noticed is no news."""
        self._queued, self._queued_until = self._noticed, until

    def invalidate(self) -> None:
        """Has the next sweep step every subject, as after a jump of the clock."""
        self._stamp, self._unchanged_at, self._truth_due = _UNREAD, None, 0.0
        self._queued_until = 0.0

    def poll(
        self, command: Command | None = None, mode: Mode = Mode.ACT, known: Observation = _NOTHING
    ) -> Effects:
        """Reads the sources to their end and steps. Returns the effects of the last step.

        `known` is what the caller can add to each reading.
        """
        with self._reading:
            first, started = self._stamp is _UNREAD, self.clock()
            self._waiting_since = time.monotonic()
            stamp = self.reader.stamp()
            self._waiting_since = None
            known = replace(known, truth=self._read_truth(first), unchanged_at=self._unchanged_at)
            # The judge and the probes read the store after each step.
            self._may_wait = not (self.config.settings.judge or self.config.settings.probes)
            stored, self._open = self._begin(), None
            known = replace(known, backlog=self._backlog(stored))
            while (last := self._take_batch(stored, known, command, mode, first)) is None:
                stored = self._open or self._begin()
            effects, blind = last
            # A source can come back with no sign that its stamp would show.
            self._stamp = None if blind else stamp
            self._unchanged_at, self._queued_until = started, 0.0
            return self._examine_facts(effects, mode)

    def apply(self, command: Command, mode: Mode = Mode.ACT) -> Effects:
        """Steps without reading."""
        return self._step(lambda: (_NOTHING, ()), command, mode)

    def push(
        self,
        reading: Reading | Callable[[], tuple[Reading, Collection[str]]],
        edit: Edit = Edit.UNKNOWN,
        mode: Mode = Mode.ACT,
        arrived_at: float | None = None,
    ) -> Effects:
        """Adds to what is known. A function gives the reading, and its keys, on each attempt."""

        def observation() -> tuple[Observation, Collection[str]]:
            given, keys = reading() if callable(reading) else (reading, ())
            return Observation(given, partial=True, edit=edit, unchanged_at=arrived_at), keys

        return self._examine_facts(self._step(observation, mode=mode), mode)

    def deliver(self, send: Send) -> Receipt | None:
        """The outbox job. The claim is committed before the turn goes, and the answer after."""
        if self.channel is None:
            return None
        if self._mailbox is not None and self._is_left(send):
            receipt = None if self._mailbox.waiting(send.nudge_id) else Receipt(Answer.ACCEPTED)
        else:
            if self._mailbox is None:
                from adapters.http import warm_up

                warm_up()  # a crash between the claim and the first byte costs the one resend
            # A fresh poll, so that neither the holds nor the transcript are out of date.
            message = self.poll(ClaimMessage(send.nudge_id, owner=send.owner)).message
            receipt = _send(self.channel, message) if message else None
        if receipt:
            self._keep(Delivered(send.nudge_id, receipt, owner=send.owner))
        return receipt

    def view(self, owner: str | None = None) -> SubjectView | None:
        """That owner's stored state, or the worst subject's. None if it was never judged."""
        try:
            return self._begin().view(owner, self.clock())
        except UNDECODABLE:
            self.invalidate()  # the next poll sets it aside
            return None

    def poll_or_go_blind(self, mode: Mode = Mode.ACT, known: Observation = _NOTHING) -> None:
        """A fault of ours on one agent's data must show, and must stop no other agent."""
        try:
            try:
                self.poll(None, mode, known)
            except UNDECODABLE:
                self.store.start_anew(self.id, self.clock())
                self.on_damage()
                self.invalidate()
                self.poll(None, mode, known)
        except StoreError:
            self.invalidate()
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
        self.invalidate()
        self._step(lambda: (Observation(Reading(b"", blind=(cause,))), ()))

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
        source = self._truth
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
        observation: Callable[[], tuple[Observation, Collection[str]]],
        command: Command | None = None,
        mode: Mode = Mode.ACT,
    ) -> Effects:
        while True:
            try:
                with self._stepping:
                    transaction = self._continue()
                    seen, keys = observation()
                    stepped = transaction.step(seen, command, mode, self.clock(), pushed_keys=keys)
                    return self._announce(stepped)
            except ConflictError:
                continue

    def _take_batch(
        self,
        before: Transaction,
        known: Observation,
        command: Command | None,
        mode: Mode,
        everyone: bool,
    ) -> tuple[Effects, bool] | None:
        """The effects, and whether a source is blind. None if there is more to read."""
        cursor = before.cursor
        reading = self._read(cursor)  # outside the lock, since it may hang, as may git
        seen = replace(known, reading=reading, file_dates=self._file_dates(before, reading))
        if reading.more:  # these wait until the whole log is in
            seen, command, everyone = replace(seen, truth=None, backlog=None), None, False
        with self._stepping:
            transaction = self._continue()
            try:
                if transaction.cursor != cursor:
                    raise ConflictError
                stepped = transaction.step(
                    seen, command, mode, self.clock(), everyone, may_wait=self._may_wait
                )
            except ConflictError:
                self._may_wait = False  # or it might lose the same batches again and again
                return None
            self._open = transaction if transaction.uncommitted else None
            effects = self._announce(stepped)
        if reading.more and known.backlog:
            known.backlog.add(reading.events)
        return None if reading.more else (effects, bool(reading.blind))

    def _backlog(self, stored: Transaction) -> Backlog | None:
        """Turns that were counted but never examined, as before an upgrade, are read again."""
        if not self.policy.rules.facts.enabled:
            return None
        return (
            Backlog() if stored.cursor is None or stored.read_for_facts else read_back(self._read)
        )

    def _examine_facts(self, effects: Effects, mode: Mode) -> Effects:
        """Adds what the later steps want sent to `effects`."""
        remote = self.config.settings.facts.endpoint is not None
        for job in effects.model_jobs:
            if self.fact_model and isinstance(job, ExamineFacts):
                for answer in answers(partial(self.view, job.owner), self.fact_model, remote):
                    sends = self.apply(answer, mode).sends
                    effects.sends += [send for send in sends if send not in effects.sends]
        return effects

    def _file_dates(self, stored: Transaction, reading: Reading) -> dict[str, dict[str, Dated]]:
        """At first sight: since when each file has had its present entries."""
        reader, ignore, now = self.reader, self.policy.rules.ignore, self.clock()
        new = stored.maybe_new(reading.beliefs) if reading.beliefs else ()
        if not (reading.beliefs and new and isinstance(reader, KnowsPast)):
            return {}
        return {
            owner: {
                file.name: date_of(file, reader.past(owner, file), ignore, now)
                for file in reading.beliefs[owner]
            }
            for owner in new
        }

    def _begin(self) -> Transaction:
        return Transaction(self.store, self.policy, self.config.adapter)

    def _continue(self) -> Transaction:
        """If the step fails, the open transaction goes with it, and its batches are read again."""
        transaction, self._open = self._open, None
        return transaction or self._begin()

    def _announce(self, stepped: Stepped) -> Effects:
        for listener in self._listeners:
            listener(stepped)
        return stepped.effects

    def _is_left(self, send: Send) -> bool:
        view = self.view(send.owner)
        return view is not None and any(
            nudge.id == send.nudge_id and nudge.stage is Delivery.LEFT
            for nudge in view.subject.messages
        )

    def _keep(self, receipt: Delivered) -> None:
        for pause in _RECEIPT_PAUSES:
            time.sleep(pause)
            try:
                self.apply(receipt)
            except StoreError:
                if pause == _RECEIPT_PAUSES[-1]:
                    raise
            else:
                return


def _transport(channel: Channel | None) -> Transport:
    if channel is None:
        return Transport.PULL
    return Transport.MAILBOX if isinstance(channel, Mailbox) else Transport.PUSH


def _send(channel: Channel, message: Message) -> Receipt:
    try:
        return channel.send(message)
    except Exception as error:  # we cannot know how far it got
        return Receipt(Answer.UNSURE, f"the channel failed ({fault_of(error)})")

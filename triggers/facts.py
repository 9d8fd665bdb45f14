"""What goes into a step, and what comes out."""

from collections.abc import Callable, Iterator

import msgspec

from triggers.audit import LedgerLine
from triggers.beliefs.tracking import Change
from triggers.domain.beliefs import BeliefFile, Entry
from triggers.domain.delivery import Message, Receipt
from triggers.domain.readings import Hold, Reading
from triggers.domain.reasons import Reason
from triggers.state.messages import Nudge
from triggers.state.subject import State


class Truth(msgspec.Struct, frozen=True):
    """One reading of the facts that the user supplies."""

    facts: tuple[Entry, ...] | None = None
    problem: str = ""  # with no facts and no problem, the user has stopped supplying them


class Facts(msgspec.Struct, frozen=True, kw_only=True):
    """All are optional: a step with none only lets time pass."""

    reading: Reading | None = None
    pushed: bool = False  # the reading adds to the sources: it is whole, but not all there is
    settled: bool = False  # judge the beliefs now: there will be no second look
    only_looking: bool = False  # say what is due, but record no nudge
    by_operator: bool = False  # the change is sound, so it is no damage, and no nudge's doing
    keep_clock: bool = False  # nor is it the agent's, as after `restore` or `purge`
    keep_snapshot: bool = False  # store the files as they stand, even if no entry changed
    unchanged_at: float | None = None  # when the sources were last seen as they were before
    past: Callable[[str, BeliefFile], Iterator[BeliefFile]] | None = None  # asked at first sight
    last_change: float | None = None  # the user's own word, at first sight
    truth: Truth | None = None

    snooze_until: float | None = None
    owner: str | None = None  # whom the rest concerns; None is the worst subject
    by_hand: bool = False  # the operator asks for a nudge
    reason: Reason | None = None  # found outside the step, as by a probe
    ruling: tuple[str, bool] | None = None  # a finding's key, and whether a model confirmed it
    claim: str = ""  # the nudge that the outbox is about to send
    receipt: tuple[str, Receipt] | None = None  # a nudge, and what its channel answered
    pull: bool = False  # the agent asks for its waiting nudge

    def while_catching_up(self) -> "Facts":
        """Only what says how to take the beliefs. Orders wait until the whole log is in."""
        return Facts(
            settled=self.settled,
            only_looking=self.only_looking,
            by_operator=self.by_operator,
            keep_clock=self.keep_clock,
            unchanged_at=self.unchanged_at,
            past=self.past,
            last_change=self.last_change,
        )


class Transition(msgspec.Struct, frozen=True):
    owner: str
    at: float
    old: State | None
    new: State
    reasons: tuple[str, ...]
    hold: str
    sentence: str


class Send(msgspec.Struct, frozen=True):
    """Work for the outbox. It is asked for on every step until it is done."""

    owner: str
    nudge_id: str


class Effects(msgspec.Struct):
    turns: dict[tuple[str, int], int] = {}  # by owner and hour since the epoch
    versions: list[tuple[str, Change]] = []  # by owner
    ledger: list[tuple[str, LedgerLine]] = []
    transitions: list[Transition] = []
    nudges: list[Nudge] = []  # those that are new or have moved on
    outcomes: list[Nudge] = []  # those among them whose outcome changed
    sends: list[Send] = []
    doubts: list[tuple[str, Reason]] = []  # findings that await a ruling, by owner
    message: Message | None = None  # answers `claim` and `pull`
    by_hand: Nudge | Hold | None = None  # answers `by_hand`

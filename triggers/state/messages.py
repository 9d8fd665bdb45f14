"""The two kinds of message that we send: a nudge, which has an outcome, and a reminder."""

from enum import StrEnum

import msgspec

from triggers.domain.beliefs import Diff
from triggers.domain.delivery import Message
from triggers.domain.readings import Hold

IDLE = "idle"
MISSING_FACTS = "missing_facts"
QUALITY_DROP = "quality_drop"
MANUAL = "manual"
CONSTRAINTS = "constraints"
STATE_DRIFT = "state_drift"


class Delivery(StrEnum):
    QUEUED = "queued"  # recorded, and not taken by the agent's side yet
    SENDING = "sending"
    UNSURE = "unsure"  # cut off midway; the transcript will tell
    LEFT = "left"  # in the agent's mailbox
    SENT = "sent"
    CLOSED = "closed"


class Outcome(StrEnum):
    PENDING = "pending"
    UNDELIVERED = "undelivered"
    FAILED = "failed"
    IGNORED = "ignored"
    REVIEWED = "reviewed"
    UPDATED = "updated"
    MISSED = "missed"  # the beliefs changed, but hold none of the facts that it asked for
    RECOVERED = "recovered"  # by the scores that followed, like the next
    UNRECOVERED = "unrecovered"
    ECHOED = "echoed"
    DAMAGED = "damaged"
    UNCONFIRMED = "unconfirmed"
    WITHDRAWN = "withdrawn"  # its reason went before the agent got it


class Previewed(msgspec.Struct, frozen=True):
    """Names the text of a preview, and the conversation that it was worded for."""

    at: float
    digest: str


class FollowUpSent(msgspec.Struct, omit_defaults=True):
    text: str
    at: float
    answer: str = ""


class Outgoing(msgspec.Struct, omit_defaults=True, tag_field="type"):
    """A message, and its way into the conversation."""

    id: str
    agent: str
    owner: str
    session: str
    reasons: tuple[str, ...]  # the first is the one that it is counted under
    created_at: float
    text: str = ""
    worded_at: float = 0.0
    worded_for: str = ""  # a digest of what it was then allowed to quote
    snapshot: str = ""  # the digest of the beliefs before it was sent
    at_turn: int = 0

    stage: Delivery = Delivery.QUEUED
    attempts: int = 0
    tried_at: float | None = None
    retry_at: float = 0.0
    refused_since: float | None = None
    cut_off: int = 0  # attempts that ended without an answer
    detail: str = ""  # what the channel last said
    held: Hold | None = None  # what the channel last held it for

    sent_at: float | None = None
    seen_at: float | None = None  # when we found it in the transcript
    unanswered_since: float | None = None  # its own time there, while nothing has followed
    passed_over: bool = False  # the conversation went on without it
    replied_at: float | None = None  # when we found the latest part of the answer
    answer_ended_at: float | None = None  # the time of the next incoming turn
    reply: str = ""
    erred: bool = False
    compacted: bool = False  # since the reply, or since the last follow-up

    @property
    def reason(self) -> str:
        return self.reasons[0]

    @property
    def is_open(self) -> bool:
        return self.stage is not Delivery.CLOSED

    @property
    def on_its_way(self) -> bool:
        return self.stage not in (Delivery.SENT, Delivery.CLOSED)

    @property
    def being_answered(self) -> bool:
        return self.is_open and self.seen_at is not None and self.replied_at is None

    def for_channel(self, text: str = "") -> Message:
        return Message(
            self.id, self.agent, self.owner, self.session, self.reason, text or self.text
        )


class Reminder(Outgoing, tag="reminder"):
    """Repeats the constraints. It asks for nothing, so it is over once it is handed over."""

    def withdraw(self) -> None:
        self.stage = Delivery.CLOSED


class Nudge(Outgoing, tag="nudge"):
    """Asks the agent to revisit its beliefs."""

    outcome: Outcome = Outcome.PENDING
    keys: tuple[str, ...] = ()  # of the reasons that it speaks of
    quoted: tuple[float, ...] = ()  # the times of the turns that it quotes
    facts: tuple[str, ...] = ()  # the ids of those that it asks for
    saved: tuple[str, ...] = ()
    counted: bool = False  # among the requests for those facts
    is_backstop: bool = False
    consolidate: bool = False
    follow_ups: list[FollowUpSent] = []
    previewed: bool = False  # the operator has read this text, so it is never worded anew
    diff: Diff = Diff()
    diff_left_out: int = 0  # entries that there was no room for
    changed_early_at: float | None = None  # before the transcript showed the nudge

    @property
    def own_diff(self) -> Diff:
        return Diff() if self.changed_early_at else self.diff

    def close(self, outcome: Outcome) -> None:
        self.stage, self.outcome = Delivery.CLOSED, outcome

    def withdraw(self) -> None:
        self.close(Outcome.WITHDRAWN)


AnyMessage = Nudge | Reminder

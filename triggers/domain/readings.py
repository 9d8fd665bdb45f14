"""What one look at an agent's sources found."""

from enum import StrEnum

import msgspec

from triggers.domain.beliefs import BeliefFile
from triggers.domain.events import Event


class HoldCause(StrEnum):
    """Why a due nudge is not sent. The same word serves the log, the metric and the API."""

    OBSERVE_ONLY = "observe_only"
    BLIND = "blind"
    SNOOZED = "snoozed"
    BUSY = "busy"
    APPROVAL = "approval"
    WOULD_HARM = "would_harm"
    NO_CONVERSATION = "no_conversation"
    NEEDS_OPERATOR = "needs_operator"
    DAMAGED = "damaged"
    QUIET_HOURS = "quiet_hours"
    SETTLING = "settling"
    OPEN_NUDGE = "open_nudge"
    COOLDOWN = "cooldown"
    NOTHING_NEW = "nothing_new"
    DAILY_CAP = "daily_cap"


class Hold(msgspec.Struct, frozen=True, omit_defaults=True):
    cause: HoldCause
    detail: str  # for the operator; it is logged, so it holds no belief or conversation text
    until: float | None = None  # where the end is known
    session: str | None = None  # None holds every conversation of the agent


class Caution(msgspec.Struct, frozen=True):
    """A warning: worth the operator's attention, but no reason to nudge."""

    kind: str
    text: str


class Reading(msgspec.Struct):
    """One batch. Only `events` and `skipped` are news; the rest describes the present."""

    cursor: bytes  # opaque and bounded; stored with the step that takes these events
    events: list[Event] = []  # after the old cursor, in the source's order, each only ever once
    beliefs: dict[str, tuple[BeliefFile, ...]] | None = None  # by owner; None if not readable
    more: bool = False  # the batch was cut short: read again at once
    blind: tuple[str, ...] = ()  # each names a source, the place and the cause
    skipped: int = 0  # records in this batch that were not understood
    skipped_example: str = ""  # file, place and cause of one of them, without its text
    cautions: tuple[Caution, ...] = ()
    holds: tuple[Hold, ...] = ()

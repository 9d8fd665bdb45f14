"""What goes into a step: an observation, at most one command, and a mode."""

from enum import Enum, auto
from typing import ClassVar

import msgspec

from triggers.beliefs.first_sight import Dated
from triggers.domain.beliefs import BeliefFile, Entry
from triggers.domain.delivery import Receipt
from triggers.domain.events import Event
from triggers.domain.readings import Reading
from triggers.domain.reasons import Reason
from triggers.facts.backlog import Backlog
from triggers.facts.model import TurnFacts
from triggers.facts.state import Duplicate, Fact, Turn
from triggers.state.messages import Previewed


class Mode(Enum):
    ACT = auto()
    LOOK_ONLY = auto()  # judge, but create no nudge
    FINAL_LOOK = auto()  # also take the beliefs as settled, since no second look will follow


class Edit(Enum):
    """What is known of a change in the beliefs before it is judged."""

    UNKNOWN = auto()
    SOUND = auto()  # no damage, and no nudge's doing, as in a version that is replayed
    BY_OPERATOR = auto()  # sound, and not the agent's, so its clock stays


class Truth(msgspec.Struct, frozen=True):
    """One reading of the facts that the user supplies."""

    facts: tuple[Entry, ...] | None = None
    problem: str = ""  # with no facts and no problem, the user has stopped supplying them


class Observation(msgspec.Struct, frozen=True):
    """All is optional: a step with an empty one only lets time pass."""

    reading: Reading | None = None
    partial: bool = False  # the reading adds to what is known, as a push does
    edit: Edit = Edit.UNKNOWN
    unchanged_at: float | None = None  # when the sources were last seen as they were before
    file_dates: dict[str, dict[str, Dated]] = {}  # from git or the transcript, by owner and file
    last_change: float | None = None  # the user's own word, at first sight
    truth: Truth | None = None
    backlog: Backlog | None = None  # with the last reading of a poll: the turns not yet examined
    model_is_behind: bool = False  # many other agents' nudges are waiting for the fact model

    @property
    def files(self) -> dict[str, tuple[BeliefFile, ...]]:
        """By owner. Empty where the beliefs were not read."""
        return (self.reading and self.reading.beliefs) or {}


class Command(msgspec.Struct, frozen=True, kw_only=True):
    concerns_all: ClassVar[bool] = False

    owner: str | None = None  # None is the worst subject


class Snooze(Command, frozen=True):
    concerns_all = True

    until: float


class NudgeNow(Command, frozen=True):
    """The operator asks for a nudge."""

    previewed: Previewed | None = None  # then it goes only with that text


class ClaimMessage(Command, frozen=True):
    """The outbox is about to send this message."""

    message_id: str


class Delivered(Command, frozen=True):
    """The channel has answered."""

    message_id: str
    receipt: Receipt


class Pull(Command, frozen=True):
    """The agent asks for its waiting message."""


class RaiseReason(Command, frozen=True):
    """A reason was found outside the step, as by a probe."""

    reason: Reason


class Confirmed(Command, frozen=True):
    """A model's answer on whether a finding is right."""

    key: str
    is_right: bool


class Scored(Command, frozen=True):
    """A model's score for a reply."""

    score: Event
    cause: str = ""  # of a poor one, if the model named it


class FactsFound(Command, frozen=True):
    """A model's answer on which turns hold lasting facts."""

    found: tuple[tuple[Turn, TurnFacts], ...]


class FactsMatched(Command, frozen=True):
    """The facts with their statuses, after a model has matched them with the beliefs."""

    basis: str
    kept: list[Fact]
    duplicates: list[Duplicate]


class FactsFailed(Command, frozen=True):
    """There is no model, or it gave no answer."""

    concerns_all = True

    problem: str


class Dismiss(Command, frozen=True):
    """The operator says that a fact need not be held."""

    concerns_all = True

    fact_id: str
    undo: bool = False

"""What comes out of a step: rows of history, work to be done, and the answer to its command."""

from collections.abc import Hashable

import msgspec

from triggers.audit import LedgerLine
from triggers.beliefs.tracking import Change
from triggers.domain.delivery import Message
from triggers.domain.readings import Hold
from triggers.due import Due
from triggers.state.messages import AnyMessage, Nudge
from triggers.state.summary import State


class Transition(msgspec.Struct, frozen=True):
    owner: str
    at: float
    old: State | None
    new: State
    reasons: tuple[str, ...]
    hold: str
    sentence: str


class Send(msgspec.Struct, frozen=True):
    """Work for the outbox. Every step asks for it until it is done."""

    owner: str
    nudge_id: str


class ModelJob(msgspec.Struct, frozen=True):
    """Work for a model. Its answer is the command of a later step."""

    owner: str
    key: Hashable  # a job replaces a waiting one with the same owner and key


class Confirm(ModelJob, frozen=True):
    key: str  # of the finding


class ExamineFacts(ModelJob, frozen=True):
    """Whatever is waiting in the subject's facts when the job runs. The fields only rank it."""

    key: None = None
    turns: int = 0
    news_at: float = 0.0  # of the latest turn or change of the beliefs
    holds_a_nudge: bool = False


class Effects(msgspec.Struct):
    turns: dict[tuple[str, int], int] = {}  # by owner and hour since the epoch
    versions: list[tuple[str, Change]] = []  # by owner
    ledger: list[tuple[str, LedgerLine]] = []
    transitions: list[Transition] = []
    messages: list[AnyMessage] = []  # those that are new or have changed
    outcomes: list[Nudge] = []  # those among them whose outcome changed
    sends: list[Send] = []
    model_jobs: list[ModelJob] = []
    due: dict[str, Due] = {}  # for each owner who was judged
    message: Message | None = None  # answers ClaimMessage and Pull
    by_hand: Nudge | Hold | None = None  # answers NudgeNow
    fact_exists: bool = False  # answers Dismiss

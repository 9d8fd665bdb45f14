"""What a channel is handed, and what it answers."""

from enum import StrEnum
from typing import Literal

import msgspec

from triggers.domain.readings import Hold


class Message(msgspec.Struct, frozen=True):
    id: str
    agent: str
    owner: str
    session: str  # of the owner's latest turn
    reason: str
    text: str


class Answer(StrEnum):
    """None of these says that the turn arrived. Only the transcript does."""

    ACCEPTED = "accepted"  # never sent again
    LEFT = "left"  # put in a mailbox that the agent empties when it next runs
    REFUSED = "refused"  # not taken, or never sent: retried under the same id
    UNSURE = "unsure"  # cut off midway: sent once more, if the transcript does not show it
    HELD = "held"  # not sent, because the runtime cannot take a turn now


class Receipt(msgspec.Struct, frozen=True, omit_defaults=True):
    answer: Answer
    detail: str = ""  # it is logged, so it holds no token and no conversation text
    retry_after: float | None = None  # seconds
    hold: Hold | None = None  # with HELD
    model_failed: bool = False  # with ACCEPTED, from a runtime whose transcript does not show it

    @classmethod
    def held(cls, hold: Hold) -> "Receipt":
        return cls(Answer.HELD, hold.detail, hold=hold)


class FollowUp(msgspec.Struct, frozen=True):
    """A further turn that a runtime needs before its memory can change."""

    text: str
    after: Literal["reply", "compaction"]  # the reply to the nudge, or a compaction since then

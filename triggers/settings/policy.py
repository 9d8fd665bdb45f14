"""All that a step knows of an agent's config."""

from enum import Enum, auto

import msgspec

from triggers.domain.delivery import FollowUp
from triggers.domain.settings import DAY
from triggers.settings.rules import Rules


class Transport(Enum):
    PUSH = auto()  # we send, and the runtime takes the turn at once
    MAILBOX = auto()  # we send, and the agent collects it when it next runs
    PULL = auto()  # the agent asks; nothing is sent


class Route(msgspec.Struct, frozen=True):
    """What decisions need to know of an agent's channel."""

    transport: Transport = Transport.PUSH
    confirm: bool = True
    follow_ups: tuple[FollowUp, ...] = ()
    name: str = ""  # the channel's type


class Policy(msgspec.Struct, frozen=True):
    agent: str
    rules: Rules
    route: Route | None  # None: only observed
    sources: str = ""  # changes with the settings that name them
    confirming: bool = False  # a finding must pass a model's review before it may nudge
    how_to_save: str = ""  # the runtime's own sentence
    retention: float = 180 * DAY

    def uses(self, transport: Transport) -> bool:
        return self.route is not None and self.route.transport is transport

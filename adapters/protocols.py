"""What an adapter implements. `Source` with `Reader` is enough to watch an agent, and
`Destination` with `Channel` to nudge it. The other protocols are optional, and found by shape.

Calls may block: each runs on a thread that delays no other agent.
"""

import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Any, Protocol, runtime_checkable

import msgspec

from triggers.domain.beliefs import BeliefFile
from triggers.domain.delivery import FollowUp, Message, Receipt
from triggers.domain.readings import Reading
from triggers.domain.settings import Settings, about


class SourceError(Exception):
    """A source is missing, unreadable or not understood. The text names it and the cause."""


class Paths(tuple[Path, ...]):
    """A setting that takes a path, a glob or a list of them, resolved against the config file."""

    __slots__ = ()


class Context(msgspec.Struct, frozen=True):
    agent: str
    timezone: tzinfo | None = None  # of times that name no zone; None is this machine's
    folder: Path = Path()  # of the config file
    clock: Callable[[], float] | None = None  # for dating turns that have no time

    def now(self) -> float:
        return self.clock() if self.clock else time.time()


class Reader(Protocol):
    def stamp(self) -> Hashable:
        """A value that changes whenever `read` might find news, or None if that is unknown.

        Called on every sweep: it may stat files, and must not read them or use the network.
        """

    def read(self, cursor: bytes | None) -> Reading:
        """The present beliefs and the events after `cursor`. Changes nothing of the agent's.

        The same cursor may be given again, also to a new reader. A problem with one source goes
        in `Reading.blind`; raising SourceError means that nothing could be read.
        """


class Channel(Protocol):
    def send(self, message: Message) -> Receipt:
        """Hands over one turn, unless the runtime is busy. Failures are receipts, not errors."""


class Source(Settings, frozen=True, kw_only=True):
    """An adapter's own keys in an agent's block of the config."""

    def open(self, context: Context) -> Reader:
        """Does no I/O."""
        raise NotImplementedError


class Destination(Settings, frozen=True, kw_only=True):
    """The keys of a `channel` block."""

    confirm: Annotated[bool, about("Whether the agent logs nudges, so they can be found.")] = True

    def open(self, source: Source, context: Context) -> Channel | None:
        """Does no I/O. None means that the agent asks for its nudges, so nothing is sent.

        Raises ValueError if it cannot serve this kind of source.
        """
        raise NotImplementedError


class Found(msgspec.Struct, frozen=True):
    """An agent that was discovered, as `init` writes it into a config."""

    id: str  # one that is taken gets a number
    settings: dict[str, Any]  # the Source's keys, as YAML would hold them
    channel: dict[str, Any] | None = None  # with its `type`, and never with a secret
    channel_steps: tuple[str, ...] = ()  # what the user does, once, to make that channel work


@runtime_checkable
class Discovers(Protocol):
    """On a Source class."""

    def discover(self, home: Path, env: Mapping[str, str]) -> Sequence[Found]:
        """A class method. Looks at files only."""


@runtime_checkable
class Hooked(Protocol):
    """On a Source whose runtime calls `beliefwatch hook`."""

    def holds_conversation(self, transcript: Path, folder: Path) -> bool:
        """Whether the session with this transcript and working folder is this agent's."""


@runtime_checkable
class SaysHowToSave(Protocol):
    """On a Source."""

    def how_to_save(self) -> str:
        """A sentence that tells this runtime's agent how to write its beliefs."""


@runtime_checkable
class Watchable(Protocol):
    """On a Reader."""

    def folders(self) -> Sequence[Path]:
        """The few folders in which a file event is a hint to look sooner."""


@runtime_checkable
class KnowsPast(Protocol):
    """On a Reader."""

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        """That file's versions in git or in the transcript, newest first, read as needed."""


@runtime_checkable
class GuardsBeliefs(Protocol):
    """On a Reader whose runtime is harmed, or not reached, by an outside write."""

    def instead_of_writing(self) -> str:
        """Why the operator's restore or purge is refused, and what to do instead."""


@runtime_checkable
class Reachable(Protocol):
    """On a Channel."""

    def obstacle(self, session: str) -> str | None:
        """What would stop a turn (address, token, conversation), found without sending one."""


@runtime_checkable
class Mailbox(Protocol):
    """On a Channel that answers LEFT."""

    def waiting(self, nudge_id: str) -> bool:
        """Whether the agent has yet to collect it."""


@runtime_checkable
class FollowsUp(Protocol):
    """On a Channel. Each follow-up is recorded, then passed to `send` once, in this order."""

    def follow_ups(self) -> tuple[FollowUp, ...]: ...


class Scratch(Protocol):
    """A fork or a scratch instance of an agent that cannot write its real memory."""

    def say(self, text: str, owner: str = "") -> str:
        """Plays one turn of that owner's conversation and returns the reply."""

    def beliefs(self) -> tuple[BeliefFile, ...]:
        """The beliefs of the copy, as they are now."""


@runtime_checkable
class Compacts(Protocol):
    """On a Scratch."""

    def compact(self) -> str:
        """Forces a compaction and returns its summary."""


@runtime_checkable
class Probeable(Protocol):
    """On a Source."""

    def scratch(self, context: Context) -> AbstractContextManager[Scratch]:
        """Raises SourceError, with the reason, where no safe copy can be made."""

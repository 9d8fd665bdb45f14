"""Which chats are the main owner's, in a runtime that several people can reach.

No runtime records that two accounts, or an account and the terminal, are one person, so they are
kept apart.
"""

from collections.abc import Iterable
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import NamedTuple

import msgspec

from triggers.domain.events import DEFAULT_OWNER

LOCAL_OWNER = "local"  # where an account on a chat network came first


class Access(Enum):
    LOCAL = auto()  # the terminal, or the operator's own token
    PERSON = auto()
    ROOM = auto()  # may be several people


class Speaker(NamedTuple):
    id: str  # such as "telegram:123"
    access: Access


class MainOwner(msgspec.Struct, frozen=True, omit_defaults=True):
    """Kept in the cursor, so that a newcomer never inherits what an earlier person said."""

    members: tuple[str, ...] = ()  # the one account; with none, it is whoever has local access
    closed: bool = False  # it is settled that no account is the main owner

    def meet(self, speakers: Iterable[Speaker]) -> "MainOwner":
        known = {speaker for speaker in speakers if speaker.access is not Access.ROOM}
        if self.members or self.closed or not known:
            return self
        first, *others = known
        if others or first.access is Access.LOCAL:
            return MainOwner(closed=True)
        return MainOwner((first.id,))

    def owner(self, speaker: Speaker, owner_ids: tuple[str, ...] | None) -> str:
        if owner_ids is not None:
            main = any(fnmatchcase(speaker.id, pattern) for pattern in owner_ids)
        elif speaker.access is Access.LOCAL:
            return LOCAL_OWNER if self.members else DEFAULT_OWNER
        else:
            main = speaker.id in self.members
        return DEFAULT_OWNER if main else speaker.id

"""Which chats are the main owner's, in a runtime that several people can reach.

No runtime records that two accounts are one person, so they are kept apart.
"""

from collections.abc import Iterable
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import NamedTuple

import msgspec

from triggers.domain.events import DEFAULT_OWNER


class Access(Enum):
    LOCAL = auto()  # the terminal, or the operator's own token
    PERSON = auto()
    ROOM = auto()  # may be several people


class Speaker(NamedTuple):
    id: str  # such as "telegram:123"
    access: Access


class MainOwner(msgspec.Struct, frozen=True, omit_defaults=True):
    """Kept in the cursor, so that a newcomer never inherits what an earlier person said."""

    members: tuple[str, ...] = ()
    closed: bool = False  # somebody has been kept apart, so nobody joins any more

    def meet(self, speakers: Iterable[Speaker]) -> "MainOwner":
        everyone = {*self.members, *(s.id for s in speakers if s.access is Access.PERSON)}
        if self.closed or everyone == set(self.members):
            return self
        if len(everyone) == 1:
            return MainOwner(tuple(everyone))
        return MainOwner(self.members, closed=True)

    def owner(self, speaker: Speaker, owner_ids: tuple[str, ...] | None) -> str:
        if owner_ids is None:
            main = speaker.access is Access.LOCAL or speaker.id in self.members
        else:
            main = any(fnmatchcase(speaker.id, pattern) for pattern in owner_ids)
        return DEFAULT_OWNER if main else speaker.id

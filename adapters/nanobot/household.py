"""Which chats are the main owner's, in a runtime that several people can reach.

No runtime records that two accounts are one person, so the doubtful ones are kept apart.
"""

from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import NamedTuple

import msgspec

from triggers.domain.events import DEFAULT_OWNER
from triggers.domain.readings import Caution


class Access(Enum):
    LOCAL = auto()  # the terminal, or the operator's own token
    RESERVED = auto()  # a person, on a network where the runtime lets nobody else in
    PERSON = auto()
    ROOM = auto()  # may be several people


class Speaker(NamedTuple):
    id: str  # such as "telegram:123"
    access: Access


class Household(msgspec.Struct, frozen=True, omit_defaults=True):
    """Kept in the cursor, so that a newcomer never inherits what an earlier person said."""

    members: tuple[str, ...] = ()
    closed: bool = False  # somebody has been kept apart, so nobody joins any more

    def meet(self, speakers: Iterable[Speaker]) -> "Household":
        people = {s.id: s.access for s in speakers if s.access in (Access.RESERVED, Access.PERSON)}
        everyone = {*self.members, *people}
        if self.closed or everyone == set(self.members):
            return self
        per_network = Counter(person.partition(":")[0] for person in everyone)
        one_each = max(per_network.values()) == 1 and Access.PERSON not in people.values()
        if len(everyone) == 1 or one_each:
            return Household(tuple(sorted(everyone)))
        return Household(self.members, closed=True)

    def owner(self, speaker: Speaker, owner_ids: tuple[str, ...] | None) -> str:
        if owner_ids is None:
            main = speaker.access is Access.LOCAL or speaker.id in self.members
        else:
            main = any(fnmatchcase(speaker.id, pattern) for pattern in owner_ids)
        return DEFAULT_OWNER if main else speaker.id

    def cautions(self, owner_ids: tuple[str, ...] | None) -> tuple[Caution, ...]:
        if owner_ids is not None or len(self.members) < 2:
            return ()
        text = (
            f"{' and '.join(self.members)} are taken to be one person; "
            "set `owner_ids` to confirm that, or to keep them apart"
        )
        return (Caution("owners_assumed", text),)

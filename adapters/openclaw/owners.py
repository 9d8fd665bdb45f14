"""Assigns each OpenClaw session to an owner, so that no one is quoted to another."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from adapters.local.install import section
from adapters.openclaw.config import Json, items
from triggers.domain.events import DEFAULT_OWNER

_NO_OWNERS = re.compile(
    r"(?:cron|subagent|acp|hook|node)[:-]|[^:]+:(?:[^:]+:)?(?:group|channel):|$"
)
_PEER = re.compile(r"(?:([^:]+):(?:[^:]+:)??)?(?:direct|dm):(.+?)(?::(?:thread|topic):.*)?$")
_API_USER = re.compile(r"(openai|openresponses)-user:(.+)")
_NEVER_MERGED = ("profile:", "openai:", "openresponses:")  # these exist to tell people apart


@dataclass(frozen=True)
class OpenClawSession:
    id: str
    key: str  # the address that a turn is sent to; empty if it is no longer known
    profile: str = ""  # who started it, on a gateway where people sign in
    channel: str = ""  # for keys that leave it out

    @property
    def private(self) -> bool:
        """False for groups and background jobs: a nudge has no place there."""
        return not _NO_OWNERS.match(self._name)

    @property
    def person(self) -> str:
        """As channel:id. Empty for the main conversation and the operator's other ones."""
        if found := _PEER.match(self._name) or _API_USER.match(self._name):
            return f"{found[1] or self.channel or 'direct'}:{found[2]}"
        return f"profile:{self.profile}" if self.profile else ""

    @property
    def _name(self) -> str:
        return self.key.split(":", 2)[-1] if self.key.startswith("agent:") else self.key


class SessionOwners:
    """Takes a lone person for the main owner. Two accounts are two people, unless they are linked.

    `merged` is kept in the cursor: the owner's turns stay in one subject when others join.
    """

    def __init__(
        self,
        config: Json,
        sessions: Iterable[OpenClawSession],
        merged: list[str],
        owner_ids: tuple[str, ...] | None,
    ) -> None:
        self._merged = merged
        self._owner_ids = owner_ids
        self._names = {}
        for name, ids in section(config, "session", "identityLinks").items():
            for linked in (name, *items(ids)):
                self._names[str(linked).lower()] = f"person:{name.lower()}"
        listed = items(section(config, "commands").get("ownerAllowFrom"))
        self._listed = {str(person).lower() for person in listed}
        self._one_owner = len(set(self._names.values())) < 2 and self._is_one(self._listed)
        self._nobody_else = self._is_one(filter(None, (one.person for one in sessions)))

    def is_guest(self, session: OpenClawSession, sender_is_owner: object) -> bool:
        """Where OpenClaw knows of no owner at all, whoever has the main conversation is one."""
        return sender_is_owner is False and bool(session.person or self._listed)

    def owner(self, session: OpenClawSession, guest: bool) -> str:
        if not session.person:
            return DEFAULT_OWNER
        person = self._named(session.person)
        if self._owner_ids is not None:
            ids = (session.person, person)
            ours = any(fnmatchcase(one, ours.lower()) for one in ids for ours in self._owner_ids)
            return DEFAULT_OWNER if ours else person
        stranger = guest or person.startswith(_NEVER_MERGED)
        likely = session.person in self._listed or (self._nobody_else and not stranger)
        if self._one_owner and likely and not self._merged:
            self._merged.append(person)
        return DEFAULT_OWNER if person in self._merged else person

    def _is_one(self, people: Iterable[str]) -> bool:
        return len(set(map(self._named, people))) < 2

    def _named(self, person: str) -> str:
        return self._names.get(person) or self._names.get(person.partition(":")[2]) or person

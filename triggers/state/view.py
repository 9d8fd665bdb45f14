"""One subject at one moment: what every decision is asked about."""

from collections.abc import Sequence
from dataclasses import dataclass

from triggers.beliefs.changes import heeded, identity
from triggers.beliefs.tracking import BeliefState
from triggers.domain.beliefs import SHARED, Entry
from triggers.quality.state import AGAIN, Drop
from triggers.settings.policy import Policy
from triggers.settings.rules import Rules
from triggers.state.messages import CONSTRAINTS, QUALITY_DROP, Nudge
from triggers.state.subject import Agent, Subject

_ABOUT_A_CONVERSATION = (CONSTRAINTS, QUALITY_DROP)


@dataclass(frozen=True, slots=True)
class SubjectView:
    agent: Agent
    subject: Subject
    policy: Policy
    now: float

    @property
    def rules(self) -> Rules:
        return self.policy.rules

    @property
    def beliefs(self) -> BeliefState | None:
        """None until the beliefs have been read once."""
        return self.subject.beliefs or self.agent.beliefs

    @property
    def beliefs_owner(self) -> str:
        """Under whom the beliefs' versions and ledger are stored."""
        return self.subject.owner if self.subject.beliefs else SHARED

    @property
    def cooldown(self) -> float:
        return self.subject.backoff.cooldown(self.rules.nudge)

    @property
    def entries(self) -> Sequence[Entry]:
        """The beliefs that count: none that is ignored, and none that is our own echo."""
        if self.beliefs is None:
            return ()
        entries, echoed = heeded(self.beliefs.entries, self.rules.ignore), self.beliefs.echoed
        return [entry for entry in entries if identity(entry) not in echoed] if echoed else entries

    @property
    def blind(self) -> tuple[str, ...]:
        agent = self.agent
        if not agent.blind and agent.unparsed and agent.unparsed.is_blind:
            return (f"{agent.skipped_example} (replies are understood, but not what they answer)",)
        return agent.blind or (() if self.beliefs else ("no beliefs have been received yet",))

    @property
    def is_placeholder(self) -> bool:
        """The default subject of an agent whose turns all name their owner. It is not judged."""
        subject = self.subject
        return not subject.owner and not subject.activity.turns and bool(self.agent.first_owner)

    def has_alarm(self, kind: str) -> bool:
        """As of the step before."""
        return any(each.kind == kind for each in self.agent.alarms.get(self.subject.owner, ()))

    def drops_of(self, nudge: Nudge) -> list[Drop]:
        """The quality drops that it speaks of."""
        keys = {key.removesuffix(AGAIN) for key in nudge.keys}
        return [drop for drop in self.subject.quality.drops if drop.key in keys]

    def conversation(self, reasons: Sequence[str] = ()) -> str:
        """The owner's latest. If others are in it, a private one, unless it is about that one."""
        latest, groups = self.subject.activity.session, self.agent.groups
        if latest not in groups or any(kind in _ABOUT_A_CONVERSATION for kind in reasons):
            return latest
        return next((name for name in self.subject.conversations if name not in groups), latest)

    def audience(self, reasons: Sequence[str] = ()) -> tuple[str, bool, bool]:
        """Where a nudge goes, whether this owner is surely alone there, and `shares_beliefs`."""
        agent, owner, where = self.agent, self.subject.owner, self.conversation(reasons)
        is_theirs = bool(owner and where) and agent.sessions.get(where) == owner
        alone = where not in agent.groups and (is_theirs or not agent.many_owners)
        return where, alone, self.shares_beliefs

    def may_repeat(self, session: str, reasons: Sequence[str] = ()) -> bool:
        """Whether all who read a nudge for `reasons` could have heard what was said in `session`.

        An empty `session` is an unknown one.
        """
        where, alone, _ = self.audience(reasons)
        if self.agent.many_owners and not session:
            # In a log that names no session at all, the nudge goes where the turn came from.
            return bool(self.subject.owner) and not where and not any(self.agent.sessions)
        return alone or session == where

    def may_quote_entries(self, reasons: Sequence[str] = ()) -> bool:
        _, alone, shared = self.audience(reasons)
        return not shared and (alone or self.may_repeat("", reasons))

    @property
    def shares_beliefs(self) -> bool:
        """Whether an entry might be about someone else."""
        return self.agent.many_owners and self.subject.beliefs is None

    @property
    def checks_entries(self) -> bool:
        """Whether findings about the entries alone are kept here. One owner does it for all."""
        return bool(self.subject.beliefs) or self.subject.owner == (self.agent.first_owner or "")

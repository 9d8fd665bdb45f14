"""One subject at one moment: what every decision is asked about."""

from collections.abc import Sequence
from dataclasses import dataclass

from triggers.beliefs.changes import heeded, identity
from triggers.beliefs.tracking import BeliefState
from triggers.domain.beliefs import SHARED, Entry
from triggers.settings.policy import Policy
from triggers.settings.rules import Rules
from triggers.state.subject import Agent, Subject

_ABOUT_A_CONVERSATION = ("constraints", "quality_drop")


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

    def conversation(self, reasons: Sequence[str] = ()) -> str:
        """The owner's latest. If others are in it, a private one, unless it is about that one."""
        latest, groups = self.subject.activity.session, self.agent.groups
        if latest not in groups or any(kind in _ABOUT_A_CONVERSATION for kind in reasons):
            return latest
        return next((name for name in self.subject.conversations if name not in groups), latest)

    def may_quote(self, reasons: Sequence[str]) -> tuple[bool, bool]:
        """Whether turns, and whether entries, would reach nobody who should not read them."""
        where = self.conversation(reasons)
        if where in self.agent.groups:
            return self.subject.conversations == [where], False
        return True, not self.shares_beliefs

    @property
    def shares_beliefs(self) -> bool:
        """Whether an entry might be about someone else."""
        return self.agent.many_owners and self.subject.beliefs is None

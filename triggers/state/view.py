"""One subject at one moment: what every decision is asked about."""

from collections.abc import Sequence
from dataclasses import dataclass

from triggers.beliefs.changes import heeded, identity
from triggers.beliefs.tracking import BeliefState
from triggers.domain.beliefs import Entry
from triggers.settings.rules import Policy, Rules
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
    def track(self) -> BeliefState | None:
        """None until the beliefs have been read once."""
        return self.subject.track or self.agent.track

    @property
    def entries(self) -> Sequence[Entry]:
        """The beliefs that count: none that is ignored, and none that is our own echo."""
        if self.track is None:
            return ()
        entries, echoed = heeded(self.track.entries, self.rules.ignore), self.track.echoed
        return [entry for entry in entries if identity(entry) not in echoed] if echoed else entries

    @property
    def blind(self) -> tuple[str, ...]:
        agent = self.agent
        if not agent.blind and agent.unprompted and agent.unprompted.is_deaf:
            return (f"{agent.skipped_example} (replies are understood, but not what they answer)",)
        return agent.blind or (() if self.track else ("no beliefs have been received yet",))

    def conversation(self, reasons: Sequence[str] = ()) -> str:
        """The owner's latest. If others are in it, a private one, unless it is about that one."""
        latest, rooms = self.subject.activity.session, self.agent.rooms
        if latest not in rooms or any(kind in _ABOUT_A_CONVERSATION for kind in reasons):
            return latest
        return next((name for name in self.subject.conversations if name not in rooms), latest)

    def may_quote(self, reasons: Sequence[str]) -> tuple[bool, bool]:
        """Whether turns, and whether entries, would reach nobody who should not read them."""
        where = self.conversation(reasons)
        if where in self.agent.rooms:
            return self.subject.conversations == [where], False
        return True, not self.shares_beliefs

    @property
    def shares_beliefs(self) -> bool:
        """Whether an entry might be about someone else."""
        return self.agent.many_owners and self.subject.track is None

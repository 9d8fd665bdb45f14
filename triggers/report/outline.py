"""The part of a view that its status is made from, so that a status needs no more to be loaded."""

from collections.abc import Collection
from itertools import islice

import msgspec
from msgspec.structs import asdict, replace

from triggers import evidence
from triggers.audit import AuditState
from triggers.beliefs.tracking import BeliefState, Cut
from triggers.decide.wording import ANCHORING
from triggers.settings.policy import Policy
from triggers.state.subject import Agent, Subject
from triggers.state.view import SubjectView

_CUT_KEPT = 100  # a nudge quotes the first few that it may


class _Beliefs(BeliefState):
    """With no entries, but what a status says of them."""

    cut_entries: Cut | None = None
    entry_count: int = 0

    def cut(self) -> Cut | None:
        return self.cut_entries

    @property
    def has_entries(self) -> bool:
        return bool(self.entry_count)


class Outline(msgspec.Struct, frozen=True):
    agent: Agent
    subject: Subject
    beliefs: _Beliefs | None
    own_beliefs: bool

    def view(self, policy: Policy, now: float, known: Collection[int] = ()) -> SubjectView:
        """Only to be described. `known` is from `evidence.known`, since it has no entries."""
        subject = replace(self.subject, evidence=evidence.discounted(self.subject.evidence, known))
        if self.own_beliefs:
            return SubjectView(self.agent, replace(subject, beliefs=self.beliefs), policy, now)
        return SubjectView(replace(self.agent, beliefs=self.beliefs), subject, policy, now)


def outline(view: SubjectView) -> Outline | None:
    """None where the nudge's preview quotes entries that it picks from all of them."""
    agent, subject, facts = view.agent, view.subject, view.subject.facts
    if subject.verdict is None or not ANCHORING.isdisjoint(subject.verdict.kinds):
        return None
    named = next((session for session in agent.sessions if session), "")
    sessions = (subject.activity.session, *subject.conversations, named)
    candidates = [c for c in subject.evidence.candidates if c.logged or not facts.is_measured]
    is_listed = facts.problem and not facts.turns_examined
    return Outline(
        replace(
            agent,
            beliefs=None,
            sessions={name: agent.sessions[name] for name in sessions if name in agent.sessions},
            groups={name: [] for name in sessions if name in agent.groups},
            alarms={subject.owner: agent.alarms.get(subject.owner, [])},
            truth=None,
            purged=(),
            addressees={},
            sent=[],
        ),
        replace(
            subject,
            beliefs=None,
            evidence=replace(subject.evidence, candidates=candidates),
            facts=replace(
                facts,
                waiting=facts.waiting if is_listed else facts.waiting[:1],
                history=[],
                duplicates=[],
                entries_since={},
            ),
            quality=replace(subject.quality, conversations={}, days={}, sums={}, totals={}),
            audit=AuditState(untrusted=subject.audit.untrusted),
        ),
        _without_entries(view.beliefs) if view.beliefs else None,
        subject.beliefs is not None,
    )


def _without_entries(beliefs: BeliefState) -> _Beliefs:
    cut = beliefs.cut()
    lost = set(islice(beliefs.lost, 1))
    bare = replace(beliefs, entries=(), ticks=None, echoed=set(), lost=lost)
    return _Beliefs(
        **asdict(bare),
        cut_entries=cut and replace(cut, first=cut.first[:_CUT_KEPT]),
        entry_count=len(beliefs.entries),
    )

"""Writes what was judged and decided into the state, and into the step's effects."""

from collections.abc import Sequence
from copy import copy

from msgspec.structs import replace

from triggers.decide import Decision
from triggers.domain.readings import HoldCause
from triggers.due import earliest
from triggers.effects import Effects, ExamineFacts, Transition
from triggers.facts.history import note_coverage
from triggers.judge import Judgement
from triggers.report.problems import alarms
from triggers.report.summary import explain
from triggers.state.messages import AnyMessage, Delivery, Nudge, Outcome
from triggers.state.subject import Subject
from triggers.state.summary import State
from triggers.state.view import SubjectView


def record(view: SubjectView, judgement: Judgement, decision: Decision, effects: Effects) -> None:
    subject, owner = view.subject, view.subject.owner
    old = _outline(subject)
    hold = next(iter(decision.holds), None)
    if not (hold and subject.hold and hold.cause is subject.hold.cause):
        subject.held_since = view.now if hold else None
    subject.verdict, subject.hold = judgement.verdict, hold
    if (new := _outline(subject)) and new != old:
        was = old[0] if old else None
        effects.transitions.append(Transition(owner, view.now, was, *new, explain(view)))

    note_coverage(subject.facts, view.now, view.policy.retention)

    raised = alarms(view)
    view.agent.alarms.pop(owner, None)
    if raised:
        view.agent.alarms[owner] = raised

    for message in subject.messages:
        about_to_go = message.stage is Delivery.QUEUED or message.id == decision.claimed
        if about_to_go and view.beliefs and view.policy.route:
            message.snapshot = view.beliefs.stored_digest

    due = effects.due[owner] = earliest(
        [*judgement.due, *decision.due], view.now, subject.activity.turns
    )
    subject.due_at = due.time
    about_to_nudge = bool(hold) and all(h.cause is HoldCause.SETTLING for h in decision.holds)
    effects.model_jobs += [
        replace(job, holds_a_nudge=about_to_nudge) if isinstance(job, ExamineFacts) else job
        for job in judgement.model_jobs
    ]
    effects.sends += decision.sends
    effects.message = decision.message or effects.message
    effects.by_hand = decision.by_hand or effects.by_hand


class MessageChanges:
    """Remembers the messages as they were before a step, to store only those that it changed."""

    def __init__(self, views: Sequence[SubjectView]) -> None:
        self._views = views
        self._messages = self._present()  # one that the step replaces is kept here
        self._before = {key: _copy(message) for key, message in self._messages.items()}

    def record(self, effects: Effects) -> None:
        counts = self._views[0].agent.outcome_counts
        for key, message in (self._messages | self._present()).items():
            old = self._before.get(key)
            if message != old:
                effects.messages.append(message)
            if (
                isinstance(message, Nudge)
                and isinstance(old, Nudge)
                and message.outcome not in (old.outcome, Outcome.PENDING)
            ):
                counts[message.outcome] = counts.get(message.outcome, 0) + 1
                effects.outcomes.append(message)

    def _present(self) -> dict[str, AnyMessage]:
        return {m.id: m for view in self._views for m in view.subject.messages}


def _copy(message: AnyMessage) -> AnyMessage:
    twin = copy(message)
    if isinstance(twin, Nudge):
        twin.follow_ups = [copy(sent) for sent in twin.follow_ups]
    return twin


def _outline(subject: Subject) -> tuple[State, tuple[str, ...], str] | None:
    verdict, hold = subject.verdict, subject.hold
    return (verdict.state, verdict.kinds, hold.cause.value if hold else "") if verdict else None

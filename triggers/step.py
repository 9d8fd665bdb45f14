"""The one step that `check`, the daemon, replay, the demo and the drill all drive.

It advances an agent's state in place and returns the effects. It does no I/O: the driver stores
the state and the effects in one transaction, or throws both away.
"""

from triggers.beliefs.tracking import digest_of
from triggers.commands import carry_out
from triggers.decide import Request, decide
from triggers.domain.beliefs import SHARED
from triggers.domain.events import DEFAULT_OWNER
from triggers.effects import Effects
from triggers.inputs import Command, Mode, Observation
from triggers.judge import judge
from triggers.observe import observe
from triggers.observe.owners import EventsByOwner
from triggers.record import MessageChanges, record
from triggers.settings.policy import Policy
from triggers.state.subject import Agent, Subject, worst
from triggers.state.view import SubjectView


def step(
    agent: Agent,
    subjects: dict[str, Subject],
    seen: Observation,
    batch: EventsByOwner,
    command: Command | None,
    mode: Mode,
    policy: Policy,
    now: float,
) -> Effects:
    """`batch` is the reading's events, which the driver has sorted to learn whom to load."""
    for owner in batch.events or ([] if subjects else [DEFAULT_OWNER]):
        subjects.setdefault(owner, Subject(owner))
    views = [SubjectView(agent, subject, policy, now) for subject in subjects.values()]
    effects, changes = Effects(), MessageChanges(views)

    observe(views, seen, batch, mode, effects)

    requests = {}
    if command and (target := _target(command, subjects)):
        view = SubjectView(agent, target, policy, now)
        requests[target.owner] = carry_out(command, view, views, effects)

    # Where the daily cap leaves room for only some, those with most to catch up on go first.
    for view in sorted(views, key=lambda view: -view.subject.activity.turns_since_change):
        if agent.catching_up:  # half a log would give half a verdict
            view.subject.due_at = now
            continue
        judgement = judge(view)
        request = requests.get(view.subject.owner, Request())
        decision = decide(view, judgement.verdict, request, mode)
        record(view, judgement, decision, effects)

    changes.record(effects)
    return effects


def concerned(
    agent: Agent, seen: Observation, batch: EventsByOwner, command: Command | None
) -> set[str] | None:
    """The owners whose subjects the step needs, beside those that are due. None is all of them."""
    if seen.truth or (command and command.concerns_all):
        return None
    if reading := seen.reading:
        if not seen.partial and (reading.blind, reading.holds) != (agent.blind, agent.holds):
            return None
        shared, digest = seen.files.get(SHARED), agent.beliefs and agent.beliefs.digest
        if shared is not None and digest_of(shared) != digest:
            return None
    named = [command.owner] if command and command.owner is not None else []
    return {*batch.events, *named, *(seen.backlog.owners if seen.backlog else ())}


def _target(command: Command, subjects: dict[str, Subject]) -> Subject | None:
    return worst(subjects) if command.owner is None else subjects.get(command.owner)

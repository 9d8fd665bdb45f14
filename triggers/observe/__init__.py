"""The first stage: takes an observation into the state. No other stage looks at events."""

from collections.abc import Sequence

from triggers.beliefs.tracking import BeliefState
from triggers.domain.events import OWNER_TURNS, Event
from triggers.effects import Effects
from triggers.facts.state import Facts
from triggers.inputs import Mode, Observation
from triggers.observe import (
    arrival,
    beliefs,
    facts,
    ledger,
    outcomes,
    owners,
    scores,
    sources,
    truth,
    turns,
)
from triggers.observe.beliefs import BeliefUpdate
from triggers.observe.clock_jumps import correct_for_clock_jump
from triggers.observe.owners import EventsByOwner
from triggers.state.view import SubjectView
from triggers.text import sampling
from triggers.text.phrases import blank_purged


def observe(
    views: Sequence[SubjectView],
    seen: Observation,
    batch: EventsByOwner,
    mode: Mode,
    effects: Effects,
) -> None:
    """`views` are subjects of one agent, and there is at least one."""
    agent, policy, now = views[0].agent, views[0].policy, views[0].now
    for events in batch.events.values():
        blank_purged(events, agent.purged)
    arrival.bring_to_the_present(
        seen.reading.events if seen.reading else (), seen.unchanged_at, now
    )
    context = beliefs.context_of(views, seen, mode)
    owners.remember(agent, batch)
    sources.observe(agent, seen, policy, now)
    shared = beliefs.observe_shared(agent, seen, context, effects)
    share = sampling.share(len(batch.events), agent.catching_up)
    to_examine, sampled = facts.turns_to_examine(views[0], seen)
    first_lines = []
    for view in views:
        owner = view.subject.owner
        update = beliefs.observe_own(view.subject, seen, context, effects) or shared
        correct_for_clock_jump(view)
        events = batch.events.get(owner, ())
        # A first push of several turns brings a history, as a log does at first sight.
        is_history = seen.partial and not view.subject.activity.turns and _has_several_turns(events)
        arrived_after = None if is_history else seen.unchanged_at
        _observe_subject(view, update, events, arrived_after, share, effects)
        said = to_examine.get(owner, ())
        facts.observe(view, update.change, said, sampled, events, seen.model_is_behind)
        truth.observe(view, seen.truth, update.change is not None)
        first_lines.append(ledger.begin(view))
    for view, lines in zip(views, first_lines, strict=True):  # the first owner is known by now
        ledger.add_lines(view, lines, effects)
        if view.is_placeholder:
            view.subject.facts = Facts()


def _has_several_turns(events: Sequence[Event]) -> bool:
    return sum(event.kind in OWNER_TURNS for event in events) > 1


def _observe_subject(
    view: SubjectView,
    update: BeliefUpdate,
    events: Sequence[Event],
    arrived_after: float | None,
    share: int,
    effects: Effects,
) -> None:
    """Counts every event, and analyses the text of at most about `share` turns."""
    subject = view.subject
    said = [event for event in events if event.kind in OWNER_TURNS]
    if view.beliefs is None and view.agent.per_owner:  # nothing is saved about this owner yet
        first = min((turn.at for turn in said), default=view.now)
        subject.beliefs = BeliefState(min(first, view.now) - 0.001, "first_turn")
    outcomes.observe(view, update, events)
    if view.beliefs and view.beliefs.changed_at != subject.activity.counted_from:
        turns.restart_counts(view, view.beliefs.changed_at)
    if events:
        turns.observe(view, events, said, share, effects)
        turns.follow_exchange(subject.activity, events, arrived_after, view.now)
        owners.note_speaker(view, said)
    scores.observe(view, events, said, share)
    ledger.observe(view, update.change, events, share, effects)

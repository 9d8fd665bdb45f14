"""Takes the belief files of a reading: one set that all owners share, or one for each."""

import heapq
from collections.abc import Sequence
from itertools import islice

import msgspec

from triggers.beliefs import tracking
from triggers.beliefs.echoes import SentText
from triggers.beliefs.first_sight import Dated
from triggers.beliefs.tracking import BeliefState, Change, ReadContext
from triggers.domain.beliefs import SHARED
from triggers.domain.events import OWNER_TURNS
from triggers.effects import Effects
from triggers.inputs import Edit, Mode, Observation
from triggers.state.subject import Agent, Subject
from triggers.state.view import SubjectView

_TEXTS_COMPARED = 50
_TURNS_COMPARED = 500


class BeliefUpdate(msgspec.Struct, frozen=True):
    """What became of one set of beliefs in this step."""

    change: Change | None = None
    newly_dropped: bool = False
    may_answer_nudge: bool = True


def context_of(views: Sequence[SubjectView], seen: Observation, mode: Mode) -> ReadContext:
    """From the state as it was before this step."""
    agent, policy, now = views[0].agent, views[0].policy, views[0].now
    nudges = [view.subject.nudge for view in views if view.subject.nudge]
    latest = heapq.nlargest(_TEXTS_COMPARED, nudges, key=lambda nudge: nudge.created_at)
    return ReadContext(
        now,
        policy.rules.ignore,
        settled=mode is Mode.FINAL_LOOK or seen.partial,
        unchanged_at=seen.unchanged_at or agent.last_event_at,
        sent=[*agent.sent, *(SentText(nudge.text, "") for nudge in latest)],
        said=_said(views, seen) if seen.files else (),
        consolidating=seen.edit is not Edit.UNKNOWN or now < agent.consolidate_until,
        keep_clock=seen.edit is Edit.BY_OPERATOR,
        other_sources=agent.sources not in ("", policy.sources),
    )


def _said(views: Sequence[SubjectView], seen: Observation) -> list[str]:
    events = seen.reading.events[-_TEXTS_COMPARED:] if seen.reading else ()
    kept = (turn.text for view in views for turn in view.subject.evidence.candidates)
    return [
        *islice(kept, _TURNS_COMPARED),
        *(e.text[:2000] for e in events if e.kind in OWNER_TURNS),
    ]


def observe_shared(
    agent: Agent, seen: Observation, context: ReadContext, effects: Effects
) -> BeliefUpdate:
    if SHARED not in seen.files:
        return BeliefUpdate()
    agent.beliefs, update = _advance(agent.beliefs, SHARED, seen, context, effects)
    return update


def observe_own(
    subject: Subject, seen: Observation, context: ReadContext, effects: Effects
) -> BeliefUpdate | None:
    """None for an owner who has no beliefs of their own."""
    if subject.owner == SHARED or subject.owner not in seen.files:
        is_whole = not seen.partial and seen.reading and seen.reading.beliefs is not None
        if is_whole and SHARED in seen.files:  # the config now names one set for all
            subject.beliefs = None
        if subject.beliefs is None:
            return None
        if not (is_whole and subject.beliefs.files):
            return BeliefUpdate()
    subject.beliefs, update = _advance(subject.beliefs, subject.owner, seen, context, effects)
    return update


def _advance(
    beliefs: BeliefState | None,
    owner: str,
    seen: Observation,
    context: ReadContext,
    effects: Effects,
) -> tuple[BeliefState, BeliefUpdate]:
    files = seen.files.get(owner, ())
    names = {file.name for file in files}
    if beliefs is None or (context.other_sources and not beliefs.files.keys() & names):
        known = None if seen.last_change is None else Dated(seen.last_change, "override")
        beliefs, first = tracking.begin(files, context, seen.file_dates.get(owner, {}), known)
        change: Change | None = first
        update = BeliefUpdate(first)
    else:
        dropped = beliefs.dropped().keys()
        change = tracking.advance(beliefs, files, context)
        newly_dropped = bool(beliefs.dropped().keys() - dropped)
        update = BeliefUpdate(
            change if change and change.diff else None, newly_dropped, seen.edit is Edit.UNKNOWN
        )
    if change:
        effects.versions.append((owner, change))
    return beliefs, update

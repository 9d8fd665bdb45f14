"""Takes one subject's new beliefs and events into its state."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

import msgspec

from triggers import audit, evidence, quality
from triggers.beliefs import tracking
from triggers.beliefs.echoes import SentText
from triggers.beliefs.first_sight import Dated
from triggers.beliefs.tracking import BeliefState, Change, ChangeKind, ReadContext
from triggers.domain.beliefs import SHARED, BeliefFile, Diff
from triggers.domain.events import OWNER_TURNS, Event
from triggers.domain.reasons import Reason
from triggers.domain.settings import HOUR
from triggers.facts import Effects, Facts
from triggers.observe import outcomes, owners, turns
from triggers.observe.turns import take as count_turns
from triggers.settings.rules import Policy
from triggers.state.subject import Agent, Subject
from triggers.state.view import SubjectView

_STANDING_KEPT = 20
_TEXTS_COMPARED = 50


class BeliefUpdate(msgspec.Struct, frozen=True):
    """What became of one set of beliefs in this step."""

    change: Change | None = None
    newly_dropped: bool = False
    by_operator: bool = False


def look_of(
    agent: Agent, subjects: Iterable[Subject], facts: Facts, policy: Policy, now: float
) -> ReadContext:
    """From the state as it was before this step's events."""
    nudges = [subject.nudge for subject in subjects if subject.nudge]
    latest = heapq.nlargest(_TEXTS_COMPARED, nudges, key=lambda nudge: nudge.created_at)
    return ReadContext(
        now,
        policy.rules.ignore,
        settled=facts.settled or facts.pushed,
        unchanged_at=facts.unchanged_at or agent.last_event_at,
        sent=[*agent.sent, *(SentText(nudge.text, "") for nudge in latest)],
        consolidating=facts.by_operator or now < agent.consolidate_until,
        keep_clock=facts.keep_clock,
        other_sources=agent.sources not in ("", policy.sources),
    )


def take_beliefs(
    track: BeliefState | None,
    owner: str,
    files: tuple[BeliefFile, ...],
    facts: Facts,
    look: ReadContext,
) -> tuple[BeliefState, BeliefUpdate]:
    if track is None or (look.other_sources and not track.files.keys() & {f.name for f in files}):
        past = partial(facts.past, owner) if facts.past else None
        known = None if facts.last_change is None else Dated(facts.last_change, "override")
        track, first = tracking.begin(files, look, past, known)
        return track, BeliefUpdate(first)
    dropped = track.dropped().keys()
    change = tracking.take(track, files, look)
    if facts.keep_snapshot:
        change = change or tracking.snapshot(track, files, look.now)
    return track, BeliefUpdate(change, bool(track.dropped().keys() - dropped), facts.by_operator)


def take_news(
    view: SubjectView, news: BeliefUpdate, events: Sequence[Event], share: int, effects: Effects
) -> None:
    """Counts every event, and analyses the text of at most about `share` turns."""
    subject, track, change = view.subject, view.track, news.change
    turns = [event for event in events if event.kind in OWNER_TURNS]
    if track is None and view.agent.per_owner:  # nothing has been saved about this owner yet
        first = min((turn.at for turn in turns), default=view.now)
        track = subject.track = BeliefState(min(first, view.now) - 0.001, "first_turn")
    for nudge in subject.nudges:
        outcomes.take_events(view, nudge, events)
        if change and not news.by_operator:
            outcomes.take_change(view, nudge, change)
        if news.newly_dropped:
            outcomes.take_dropped_file(view, nudge)
    if track and track.changed_at != subject.activity.counted_from:
        _start_anew(view, track.changed_at)
    if events:
        _take_events(view, events, turns, share, effects)
    _audit(view, change, events, share, effects)


def stand(view: SubjectView, reasons: Sequence[Reason]) -> None:
    """Keeps reasons until a meaningful change ends them."""
    subject = view.subject
    keys = {reason.key for reason in reasons}
    kept = [reason for reason in subject.standing if reason.key not in keys]
    subject.standing = [*kept, *reasons][-_STANDING_KEPT:]


def show_audit_the_beliefs(view: SubjectView, effects: Effects) -> None:
    """At first sight, once the whole log is in, so that each entry can be traced to a turn."""
    subject, track = view.subject, view.track
    if track and not subject.audited:
        subject.audited, entries = True, view.entries
        diff = Diff(added=tuple(entries))
        lines = audit.take_beliefs(subject.audit, entries, diff, track.changed_at, True)
        _enter(view, lines, effects)


def _start_anew(view: SubjectView, changed_at: float) -> None:
    subject = view.subject
    turns.count_from(subject.activity, changed_at)
    evidence.forget_until(subject.pool, changed_at)
    subject.standing = [reason for reason in subject.standing if reason.at > changed_at]
    subject.backoff.unheeded, subject.backoff.quoted = 0, []


def _take_events(
    view: SubjectView, events: Sequence[Event], turns: list[Event], share: int, effects: Effects
) -> None:
    subject, rules = view.subject, view.rules
    if since_change := count_turns(subject.activity, events, turns, view.now):
        evidence.offer(subject.pool, since_change, rules.nudge.excluded, share)
    owners.note_conversations(subject, turns)
    for hour, count in Counter([turn.at // HOUR for turn in turns]).items():
        effects.turns[subject.owner, int(hour)] = count
    if turns and view.agent.first_owner != subject.owner:
        view.agent.many_owners = view.agent.first_owner is not None
        if view.agent.first_owner is None:
            view.agent.first_owner = subject.owner
    drops = quality.take_scores(subject.quality, events, rules.quality, view.now)
    stand(view, [_not_in_the_future(d, view.now) for d in drops if _is_unanswered(view, d)])


def _not_in_the_future(reason: Reason, now: float) -> Reason:
    return msgspec.structs.replace(reason, at=min(reason.at, now))


def _is_unanswered(view: SubjectView, drop: Reason) -> bool:
    track = view.track
    if track is None or drop.at > track.changed_at:
        return True
    # An mtime alone does not prove a change, so it cannot clear a conversation that is still live.
    return track.source == "mtime" and view.now - drop.at < view.rules.quality.gap


def _audit(
    view: SubjectView, change: Change | None, events: Sequence[Event], share: int, effects: Effects
) -> None:
    subject, entries, excluded = view.subject, view.entries, view.rules.nudge.excluded
    lines: list[audit.LedgerLine] = []
    if change and change.diff and subject.audited and change.kind is not ChangeKind.ECHO:
        # Tool rows and replies are often stamped a little after the write that they made.
        cut = next((i for i, e in enumerate(events) if _is_later_turn(e, change.at)), len(events))
        lines += audit.take_turns(subject.audit, events[:cut], entries, excluded, share)
        lines += audit.take_beliefs(subject.audit, entries, change.diff, change.at, False)
        events = events[cut:]
    if events:
        lines += audit.take_turns(subject.audit, events, entries, excluded, share)
    _enter(view, lines, effects)


def _enter(view: SubjectView, lines: Sequence[audit.LedgerLine], effects: Effects) -> None:
    """Shared beliefs have one ledger. Other owners add to it only what their own turns show."""
    owner, track = view.subject.owner, view.subject.track
    if not track and view.agent.first_owner not in (None, owner):
        lines = [line for line in lines if line.quote]
    effects.ledger += [(owner if track else SHARED, line) for line in lines]


def _is_later_turn(event: Event, at: float) -> bool:
    return event.at > at and event.kind in OWNER_TURNS

"""Keeps a subject's facts in step with its turns, its beliefs, its settings and the model."""

from collections.abc import Sequence

from triggers.beliefs.tracking import Change, ChangeKind
from triggers.domain.events import CONTEXT_ENDS, Event
from triggers.domain.settings import DAY
from triggers.facts import intake
from triggers.facts.backlog import Backlog
from triggers.facts.entries import digest_of_entries, entry_key, rewritten_in_place, statement_of
from triggers.facts.state import MOST_ASKS, Facts, FactStatus
from triggers.inputs import FactsFound, FactsMatched, Observation
from triggers.observe import outcomes, turns
from triggers.state.view import SubjectView
from triggers.text.masking import is_excluded, quotable
from triggers.text.phrases import blank_purged
from triggers.text.words import digest

_MOST_REMOVED = 50
_MOST_UNAWAITED = 3  # turns
_LOST_ENTRY_KEPT = 30 * DAY
_RIGHTLY_REMOVED = ("expired", "superseded", "untrusted")


def turns_to_examine(view: SubjectView, seen: Observation) -> tuple[dict[str, list[Event]], bool]:
    """By owner, and whether they are a sample. In a catch-up they come with the last reading."""
    reading, agent = seen.reading, view.agent
    agent.reread_now &= reading is None
    if not view.rules.facts.enabled or (reading and reading.more):
        agent.read_for_facts = False
        return {}, False
    agent.read_for_facts |= seen.backlog is not None
    turns, sampled = (seen.backlog or Backlog()).by_owner(reading.events if reading else ())
    for each in turns.values():
        blank_purged(each, agent.purged)
    return turns, sampled


def observe(
    view: SubjectView,
    change: Change | None,
    said: Sequence[Event],
    sampled: bool,
    events: Sequence[Event],
    model_is_behind: bool,
) -> None:
    """`said` are this owner's turns among those to examine."""
    subject, rules = view.subject, view.rules
    if not rules.facts.enabled:
        subject.facts = Facts(kept=[fact for fact in subject.facts.kept if fact.dismissed])
        _drop_old(view)
        return
    facts = subject.facts
    _follow_settings(view)
    if said:
        facts.sampled |= sampled
        intake.queue(facts, said, rules.nudge.excluded)
    for event in [event for event in events if event.kind in CONTEXT_ENDS]:
        if event.at > view.now - rules.facts.after:
            intake.leave_context(facts, event, view.now - rules.facts.after)
    if change and change.diff.removed:
        _take_removed(view, change)
    _drop_old(view)
    if view.beliefs and (facts.kept or view.checks_entries):
        before, facts.entries_digest = facts.entries_digest, digest_of_entries(view.entries)
        facts.needs_match |= before != facts.entries_digest
    take_failure(view)
    if said or change:
        facts.holds_no_nudge = model_is_behind and _may_only_add_facts(facts)
    facts.pending_since = min(facts.pending_since or view.now, view.now) if facts.has_work else None


def take_found(view: SubjectView, answer: FactsFound) -> None:
    facts = view.subject.facts
    intake.take_found(facts, answer.found)
    if facts.turns_discarded:
        facts.turns_discarded = view.agent.read_for_facts = False
        view.agent.reread_now = True
    facts.entries_digest = digest_of_entries(view.entries)
    _take_answer(view)


def take_matches(view: SubjectView, answer: FactsMatched) -> None:
    facts, backoff = view.subject.facts, view.subject.backoff
    if answer.basis == facts.match_basis():
        was_held = {fact.id for fact in facts.kept if fact.status is FactStatus.HELD}
        held = {f.id for f in answer.kept if f.status is FactStatus.HELD and not f.from_entry}
        if held - was_held:
            backoff.unheeded = 0 if backoff.awaits_facts else backoff.unheeded
            backoff.awaits_facts = False
        facts.kept, facts.duplicates = answer.kept, answer.duplicates
        if view.checks_entries and view.beliefs:
            known, at = facts.entries_since, int(view.beliefs.changed_at)
            facts.entries_since = {key: known.get(key, at) for key in map(entry_key, view.entries)}
        facts.removed, facts.compare_from, facts.needs_match = [], None, False
        outcomes.take_saved_facts(view)
        facts.kept = [f for f in facts.kept if not f.from_entry or f.status is FactStatus.LOST]
        _undo_change_of_duplicates(view)
    _take_answer(view)


def take_failure(view: SubjectView) -> None:
    """While the model fails for one owner, no other waits for it."""
    facts, problem = view.subject.facts, view.agent.model_problem
    if problem and facts.has_work and facts.problem != problem:
        facts.problem = problem
        intake.discard_without_model(facts)


def dismiss(view: SubjectView, fact_id: str, undo: bool) -> bool:
    """False if there is no such fact. A dismissed one is kept, so that a repeat stays dismissed."""
    found = [fact for fact in view.subject.facts.kept if fact.id == fact_id]
    for fact in found:
        fact.dismissed = not undo
    view.subject.facts.needs_match |= bool(found) and undo
    return bool(found)


def _may_only_add_facts(facts: Facts) -> bool:
    """Whether the model's work is a few turns, none of which seems to take anything back."""
    is_little = facts.is_measured and not facts.needs_match
    is_little &= 0 < len(facts.waiting) <= _MOST_UNAWAITED
    return is_little and not any(intake.may_retract(turn.text) for turn in facts.waiting)


def _take_answer(view: SubjectView) -> None:
    facts = view.subject.facts
    facts.holds_no_nudge &= facts.has_work
    facts.problem = view.agent.model_problem = ""
    facts.pending_since = view.now if facts.has_work else None


def _follow_settings(view: SubjectView) -> None:
    facts, rule = view.subject.facts, view.rules.nudge
    settings = f"{digest(repr(rule.exclude)):x}" if rule.exclude else ""
    if settings == facts.settings_digest:
        return

    def allowed(*texts: str) -> bool:
        return not any(is_excluded(text, rule.excluded) for text in texts)

    facts.settings_digest = settings
    facts.kept = [fact for fact in facts.kept if allowed(fact.text)]
    for fact in facts.kept:
        fact.entry = fact.entry if allowed(fact.entry) else ""
    facts.waiting = [turn for turn in facts.waiting if allowed(turn.text)]
    facts.retractions = [turn for turn in facts.retractions if allowed(turn.text)]
    facts.removed = [text for text in facts.removed if allowed(text)]
    facts.duplicates = [pair for pair in facts.duplicates if allowed(*pair.texts)]


def _drop_old(view: SubjectView) -> None:
    facts, now = view.subject.facts, view.now
    oldest = now - view.policy.retention
    facts.kept = [
        fact
        for fact in facts.kept
        if fact.at >= (max(oldest, now - _LOST_ENTRY_KEPT) if fact.from_entry else oldest)
        and (fact.ends_at is None or now < fact.ends_at)
    ]
    facts.waiting = [turn for turn in facts.waiting if turn.at >= oldest]
    facts.retractions = [turn for turn in facts.retractions if turn.at >= oldest]


def _take_removed(view: SubjectView, change: Change) -> None:
    """An entry that the operator removed, or that we had doubted, takes its facts with it."""
    facts, verdict, excluded = view.subject.facts, view.subject.verdict, view.rules.nudge.excluded
    found = (*verdict.findings, *verdict.reasons) if verdict else ()
    doubted = {text for each in found if each.kind in _RIGHTLY_REMOVED for text in each.entries[:1]}
    by_operator = change.kind is ChangeKind.OPERATOR
    gone = {entry_key(entry): entry for entry in change.diff.removed}
    rightly = {
        k for k, e in gone.items() if by_operator or (doubted and quotable(e.text) in doubted)
    }
    facts.kept = [fact for fact in facts.kept if fact.holder not in rightly]
    rewritten = set(map(entry_key, rewritten_in_place(change.diff)))
    for fact in facts.kept:
        fact.rewritten |= fact.holder in rewritten
    if view.now < view.agent.consolidate_until:  # we asked for room, so we do not ask for them back
        for fact in facts.kept:
            fact.asks = MOST_ASKS if fact.holder in gone else fact.asks
    elif change.kind is ChangeKind.MEANINGFUL and view.checks_entries and not facts.problem:
        explained = rightly | rewritten
        others = [entry for key, entry in gone.items() if key not in explained][-_MOST_REMOVED:]
        texts = [quotable(statement_of(entry), excluded) for entry in others]
        facts.removed = [*facts.removed, *filter(None, texts)][-_MOST_REMOVED:]


def _undo_change_of_duplicates(view: SubjectView) -> None:
    """A version that only says again what was already there is no change."""
    beliefs = view.beliefs
    if beliefs and beliefs.last_added:
        repeats = {pair.keys[0] for pair in view.subject.facts.duplicates}
        added = [entry for entry in view.entries if digest(entry.text) in beliefs.last_added]
        if added and all(entry_key(entry) in repeats for entry in added):
            beliefs.take_back_last_change()
            turns.restart_counts(view, beliefs.changed_at)

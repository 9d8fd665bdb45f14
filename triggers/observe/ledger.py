"""Shows the audit each turn and each change in order, to learn where every entry came from."""

from collections.abc import Sequence

from triggers import audit
from triggers.beliefs.tracking import Change, ChangeKind
from triggers.domain.beliefs import Diff
from triggers.domain.events import OWNER_TURNS, Event
from triggers.effects import Effects
from triggers.state.view import SubjectView


def begin(view: SubjectView) -> list[audit.LedgerLine]:
    """At first sight, once the whole log is in, so that each entry can be traced to a turn."""
    subject, beliefs = view.subject, view.beliefs
    if not beliefs or subject.audited or view.agent.catching_up:
        return []
    subject.audited, entries = True, view.entries
    diff = Diff(added=tuple(entries))
    return audit.take_beliefs(subject.audit, entries, diff, beliefs.changed_at, True)


def observe(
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
    add_lines(view, lines, effects)


def add_lines(view: SubjectView, lines: Sequence[audit.LedgerLine], effects: Effects) -> None:
    """Shared beliefs have one ledger. Other owners add to it only what their own turns show."""
    if not view.subject.beliefs and view.agent.first_owner not in (None, view.subject.owner):
        lines = [line for line in lines if line.quote]
    effects.ledger += [(view.beliefs_owner, line) for line in lines]


def _is_later_turn(event: Event, at: float) -> bool:
    return event.at > at and event.kind in OWNER_TURNS

"""Creates a nudge when one is called for and nothing holds it, and withdraws one that is not."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b

from triggers.decide import drafts, holds, reminders
from triggers.decide.wording import word
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.reasons import Reason
from triggers.state.messages import IDLE, MANUAL, MISSING_FACTS, Delivery, Nudge, Previewed
from triggers.state.view import SubjectView

TEXT_CHANGED = Hold(HoldCause.NEEDS_OPERATOR, "its text has changed since the preview")


def plan(view: SubjectView, reasons: Sequence[Reason]) -> None:
    waiting, reminder = view.subject.nudge, view.subject.reminder
    if waiting and waiting.is_open:
        _review(view, waiting, reasons)
    reminders.review(view)
    if waiting and waiting.is_open:
        return
    if reminder and reminder.stage in (Delivery.SENDING, Delivery.UNSURE):
        return
    if reasons and not holds.on_next_nudge(view, reasons):
        _create(view, [*to_say(view, reasons), *reminders.take_over(view)])


def by_hand(
    view: SubjectView, reasons: Sequence[Reason], previewed: Previewed | None
) -> Nudge | Hold:
    """The operator's own nudge. It skips the budget, but never a hold that prevents harm."""
    waiting = view.subject.nudge
    if hold := next(holds.on(view, holds.BY_HAND), None):
        return hold
    # Worded as of the preview, or the ages in it would make it differ.
    then = replace(view, now=previewed.at) if previewed else view
    if previewed and not (
        abs(view.now - then.now) <= drafts.REWORD_AFTER and previewed == preview(then, reasons)[1]
    ):
        return TEXT_CHANGED
    if waiting and waiting.stage is Delivery.QUEUED:
        waiting.withdraw()
    if waiting and waiting.is_open:
        return next(holds.on_budget(view, reasons))
    nudge = _create(view, with_manual(view, reasons))
    if previewed:
        nudge.previewed = True
        drafts.write_text(then, nudge, with_manual(then, reasons))
    return nudge


def preview(view: SubjectView, reasons: Sequence[Reason]) -> tuple[str, Previewed]:
    """What the operator's own nudge would say."""
    assert view.beliefs is not None
    said = with_manual(view, reasons)
    text = word(view, view.beliefs, "preview", said).text
    seen = repr((text, view.audience([reason.kind for reason in said])))
    return text, Previewed(view.now, blake2b(seen.encode(), digest_size=6).hexdigest())


def with_manual(view: SubjectView, reasons: Sequence[Reason]) -> list[Reason]:
    return [Reason(MANUAL, "Sent by the operator.", view.now), *reasons]


def to_say(view: SubjectView, reasons: Sequence[Reason]) -> list[Reason]:
    """Those that wait for silence come last: the first reason is the one that set the moment."""
    said = holds.worth_saying(view, reasons) or reasons
    return sorted(said, key=lambda reason: (reason.kind == IDLE, reason.kind == MISSING_FACTS))


def _create(view: SubjectView, reasons: Sequence[Reason]) -> Nudge:
    nudge = view.subject.nudge = drafts.create(view, Nudge, reasons)
    view.agent.nudged_at = [*holds.within_a_day(view.agent.nudged_at, view.now), view.now]
    return nudge


def _review(view: SubjectView, nudge: Nudge, reasons: Sequence[Reason]) -> None:
    remaining = [reason for reason in with_manual(view, reasons) if reason.kind in nudge.reasons]
    current = [*with_manual(view, to_say(view, reasons)), *reminders.reasons(view)]
    current = [reason for reason in current if reason.kind in nudge.reasons]
    drafts.review(view, nudge, current or remaining, wanted=bool(remaining))

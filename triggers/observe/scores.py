"""Takes the scores of replies, and keeps each quality drop that they show as a reason."""

from collections.abc import Sequence

from msgspec.structs import replace

from triggers import quality
from triggers.domain.events import Event
from triggers.domain.reasons import Reason
from triggers.state.view import SubjectView


def observe(view: SubjectView, events: Sequence[Event]) -> None:
    drops = quality.take_scores(view.subject.quality, events, view.rules.quality, view.now)
    view.subject.keep_reasons(
        [replace(drop, at=min(drop.at, view.now)) for drop in drops if _is_unanswered(view, drop)]
    )


def _is_unanswered(view: SubjectView, drop: Reason) -> bool:
    beliefs = view.beliefs
    if beliefs is None or drop.at > beliefs.changed_at:
        return True
    # An mtime alone does not prove a change, so it cannot clear a conversation that is still live.
    return beliefs.source == "mtime" and view.now - drop.at < view.rules.quality.gap

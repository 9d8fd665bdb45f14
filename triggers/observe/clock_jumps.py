"""Keeps a clock that was set back from holding things until it has caught up.

Either the clock is wrong now, or it was wrong then. So a time that lies ahead is moved to the
present, and the two that matter for days are put back once the clock reaches them.
"""

from triggers.domain.settings import HOUR
from triggers.state.view import SubjectView

_SKEW = HOUR


def correct_for_clock_jump(view: SubjectView) -> None:
    now, limit = view.now, view.now + _SKEW
    activity, backoff = view.subject.activity, view.subject.backoff
    _correct_last_change(view, limit)
    if backoff.moved_from is not None and backoff.moved_from <= limit:
        backoff.last_at = max(backoff.moved_from, backoff.last_at or 0)
        backoff.moved_from = None
    if (backoff.last_at or 0) > limit:
        backoff.moved_from, backoff.last_at = backoff.moved_from or backoff.last_at, now
    if (activity.last_talk_at or 0) > limit:
        activity.last_turn_at = activity.last_talk_at = now
        activity.recent_turns = []
    for message in view.subject.messages:
        if max(message.tried_at or 0, message.sent_at or 0, message.replied_at or 0) > limit:
            message.tried_at, message.retry_at = now, 0.0
            message.sent_at, message.seen_at = message.sent_at and now, message.seen_at and now
            message.replied_at = message.replied_at and now


def _correct_last_change(view: SubjectView, limit: float) -> None:
    beliefs, activity = view.beliefs, view.subject.activity
    if beliefs is None:
        return
    if beliefs.changed_at > limit:
        beliefs.moved = (*(beliefs.moved or (beliefs.changed_at,)), view.now)[:10]
        beliefs.changed_at = view.now
    elif beliefs.moved and beliefs.moved[0] <= limit:
        beliefs.changed_at = beliefs.moved[0]
    if activity.counted_from in beliefs.moved:  # it is the same change, so no count starts anew
        activity.counted_from = beliefs.changed_at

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
    _follow_the_last_change(view, limit)
    if backoff.moved_from is not None and backoff.moved_from <= limit:
        backoff.last_at = max(backoff.moved_from, backoff.last_at or 0)
        backoff.moved_from = None
    if (backoff.last_at or 0) > limit:
        backoff.moved_from, backoff.last_at = backoff.moved_from or backoff.last_at, now
    if (activity.last_talk_at or 0) > limit:
        activity.last_turn_at = activity.last_talk_at = now
        activity.recent_turns = []
    for nudge in view.subject.nudges:
        if max(nudge.tried_at or 0, nudge.sent_at or 0, nudge.replied_at or 0) > limit:
            nudge.tried_at, nudge.retry_at = now, 0.0
            nudge.sent_at, nudge.seen_at = nudge.sent_at and now, nudge.seen_at and now
            nudge.replied_at = nudge.replied_at and now


def _follow_the_last_change(view: SubjectView, limit: float) -> None:
    track, activity = view.track, view.subject.activity
    if track is None:
        return
    if track.changed_at > limit:
        track.moved = (*(track.moved or (track.changed_at,)), view.now)[:10]
        track.changed_at = view.now
    elif track.moved and track.moved[0] <= limit:
        track.changed_at = track.moved[0]
    if activity.counted_from in track.moved:  # it is the same change, so no count starts anew
        activity.counted_from = track.changed_at

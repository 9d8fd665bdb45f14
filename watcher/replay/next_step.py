"""When a subject next needs a step. Events in between decide nothing, and go as one batch.

A reason arises with time (the subject's `due_at`), with a count of turns, or with a score. A hold
ends with time, a count, a reply or a write. Other events can only make a hold last longer.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from triggers.domain.events import OWNER_TURNS, Event, Kind
from triggers.domain.readings import HoldCause
from triggers.domain.reasons import Reason
from triggers.quality import QualityState, take_scores
from triggers.settings.rules import Rules
from triggers.state.messages import IDLE
from triggers.state.subject import Subject


class Wakes:
    """Knows one owner's future."""

    def __init__(self, events: Sequence[Event], rules: Rules) -> None:
        self._rules = rules
        self._events = [event.at for event in events]
        self._turns = turns = [event.at for event in events if event.kind in OWNER_TURNS]
        settle = rules.nudge.settle
        gaps = zip(turns, [*turns[1:], float("inf")], strict=False)
        self._silences = [at + settle for at, following in gaps if following > at + settle]
        self._fixed = sorted(_always_telling(events, rules))

    @property
    def first(self) -> float | None:
        return self._events[0] if self._events else None

    def after(self, subject: Subject, now: float) -> float | None:
        """Given the subject as the step at `now` left it."""
        taken = subject.activity.turns
        times = [self._due(subject, now), _next(self._fixed, now)]
        times += [
            self._turns[count - 1]
            for count in self._counts(subject)
            if taken < count <= len(self._turns)
        ]
        if self._is_held_until_an_event(subject):
            times.append(_next(self._events, now))
        return min((at for at in times if at is not None and at > now), default=None)

    def _counts(self, subject: Subject) -> Iterator[int]:
        """The totals of owner turns at which a threshold is crossed."""
        activity, idle = subject.activity, self._rules.idle
        at_change = activity.turns - activity.turns_since_change
        yield from (at_change + turns for turns in (1, idle.min_turns, idle.max_turns))
        if subject.backoff.unheeded:
            yield subject.backoff.turns_at_last + max(idle.min_turns, 1)
        if self._rules.constraints:
            yield activity.anchored_at_turn + self._rules.anchor.every

    def _is_held_until_an_event(self, subject: Subject) -> bool:
        verdict, activity = subject.verdict, subject.activity
        if verdict and verdict.hold and verdict.hold.cause is HoldCause.NEEDS_OPERATOR:
            return True
        wants_to_speak = (verdict and verdict.reasons) or self._owes_a_reminder(subject)
        return bool(wants_to_speak) and activity.awaiting_reply and activity.logs_replies

    def _owes_a_reminder(self, subject: Subject) -> bool:
        activity = subject.activity
        return bool(self._rules.constraints) and (
            activity.turns - activity.anchored_at_turn >= self._rules.anchor.every
            or activity.compacted_since_anchor
        )

    def _due(self, subject: Subject, now: float) -> float | None:
        """A wait for silence that the next turn will break runs on to the next real silence."""
        due, last_talk = subject.due_at, subject.activity.last_talk_at
        if (
            last_talk is None
            or due != last_talk + self._rules.nudge.settle
            or not (subject.verdict and subject.verdict.reasons)
            or any(reason.kind != IDLE for reason in _untold(subject))
            or any(nudge.is_open for nudge in subject.nudges)
            or self._rules.audit.nudge
            or self._owes_a_reminder(subject)
        ):
            return due
        turn = _next(self._turns, now)
        if due is None or turn is None or turn > due:
            return due
        return self._silences[bisect_left(self._silences, turn + self._rules.nudge.settle)]


def _untold(subject: Subject) -> Iterator[Reason]:
    reasons = subject.verdict.reasons if subject.verdict else ()
    return (reason for reason in reasons if reason.key not in subject.backoff.told)


def _always_telling(events: Sequence[Event], rules: Rules) -> Iterator[float]:
    if rules.audit.nudge:  # any remark may bring a finding
        yield from (event.at for event in events)
        return
    if rules.quality.rules or any(event.score is not None for event in events):
        yield from (drop.at for drop in take_scores(QualityState(), events, rules.quality, 0.0))
    if rules.constraints:
        yield from (event.at for event in events if event.kind is Kind.COMPACTION)
        turns = pairwise(event.at for event in events if event.kind in OWNER_TURNS)
        yield from (back for left, back in turns if back - left > rules.away_after)


def _next(times: Sequence[float], now: float) -> float | None:
    place = bisect_right(times, now)
    return times[place] if place < len(times) else None

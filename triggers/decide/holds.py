"""May we speak now? Each "no" has a named cause, and its end where that is known."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from triggers.clock import counted, span
from triggers.decide import requests
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.reasons import Reason
from triggers.domain.settings import DAY, MINUTE
from triggers.due import ANY_EVENT, Due
from triggers.judge.diagnosis import Cause, faults
from triggers.judge.facts import model_awaited_until
from triggers.settings.policy import Transport
from triggers.state.messages import (
    CONSTRAINTS,
    IDLE,
    MANUAL,
    MISSING_FACTS,
    STATE_DRIFT,
    AnyMessage,
    Delivery,
    Reminder,
)
from triggers.state.view import SubjectView

HoldCheck = Callable[[SubjectView], Iterator[Hold]]

_PRECEDENCE = {"open_nudge": 1, "cooldown": 2, "nothing_new": 3, "daily_cap": 4}
_PRECEDENCE |= {"quiet_hours": 5, "approval": 6, "busy": 7, "settling": 8}
_REPLY_PATIENCE = 5 * MINUTE  # after that, a turn with no reply is not a run in progress
_REPEATING = (IDLE, STATE_DRIFT)


def on(view: SubjectView, checks: Iterable[HoldCheck]) -> Iterator[Hold]:
    """`checks` is one of the lists at the end of this module."""
    for check in checks:
        yield from check(view)


def on_next_nudge(view: SubjectView, reasons: Sequence[Reason]) -> list[Hold]:
    """Everything that keeps these reasons from reaching the conversation."""
    nudge = view.subject.nudge
    if nudge and nudge.stage is Delivery.QUEUED:
        found = [*on_trying(view, nudge), *filter(None, [nudge.held])]
        return found or list(on_budget(view, reasons))
    kinds = [reason.kind for reason in worth_saying(view, reasons) or reasons]
    found = [*on(view, _checks_for_nudge(kinds)), *on_budget(view, reasons)]
    # The longest wait explains most, and does not flicker with every turn of the conversation.
    return sorted(found, key=lambda hold: _PRECEDENCE.get(hold.cause, 0))


def earliest(view: SubjectView, reasons: Sequence[Reason]) -> float | None:
    """When the next nudge can go if nobody speaks meanwhile. None if a hold has no known end."""
    ends = [hold.until for hold in on_next_nudge(view, reasons)]
    if None in ends:
        return None
    at, nudge = max(filter(None, ends), default=view.now), view.subject.nudge
    if nudge and nudge.stage is Delivery.QUEUED:
        at = max(at, nudge.retry_at)
        if nudge.reason == MANUAL:
            return at
    quiet_hours = view.rules.quiet_hours
    return (quiet_hours and quiet_hours.ends(at, view.rules.zone)) or at


def on_trying(view: SubjectView, message: AnyMessage) -> Iterator[Hold]:
    if isinstance(message, Reminder):
        yield from on(view, REMINDER)
        return
    yield from on(view, _checks_for_nudge(message.reasons))
    if message.reason != MANUAL:  # nudges pile up while a channel is down, so cap them as they go
        others = sorted(at for other, at in view.agent.tried_at.items() if other != message.id)
        yield from daily_cap(others, view.rules.nudge.max_per_day, view.now)


def due(view: SubjectView, hold: Hold) -> Due:
    """When the hold may end."""
    if hold.cause is HoldCause.NOTHING_NEW:
        return Due(turn=view.subject.activity.turns + _turns_wanted(view))
    if hold.cause in (HoldCause.BUSY, HoldCause.NEEDS_OPERATOR):  # a reply or a write ends it
        return Due(hold.until, on=ANY_EVENT)
    return Due(silent_at=hold.until) if hold in _until_silence(view) else Due(hold.until)


def on_budget(view: SubjectView, reasons: Sequence[Reason]) -> Iterator[Hold]:
    """The limits on how often we nudge."""
    backoff, rule = view.subject.backoff, view.rules.nudge
    if view.subject.nudge and view.subject.nudge.is_open:
        yield Hold(HoldCause.OPEN_NUDGE, "the last nudge has no outcome yet")
    if backoff.last_at is not None and view.now < (ends := backoff.last_at + view.cooldown):
        yield Hold(HoldCause.COOLDOWN, f"the pause after a nudge is {span(view.cooldown)}", ends)
    if not worth_saying(view, reasons):
        detail = "the agent has already been told"
        if any(_is_news(view, reason, may_repeat=True) for reason in reasons):
            detail = f"a repeat needs {counted(_turns_wanted(view), 'more owner turn')}"
        yield Hold(HoldCause.NOTHING_NEW, detail)
    yield from daily_cap(view.agent.nudged_at, rule.max_per_day, view.now)


def daily_cap(times: Sequence[float], most: int, now: float) -> Iterator[Hold]:
    today = within_a_day(times, now)
    if len(today) >= most:
        ends = today[-most] + DAY if most else None
        yield Hold(HoldCause.DAILY_CAP, f"the agent has had its {most} for the day", ends)


def within_a_day(times: Sequence[float], now: float) -> list[float]:
    return [at for at in times if abs(now - at) < DAY]


def worth_saying(view: SubjectView, reasons: Sequence[Reason]) -> list[Reason]:
    """The reasons that are news to the agent, or that enough new talk lets us repeat."""
    return [reason for reason in reasons if _is_news(view, reason, _turns_wanted(view) <= 0)]


def _is_news(view: SubjectView, reason: Reason, may_repeat: bool) -> bool:
    if reason.kind == MISSING_FACTS:
        return requests.has_request(view, may_repeat)
    is_new = bool(reason.key) and reason.key not in view.subject.backoff.nudged_keys
    return is_new or (reason.kind in _REPEATING and may_repeat)


def _turns_wanted(view: SubjectView) -> int:
    backoff = view.subject.backoff
    if not backoff.unheeded:
        return 0
    new_turns = view.subject.activity.turns - backoff.turns_at_last
    return max(view.rules.idle.min_turns, 1) - new_turns


def _on_any_turn(view: SubjectView) -> Iterator[Hold]:
    if view.policy.route is None:
        yield Hold(HoldCause.OBSERVE_ONLY, "the agent has no channel")
    if view.blind:
        yield Hold(HoldCause.BLIND, view.blind[0])
    for hold in view.agent.holds:
        asking = view.policy.uses(Transport.PULL) and hold.cause is HoldCause.BUSY
        if (
            hold.session in (None, view.subject.activity.session, view.conversation())
            and not asking
        ):
            yield hold


def _by_the_operator(view: SubjectView) -> Iterator[Hold]:
    rules, snoozed_until = view.rules, view.agent.snoozed_until
    if snoozed_until is not None and view.now < snoozed_until:
        yield Hold(HoldCause.SNOOZED, "the operator snoozed it", snoozed_until)
    if rules.quiet_hours and (ends := rules.quiet_hours.ends(view.now, rules.zone)):
        yield Hold(HoldCause.QUIET_HOURS, f"quiet hours are {rules.quiet_hours}", ends)


def _on_writing(view: SubjectView) -> Iterator[Hold]:
    beliefs = view.beliefs
    if beliefs is None:
        return
    if ends := beliefs.damage_ends(view.now):
        yield Hold(HoldCause.DAMAGED, "the beliefs have lost over half their text", ends)
    fault = next(faults(view, beliefs), None)
    if fault and fault.kind == Cause.NOT_LOADED:
        yield Hold(HoldCause.NEEDS_OPERATOR, fault.text)
    elif fault and fault.kind == Cause.WRITES_FAIL:
        # Only another write shows that it was mended, so one nudge may try after a day.
        ends = (view.subject.activity.write_failed_at or 0) + DAY
        if view.now < ends:
            yield Hold(HoldCause.NEEDS_OPERATOR, fault.text, ends)
    if beliefs.unsettled:
        yield Hold(HoldCause.SETTLING, "the beliefs are being edited", beliefs.unsettled.ready_at)


def _until_examined(view: SubjectView) -> Iterator[Hold]:
    """An agent that pulls does so as a new turn comes, so it waits only for known facts."""
    facts = view.subject.facts
    waits = not view.policy.uses(Transport.PULL) or (facts.is_measured and facts.needs_match)
    if waits and not facts.holds_no_nudge and (ends := model_awaited_until(view)):
        yield Hold(HoldCause.SETTLING, "the latest turns are being examined for facts", ends)


def _until_silence(view: SubjectView) -> Iterator[Hold]:
    last_talk_at, settle = _last_talk_at(view), view.rules.nudge.settle
    if last_talk_at is not None and view.now < (ends := last_talk_at + settle):
        yield Hold(HoldCause.SETTLING, f"waiting for {span(settle)} of silence", ends)


def _until_reply(view: SubjectView) -> Iterator[Hold]:
    activity, last_talk_at = view.subject.activity, _last_talk_at(view)
    answering = activity.awaiting_reply and activity.logs_replies
    if answering and last_talk_at is not None and view.now < last_talk_at + _REPLY_PATIENCE:
        yield Hold(
            HoldCause.BUSY, "the agent is answering its owner", last_talk_at + _REPLY_PATIENCE
        )


def _last_talk_at(view: SubjectView) -> float | None:
    """None for an agent that asks for its messages, since it asks when it is ready."""
    return None if view.policy.uses(Transport.PULL) else view.subject.activity.last_talk_at


def _checks_for_nudge(kinds: Sequence[str]) -> Sequence[HoldCheck]:
    if MANUAL in kinds:
        return BY_HAND
    asked = set(kinds) - {CONSTRAINTS}
    return IDLE_NUDGE if asked and asked <= {IDLE, MISSING_FACTS} else URGENT_NUDGE


# Which holds apply to which message.
IDLE_NUDGE = (_on_any_turn, _by_the_operator, _on_writing, _until_silence, _until_examined)
URGENT_NUDGE = (_on_any_turn, _by_the_operator, _on_writing, _until_reply)
BY_HAND = (_on_any_turn, _until_reply)
REMINDER = (_on_any_turn, _by_the_operator, _until_reply)
FOLLOW_UP = (_on_any_turn, _by_the_operator)

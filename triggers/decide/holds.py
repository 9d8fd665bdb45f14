"""May we speak now? Each "no" has a named cause, and its end where that is known."""

from collections.abc import Iterator, Sequence

from triggers.clock import counted, span
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.reasons import Reason
from triggers.domain.settings import DAY, MINUTE
from triggers.judge.diagnosis import Cause, faults
from triggers.state.messages import CONSTRAINTS, IDLE, MANUAL, STATE_DRIFT, Nudge
from triggers.state.view import SubjectView

_REPLY_PATIENCE = 5 * MINUTE  # after that, a turn with no reply is not a run in progress
_REPEATING = (IDLE, STATE_DRIFT)


def on_sending(view: SubjectView, kinds: Sequence[str]) -> Iterator[Hold]:
    """What stands against putting a turn for these reasons into the conversation now."""
    yield from _on_any_turn(view)
    if MANUAL not in kinds:
        yield from _by_the_operator(view)
        if list(kinds) != [CONSTRAINTS]:
            yield from _on_writing(view)
    if not (view.policy.route and view.policy.route.pull):  # an agent that asks is ready
        yield from _in_conversation(view, needs_silence=set(kinds) - {CONSTRAINTS} == {IDLE})


def on_trying(view: SubjectView, nudge: Nudge) -> Iterator[Hold]:
    """Nudges pile up while a channel is down, so the cap is applied again as they go."""
    yield from on_sending(view, nudge.reasons)
    if nudge.outcome and nudge.reason != MANUAL:
        others = sorted(at for other, at in view.agent.tried_at.items() if other != nudge.id)
        yield from daily_cap(others, view.rules.nudge.max_per_day, view.now)


def on_following_up(view: SubjectView) -> Iterator[Hold]:
    yield from _on_any_turn(view)
    yield from _by_the_operator(view)


def on_budget(view: SubjectView, reasons: Sequence[Reason]) -> Iterator[Hold]:
    """What stands against one more nudge."""
    backoff, rule = view.subject.backoff, view.rules.nudge
    if any(nudge.is_open for nudge in view.subject.nudges if nudge.outcome):
        yield Hold(HoldCause.OPEN_NUDGE, "the last nudge has no outcome yet")
    if backoff.last_at is not None and view.now < (ends := backoff.last_at + cooldown(view)):
        yield Hold(HoldCause.COOLDOWN, f"the pause after a nudge is {span(cooldown(view))}", ends)
    if not worth_saying(view, reasons):
        detail = "the agent has already been told"
        if any(reason.kind in _REPEATING for reason in reasons):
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
    told, may_repeat = view.subject.backoff.told, _turns_wanted(view) <= 0
    return [
        reason
        for reason in reasons
        if (reason.key and reason.key not in told) or (reason.kind in _REPEATING and may_repeat)
    ]


def cooldown(view: SubjectView) -> float:
    rule = view.rules.nudge
    doublings = min(max(view.subject.backoff.unheeded - 1, 0), 40)
    return min(rule.cooldown * 2.0**doublings, max(rule.max_cooldown, rule.cooldown))


def _turns_wanted(view: SubjectView) -> int:
    backoff = view.subject.backoff
    if not backoff.unheeded:
        return 0
    new_turns = view.subject.activity.turns - backoff.turns_at_last
    return max(view.rules.idle.min_turns, 1) - new_turns


def _on_any_turn(view: SubjectView) -> Iterator[Hold]:
    route = view.policy.route
    if route is None:
        yield Hold(HoldCause.OBSERVE_ONLY, "the agent has no channel")
    if view.blind:
        yield Hold(HoldCause.BLIND, view.blind[0])
    for hold in view.agent.holds:
        asking = route is not None and route.pull and hold.cause is HoldCause.BUSY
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
    track = view.track
    if track is None:
        return
    if ends := track.damage_ends(view.now):
        yield Hold(HoldCause.DAMAGED, "the beliefs have lost over half their text", ends)
    fault = next(faults(view, track), None)
    if fault and fault.cause is Cause.NOT_LOADED:
        yield Hold(HoldCause.NEEDS_OPERATOR, fault.evidence)
    elif fault and fault.cause is Cause.WRITES_FAIL:
        # Only another write shows that it was mended, so one nudge may try after a day.
        ends = (view.subject.activity.write_failed_at or 0) + DAY
        if view.now < ends:
            yield Hold(HoldCause.NEEDS_OPERATOR, fault.evidence, ends)
    if track.unsettled:
        yield Hold(HoldCause.SETTLING, "the beliefs are being edited", track.unsettled.ready_at)


def _in_conversation(view: SubjectView, needs_silence: bool) -> Iterator[Hold]:
    activity, settle = view.subject.activity, view.rules.nudge.settle
    if activity.last_talk_at is None:
        return
    if needs_silence:
        if view.now < (ends := activity.last_talk_at + settle):
            yield Hold(HoldCause.SETTLING, f"waiting for {span(settle)} of silence", ends)
    elif activity.awaiting_reply and activity.logs_replies:
        ends = activity.last_talk_at + _REPLY_PATIENCE
        if view.now < ends:
            yield Hold(HoldCause.BUSY, "the agent is answering its owner", ends)

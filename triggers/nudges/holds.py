"""May we speak now? Each "no" has a named cause, and its end where that is known."""

from collections.abc import Iterator, Sequence

from triggers.clock import counted, span
from triggers.diagnosis import Cause, faults
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.reasons import Reason
from triggers.domain.settings import DAY, MINUTE
from triggers.nudges.record import CONSTRAINTS, IDLE, MANUAL, STATE_DRIFT, Nudge
from triggers.scene import Scene

_REPLY_PATIENCE = 5 * MINUTE  # after that, a turn with no reply is not a run in progress
_REPEATING = (IDLE, STATE_DRIFT)


def on_sending(scene: Scene, kinds: Sequence[str]) -> Iterator[Hold]:
    """What stands against putting a turn for these reasons into the conversation now."""
    yield from _on_any_turn(scene)
    if MANUAL not in kinds:
        yield from _by_the_operator(scene)
        if list(kinds) != [CONSTRAINTS]:
            yield from _on_writing(scene)
    if not (scene.policy.route and scene.policy.route.pull):  # an agent that asks is ready
        yield from _in_conversation(scene, needs_silence=set(kinds) - {CONSTRAINTS} == {IDLE})


def on_trying(scene: Scene, nudge: Nudge) -> Iterator[Hold]:
    """Nudges pile up while a channel is down, so the cap is applied again as they go."""
    yield from on_sending(scene, nudge.reasons)
    if nudge.outcome and nudge.reason != MANUAL:
        others = sorted(at for other, at in scene.agent.tried_at.items() if other != nudge.id)
        yield from daily_cap(others, scene.rules.nudge.max_per_day, scene.now)


def on_following_up(scene: Scene) -> Iterator[Hold]:
    yield from _on_any_turn(scene)
    yield from _by_the_operator(scene)


def on_budget(scene: Scene, reasons: Sequence[Reason]) -> Iterator[Hold]:
    """What stands against one more nudge."""
    backoff, rule = scene.subject.backoff, scene.rules.nudge
    if any(nudge.is_open for nudge in scene.subject.nudges if nudge.outcome):
        yield Hold(HoldCause.OPEN_NUDGE, "the last nudge has no outcome yet")
    if backoff.last_at is not None and scene.now < (ends := backoff.last_at + cooldown(scene)):
        yield Hold(HoldCause.COOLDOWN, f"the pause after a nudge is {span(cooldown(scene))}", ends)
    if not worth_saying(scene, reasons):
        detail = "the agent has already been told"
        if any(reason.kind in _REPEATING for reason in reasons):
            detail = f"a repeat needs {counted(_turns_wanted(scene), 'more owner turn')}"
        yield Hold(HoldCause.NOTHING_NEW, detail)
    yield from daily_cap(scene.agent.nudged_at, rule.max_per_day, scene.now)


def daily_cap(times: Sequence[float], most: int, now: float) -> Iterator[Hold]:
    today = within_a_day(times, now)
    if len(today) >= most:
        ends = today[-most] + DAY if most else None
        yield Hold(HoldCause.DAILY_CAP, f"the agent has had its {most} for the day", ends)


def within_a_day(times: Sequence[float], now: float) -> list[float]:
    return [at for at in times if abs(now - at) < DAY]


def worth_saying(scene: Scene, reasons: Sequence[Reason]) -> list[Reason]:
    """The reasons that are news to the agent, or that enough new talk lets us repeat."""
    told, may_repeat = scene.subject.backoff.told, _turns_wanted(scene) <= 0
    return [
        reason
        for reason in reasons
        if (reason.key and reason.key not in told) or (reason.kind in _REPEATING and may_repeat)
    ]


def cooldown(scene: Scene) -> float:
    rule = scene.rules.nudge
    doublings = min(max(scene.subject.backoff.unheeded - 1, 0), 40)
    return min(rule.cooldown * 2.0**doublings, max(rule.max_cooldown, rule.cooldown))


def _turns_wanted(scene: Scene) -> int:
    backoff = scene.subject.backoff
    if not backoff.unheeded:
        return 0
    new_turns = scene.subject.activity.turns - backoff.turns_at_last
    return max(scene.rules.idle.min_turns, 1) - new_turns


def _on_any_turn(scene: Scene) -> Iterator[Hold]:
    route = scene.policy.route
    if route is None:
        yield Hold(HoldCause.OBSERVE_ONLY, "the agent has no channel")
    if scene.blind:
        yield Hold(HoldCause.BLIND, scene.blind[0])
    for hold in scene.agent.holds:
        asking = route is not None and route.pull and hold.cause is HoldCause.BUSY
        if (
            hold.session in (None, scene.subject.activity.session, scene.conversation())
            and not asking
        ):
            yield hold


def _by_the_operator(scene: Scene) -> Iterator[Hold]:
    rules, snoozed_until = scene.rules, scene.agent.snoozed_until
    if snoozed_until is not None and scene.now < snoozed_until:
        yield Hold(HoldCause.SNOOZED, "the operator snoozed it", snoozed_until)
    if rules.quiet_hours and (ends := rules.quiet_hours.ends(scene.now, rules.zone)):
        yield Hold(HoldCause.QUIET_HOURS, f"quiet hours are {rules.quiet_hours}", ends)


def _on_writing(scene: Scene) -> Iterator[Hold]:
    track = scene.track
    if track is None:
        return
    if ends := track.damage_ends(scene.now):
        yield Hold(HoldCause.DAMAGED, "the beliefs have lost over half their text", ends)
    fault = next(faults(scene, track), None)
    if fault and fault.cause is Cause.NOT_LOADED:
        yield Hold(HoldCause.NEEDS_OPERATOR, fault.evidence)
    elif fault and fault.cause is Cause.WRITES_FAIL:
        # Only another write shows that it was mended, so one nudge may try after a day.
        ends = (scene.subject.activity.write_failed_at or 0) + DAY
        if scene.now < ends:
            yield Hold(HoldCause.NEEDS_OPERATOR, fault.evidence, ends)
    if track.unsettled:
        yield Hold(HoldCause.SETTLING, "the beliefs are being edited", track.unsettled.ready_at)


def _in_conversation(scene: Scene, needs_silence: bool) -> Iterator[Hold]:
    activity, settle = scene.subject.activity, scene.rules.nudge.settle
    if activity.last_talk_at is None:
        return
    if needs_silence:
        if scene.now < (ends := activity.last_talk_at + settle):
            yield Hold(HoldCause.SETTLING, f"waiting for {span(settle)} of silence", ends)
    elif activity.awaiting_reply and activity.logs_replies:
        ends = activity.last_talk_at + _REPLY_PATIENCE
        if scene.now < ends:
            yield Hold(HoldCause.BUSY, "the agent is answering its owner", ends)

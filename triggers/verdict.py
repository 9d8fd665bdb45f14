"""A subject's state, the reasons for it, and what the operator must be told."""

from collections.abc import Iterator, Sequence

from triggers import audit
from triggers.clock import span
from triggers.diagnosis import Cause, faults
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.reasons import Reason
from triggers.facts import Transition
from triggers.idle import idle_reason
from triggers.nudges import holds
from triggers.nudges.record import Nudge, Outcome, Stage
from triggers.scene import Scene
from triggers.state import State, Verdict
from triggers.state_drift import drift_reason

_UNHEEDED_TO_TELL = 3
_TURNS_TO_COLLECT = 10
_RULINGS_KEPT = 200
_UNTRUSTED = "untrusted"


def weigh(scene: Scene) -> tuple[list[Reason], list[Reason]]:
    """The reasons that call for a refresh, and the findings that only warn."""
    subject, rules, track = scene.subject, scene.rules, scene.track
    if track is None or scene.blind:
        return [], []
    if not subject.owner and not subject.activity.turns and scene.agent.first_owner:
        return [], []  # every turn names its owner, so there is nobody here to nudge
    idle = idle_reason(track.changed_at, subject.activity.turns_since_change, rules.idle, scene.now)
    reasons = [r for r in (idle, *reversed(subject.standing), drift_reason(scene)) if r]
    findings: list[Reason] = []
    for found in audit.findings(
        subject.audit, scene.entries, rules.audit, rules.nudge.excluded, scene.now, rules.zone
    ):
        confirmed = subject.rulings.get(found.key) if scene.policy.confirming else True
        if confirmed is not False:
            # In shared beliefs the entry may be about someone else, and cannot be quoted.
            doubtful_whose = scene.shares_beliefs and bool(found.entries)
            may_nudge = confirmed and found.kind in rules.audit.nudge and not doubtful_whose
            (reasons if may_nudge else findings).append(found)
    return reasons, findings


def take_ruling(scene: Scene, key: str, confirmed: bool) -> None:
    rulings = [*scene.subject.rulings.items(), (key, confirmed)]
    scene.subject.rulings = dict(rulings[-_RULINGS_KEPT:])


def doubtful(scene: Scene, findings: Sequence[Reason]) -> list[Reason]:
    """An untrusted entry is never among them: it could talk a model into clearing it."""
    if not scene.policy.confirming:
        return []
    return [f for f in findings if f.kind != _UNTRUSTED and f.key not in scene.subject.rulings]


def conclude(
    scene: Scene, reasons: Sequence[Reason], findings: Sequence[Reason], hold: Hold | None
) -> Verdict:
    state, old = _state(scene, reasons), scene.subject.verdict
    since = old.since if old and old.state is state else scene.now
    same_hold = old and old.hold and hold and old.hold.cause is hold.cause
    held_since = old.held_since if old and same_hold else scene.now if hold else None
    return Verdict(state, since, tuple(reasons), tuple(findings), hold, held_since)


def transition(scene: Scene, old: Verdict | None, new: Verdict) -> Transition | None:
    if old and _outline(old) == _outline(new):
        return None
    _, kinds, cause = _outline(new)
    was = old.state if old else None
    return Transition(scene.subject.owner, scene.now, was, new.state, kinds, cause, explain(scene))


def explain(scene: Scene) -> str:
    """One plain sentence on what was decided. It is logged, so it quotes nothing."""
    verdict, track, subject = scene.subject.verdict, scene.track, scene.subject
    if verdict is None or track is None or verdict.state is State.BLIND:
        return f"{scene.policy.agent} cannot be watched: {'; '.join(scene.blind)}"
    start = f"{scene.policy.agent} is {verdict.state}"
    if verdict.state is State.STALE:
        why = verdict.reasons[0].summary.rstrip(".")
        return f"{start}: {why[0].lower()}{why[1:]}; {_next_move(verdict.hold)}."
    age, turns = span(scene.now - track.changed_at), subject.activity.turns_since_change
    if verdict.state is State.QUIET:
        return f"{start}: no change for {age}, but too few owner turns ({turns}) to expect one."
    return f"{start}: its beliefs changed {age} ago."


def alarms(scene: Scene, verdict: Verdict) -> Iterator[tuple[str, str]]:
    """Each condition that the operator should hear of, for as long as it holds."""
    subject, track = scene.subject, scene.track
    if scene.blind:
        yield "blind", "; ".join(scene.blind)
    for nudge in subject.nudges:
        if why := _why_undelivered(scene, nudge, verdict):
            yield "undelivered", f"Nudge {nudge.id} has not reached the conversation: {why}"
    latest = subject.nudge
    unheeded = subject.backoff.unheeded - bool(latest and latest.is_open and latest.sent_at)
    if unheeded >= _UNHEEDED_TO_TELL:
        yield "ignored", f"{unheeded} nudges in a row have brought no change to the beliefs."
    if track and track.damaged_at is not None:
        yield "damaged", "The beliefs lost over half their text. The earlier version is kept."
    for fault in faults(scene, track) if track else ():
        if fault.cause in (Cause.NOT_LOADED, Cause.WRITES_FAIL):
            yield fault.cause.value, f"{fault.evidence} {fault.remedy}"
    for hold in scene.agent.holds:
        if hold.cause is HoldCause.WOULD_HARM:
            yield hold.cause.value, hold.detail
    for finding in verdict.findings:
        if finding.kind == _UNTRUSTED:
            yield _UNTRUSTED, finding.summary


def _why_undelivered(scene: Scene, nudge: Nudge, verdict: Verdict) -> str:
    route, overdue = scene.policy.route, scene.now - scene.rules.nudge.confirm_within
    pulled = route is not None and route.pull and not any(holds.on_trying(scene, nudge))
    waits = nudge.stage is Stage.LEFT or (nudge.stage is Stage.QUEUED and pulled)
    turns = scene.subject.activity.turns - nudge.at_turn
    if waits and nudge.created_at <= overdue and turns >= _TURNS_TO_COLLECT:
        return f"the agent has not collected it in {turns} owner turns"
    if nudge.outcome is None:
        return (
            nudge.detail if nudge.is_open and (nudge.refused_since or scene.now) < overdue else ""
        )
    # It stays an alarm until a later nudge is seen, or none is needed.
    was_so = "undelivered" in scene.agent.alarms.get(scene.subject.owner, ())
    unseen = nudge.outcome is Outcome.PENDING and nudge.seen_at is None
    failing = nudge.outcome is Outcome.UNDELIVERED or (was_so and unseen)
    if failing and verdict.state in (State.STALE, State.BLIND):
        return nudge.detail or "it is not in the transcript"
    return ""


def _next_move(hold: Hold | None) -> str:
    if hold is None:
        return "a nudge is due"
    if hold.cause is HoldCause.OPEN_NUDGE:
        return "a nudge is under way"
    return f"no nudge now ({hold.detail.rstrip('.')})"


def _state(scene: Scene, reasons: Sequence[Reason]) -> State:
    if scene.track is None or scene.blind:
        return State.BLIND
    if reasons:
        return State.STALE
    old = scene.now >= scene.track.changed_at + scene.rules.idle.after
    return State.QUIET if old else State.FRESH


def _outline(verdict: Verdict) -> tuple[State, tuple[str, ...], str]:
    kinds = tuple(dict.fromkeys(reason.kind for reason in verdict.reasons))
    return verdict.state, kinds, verdict.hold.cause.value if verdict.hold else ""

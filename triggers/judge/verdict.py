"""A subject's state, the reasons for it, and what the operator must be told."""

from collections.abc import Iterator, Sequence

from triggers import audit
from triggers.clock import span
from triggers.decide import holds
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.reasons import Reason
from triggers.facts import Transition
from triggers.judge.diagnosis import Cause, faults
from triggers.judge.idle import idle_reason
from triggers.judge.truth import drift_reason
from triggers.state.messages import Delivery, Nudge, Outcome
from triggers.state.subject import State, Verdict
from triggers.state.view import SubjectView

_UNHEEDED_TO_TELL = 3
_TURNS_TO_COLLECT = 10
_RULINGS_KEPT = 200
_UNTRUSTED = "untrusted"


def weigh(view: SubjectView) -> tuple[list[Reason], list[Reason]]:
    """The reasons that call for a refresh, and the findings that only warn."""
    subject, rules, track = view.subject, view.rules, view.track
    if track is None or view.blind:
        return [], []
    if not subject.owner and not subject.activity.turns and view.agent.first_owner:
        return [], []  # every turn names its owner, so there is nobody here to nudge
    idle = idle_reason(track.changed_at, subject.activity.turns_since_change, rules.idle, view.now)
    reasons = [r for r in (idle, *reversed(subject.standing), drift_reason(view)) if r]
    findings: list[Reason] = []
    for found in audit.findings(
        subject.audit, view.entries, rules.audit, rules.nudge.excluded, view.now, rules.zone
    ):
        confirmed = subject.rulings.get(found.key) if view.policy.confirming else True
        if confirmed is not False:
            # In shared beliefs the entry may be about someone else, and cannot be quoted.
            doubtful_whose = view.shares_beliefs and bool(found.entries)
            may_nudge = confirmed and found.kind in rules.audit.nudge and not doubtful_whose
            (reasons if may_nudge else findings).append(found)
    return reasons, findings


def take_ruling(view: SubjectView, key: str, confirmed: bool) -> None:
    rulings = [*view.subject.rulings.items(), (key, confirmed)]
    view.subject.rulings = dict(rulings[-_RULINGS_KEPT:])


def doubtful(view: SubjectView, findings: Sequence[Reason]) -> list[Reason]:
    """An untrusted entry is never among them: it could talk a model into clearing it."""
    if not view.policy.confirming:
        return []
    return [f for f in findings if f.kind != _UNTRUSTED and f.key not in view.subject.rulings]


def conclude(
    view: SubjectView, reasons: Sequence[Reason], findings: Sequence[Reason], hold: Hold | None
) -> Verdict:
    state, old = _state(view, reasons), view.subject.verdict
    since = old.since if old and old.state is state else view.now
    same_hold = old and old.hold and hold and old.hold.cause is hold.cause
    held_since = old.held_since if old and same_hold else view.now if hold else None
    return Verdict(state, since, tuple(reasons), tuple(findings), hold, held_since)


def transition(view: SubjectView, old: Verdict | None, new: Verdict) -> Transition | None:
    if old and _outline(old) == _outline(new):
        return None
    _, kinds, cause = _outline(new)
    was = old.state if old else None
    return Transition(view.subject.owner, view.now, was, new.state, kinds, cause, explain(view))


def explain(view: SubjectView) -> str:
    """One plain sentence on what was decided. It is logged, so it quotes nothing."""
    verdict, track, subject = view.subject.verdict, view.track, view.subject
    if verdict is None or track is None or verdict.state is State.BLIND:
        return f"{view.policy.agent} cannot be watched: {'; '.join(view.blind)}"
    start = f"{view.policy.agent} is {verdict.state}"
    if verdict.state is State.STALE:
        why = verdict.reasons[0].summary.rstrip(".")
        return f"{start}: {why[0].lower()}{why[1:]}; {_next_move(verdict.hold)}."
    age, turns = span(view.now - track.changed_at), subject.activity.turns_since_change
    if verdict.state is State.QUIET:
        return f"{start}: no change for {age}, but too few owner turns ({turns}) to expect one."
    return f"{start}: its beliefs changed {age} ago."


def alarms(view: SubjectView, verdict: Verdict) -> Iterator[tuple[str, str]]:
    """Each condition that the operator should hear of, for as long as it holds."""
    subject, track = view.subject, view.track
    if view.blind:
        yield "blind", "; ".join(view.blind)
    for nudge in subject.nudges:
        if why := _why_undelivered(view, nudge, verdict):
            yield "undelivered", f"Nudge {nudge.id} has not reached the conversation: {why}"
    latest = subject.nudge
    unheeded = subject.backoff.unheeded - bool(latest and latest.is_open and latest.sent_at)
    if unheeded >= _UNHEEDED_TO_TELL:
        yield "ignored", f"{unheeded} nudges in a row have brought no change to the beliefs."
    if track and track.damaged_at is not None:
        yield "damaged", "The beliefs lost over half their text. The earlier version is kept."
    for fault in faults(view, track) if track else ():
        if fault.cause in (Cause.NOT_LOADED, Cause.WRITES_FAIL):
            yield fault.cause.value, f"{fault.evidence} {fault.remedy}"
    for hold in view.agent.holds:
        if hold.cause is HoldCause.WOULD_HARM:
            yield hold.cause.value, hold.detail
    for finding in verdict.findings:
        if finding.kind == _UNTRUSTED:
            yield _UNTRUSTED, finding.summary


def _why_undelivered(view: SubjectView, nudge: Nudge, verdict: Verdict) -> str:
    route, overdue = view.policy.route, view.now - view.rules.nudge.confirm_within
    pulled = route is not None and route.pull and not any(holds.on_trying(view, nudge))
    waits = nudge.stage is Delivery.LEFT or (nudge.stage is Delivery.QUEUED and pulled)
    turns = view.subject.activity.turns - nudge.at_turn
    if waits and nudge.created_at <= overdue and turns >= _TURNS_TO_COLLECT:
        return f"the agent has not collected it in {turns} owner turns"
    if nudge.outcome is None:
        return nudge.detail if nudge.is_open and (nudge.refused_since or view.now) < overdue else ""
    # It stays an alarm until a later nudge is seen, or none is needed.
    was_so = "undelivered" in view.agent.alarms.get(view.subject.owner, ())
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


def _state(view: SubjectView, reasons: Sequence[Reason]) -> State:
    if view.track is None or view.blind:
        return State.BLIND
    if reasons:
        return State.STALE
    old = view.now >= view.track.changed_at + view.rules.idle.after
    return State.QUIET if old else State.FRESH


def _outline(verdict: Verdict) -> tuple[State, tuple[str, ...], str]:
    kinds = tuple(dict.fromkeys(reason.kind for reason in verdict.reasons))
    return verdict.state, kinds, verdict.hold.cause.value if verdict.hold else ""

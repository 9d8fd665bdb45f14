"""Sums an agent up in a few numbers and one sentence, which may be listed cheaply and logged."""

from triggers.clock import span
from triggers.domain.readings import HoldCause
from triggers.state.messages import Outcome
from triggers.state.subject import Agent
from triggers.state.summary import State, Summary
from triggers.state.view import SubjectView


def summarise(view: SubjectView) -> Summary | None:
    """None until the agent has been judged once."""
    agent, subject, beliefs = view.agent, view.subject, view.beliefs
    verdict, latest, drift, nudge = (
        subject.verdict,
        subject.quality.latest,
        subject.drift,
        subject.nudge,
    )
    if verdict is None:
        return None
    return Summary(
        state=verdict.state,
        since=verdict.since,
        owner=subject.owner,
        reasons=verdict.kinds,
        hold=subject.hold.cause.value if subject.hold else "",
        held_since=subject.held_since,
        session=view.conversation(),
        changed_at=beliefs.changed_at if beliefs else None,
        turns_since_change=subject.activity.turns_since_change,
        facts={status.value: count for status, count in subject.facts.counts().items()},
        coverage=subject.facts.coverage,
        drop_ratio=latest.ratio if latest else None,
        drift=drift.share if drift else None,
        drift_total=drift.total if drift else 0.0,
        last_event_at=agent.last_event_at,
        nudge_stage=nudge.stage.value if nudge else "",
        nudged_at=nudge.created_at if nudge else None,
        channel_trouble=channel_trouble(view),
        nudge_counts=dict(agent.nudge_counts),
        outcome_counts=dict(agent.outcome_counts),
        alarms=_alarms_by_kind(agent),
    )


def explain(view: SubjectView) -> str:
    """One plain sentence on what was decided. It is logged, so it quotes nothing."""
    verdict, beliefs, subject = view.subject.verdict, view.beliefs, view.subject
    if verdict is None or beliefs is None or verdict.state is State.BLIND:
        return f"{view.policy.agent} cannot be watched: {'; '.join(view.blind)}"
    start = f"{view.policy.agent} is {verdict.state}"
    if verdict.state is State.STALE:
        why = verdict.reasons[0].summary.rstrip(".")
        return f"{start}: {why[0].lower()}{why[1:]}; {_next_move(view)}."
    age, turns = span(view.now - beliefs.changed_at), subject.activity.turns_since_change
    if (
        verdict.state is State.QUIET
        and subject.facts.is_measured
        and turns >= view.rules.idle.min_turns
    ):
        return f"{start}: no change for {age}, but nothing that the owner said calls for one."
    if verdict.state is State.QUIET:
        return f"{start}: no change for {age}, but too few owner turns ({turns}) to expect one."
    return f"{start}: its beliefs changed {age} ago."


def channel_trouble(view: SubjectView) -> str:
    """Empty unless the latest nudge has failed to get through."""
    nudge, route = view.subject.nudge, view.policy.route
    if nudge is None or route is None:
        return ""
    channel = f"the {route.name} channel" if route.name else "the channel"
    if nudge.on_its_way and nudge.refused_since is not None:
        return f"sending through {channel} fails"
    if nudge.on_its_way and nudge.cut_off and nudge.sent_at is None:
        return f"{channel} gives no answer"
    if nudge.outcome is Outcome.UNDELIVERED:
        return f"the last nudge did not arrive through {channel}"
    return ""


def _next_move(view: SubjectView) -> str:
    hold = view.subject.hold
    if trouble := channel_trouble(view):
        return trouble
    if hold is None:
        return "a nudge is due"
    if hold.cause is HoldCause.OPEN_NUDGE:
        return "a nudge is under way"
    return f"no nudge now ({hold.detail.rstrip('.')})"


def _alarms_by_kind(agent: Agent) -> dict[str, str]:
    """Where several owners have an alarm of one kind, the last one's text."""
    return {
        kind: "; ".join(problem.sentence for problem in raised if problem.kind == kind)
        for raised in agent.alarms.values()
        for kind in dict.fromkeys(problem.kind for problem in raised)
    }

"""An agent in a few numbers, stored with each step so that a fleet can be listed cheaply."""

import msgspec

from triggers.state.subject import State
from triggers.state.view import SubjectView


class Summary(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Of the agent's worst subject, but for the counts and the alarms. It quotes nothing."""

    state: State
    since: float
    owner: str = ""
    reasons: tuple[str, ...] = ()
    hold: str = ""
    held_since: float | None = None
    session: str = ""
    changed_at: float | None = None
    turns_since_change: int = 0
    drop_ratio: float | None = None
    drift: float | None = None
    drift_total: float = 0.0
    last_event_at: float | None = None
    nudge_stage: str = ""  # of the latest nudge, like the next
    nudged_at: float | None = None
    nudge_counts: dict[str, int] = {}
    outcome_counts: dict[str, int] = {}
    alarms: dict[str, str] = {}


def summarise(view: SubjectView) -> Summary | None:
    """None until the agent has been judged once."""
    agent, subject, track = view.agent, view.subject, view.track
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
        reasons=tuple(dict.fromkeys(reason.kind for reason in verdict.reasons)),
        hold=verdict.hold.cause.value if verdict.hold else "",
        held_since=verdict.held_since,
        session=view.conversation(),
        changed_at=track.changed_at if track else None,
        turns_since_change=subject.activity.turns_since_change,
        drop_ratio=latest.ratio if latest else None,
        drift=drift.share if drift else None,
        drift_total=drift.total if drift else 0.0,
        last_event_at=agent.last_event_at,
        nudge_stage=nudge.stage.value if nudge else "",
        nudged_at=nudge.created_at if nudge else None,
        nudge_counts=dict(agent.nudge_counts),
        outcome_counts=dict(agent.outcome_counts),
        alarms={kind: text for alarms in agent.alarms.values() for kind, text in alarms.items()},
    )

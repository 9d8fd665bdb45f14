"""What a replay found, and its JSON."""

import json
from collections.abc import Iterator, Sequence

import msgspec

from triggers.clock import iso
from triggers.domain.events import OWNER_TURNS
from triggers.domain.settings import DAY
from triggers.settings.rules import IdleRule
from watcher.config import AgentConfig
from watcher.replay.recording import Recording
from watcher.replay.rhythm import Spread
from watcher.replay.simulation import Fired, Replayed
from watcher.replay.tuning import Suggestion, months_of

ASSUMPTION = (
    "Nothing was sent. Each nudge is treated as delivered and unheeded: a replay cannot know how "
    "the agent would have answered. Changes that really followed still count."
)


class AgentReplay(msgspec.Struct):
    """One agent under one config."""

    agent: AgentConfig
    sources: list[str]
    start: float | None
    turns: int
    changes: int
    nudges: list[Fired]
    per_month: float
    notes: list[str]
    problems: list[str]
    suggestion: Suggestion | None = None


def report(
    agent: AgentConfig, recording: Recording, replayed: Replayed, since: float | None
) -> AgentReplay:
    cut = float("-inf") if since is None else since
    nudges = [nudge for nudge in replayed.nudges if nudge.at >= cut]
    return AgentReplay(
        agent,
        recording.sources,
        recording.start,
        sum(event.kind in OWNER_TURNS and event.at >= cut for event in recording.events),
        sum(at >= cut for times in replayed.changes.values() for at in times[1:]),
        nudges,
        len(nudges) / months_of(recording, since),
        [*recording.notes, *_on_settings(agent)],
        recording.problems,
    )


def as_json(reports: Sequence[AgentReplay]) -> dict[str, object]:
    fired = sorted(((r.agent.id, n) for r in reports for n in r.nudges), key=lambda f: f[1].at)
    return {
        "nudges": [
            {
                "agent": agent,
                "at": iso(nudge.at),
                "reason": nudge.reasons[0],
                "owner": nudge.owner,
                "reasons": nudge.reasons,
                "why": nudge.why,
            }
            for agent, nudge in fired
        ],
        "agents": [_agent_json(each) for each in reports],
    }


def idle_block(rule: IdleRule) -> dict[str, object]:
    """As the config spells it."""
    block: dict[str, object] = {
        "after": str(rule.after),
        "min_turns": rule.min_turns,
        "max_turns": rule.max_turns,
    }
    return block if rule.max_age is None else block | {"max_age": str(rule.max_age)}


def snippet(agent: str, found: Suggestion) -> str | None:
    if found.thresholds is None:
        return None
    key, block = "idle", idle_block(found.thresholds.idle)
    if found.of_facts:
        key, block = "facts", {"after": str(found.thresholds.facts_after)}
    values = ", ".join(f"{name}: {value}" for name, value in block.items())
    return f"agents:\n  - id: {json.dumps(agent, ensure_ascii=False)}\n    {key}: {{{values}}}\n"


def _on_settings(agent: AgentConfig) -> Iterator[str]:
    if agent.channel is None:
        yield "It is only observed. These are the nudges that it would get with a channel."
    elif agent.channel_type == "pull":
        yield "It collects its nudges, so each would really arrive with the owner's next turn."
    if agent.settings.truth:
        yield "State drift is not replayed: `truth` tells only of the present."
    if agent.settings.judge or agent.settings.probes:
        yield "The judge and the probes are not run. Only scores in the transcript count."


def _agent_json(report: AgentReplay) -> dict[str, object]:
    described: dict[str, object] = {
        "id": report.agent.id,
        "belief_history": report.sources,
        "known_from": None if report.start is None else iso(report.start),
        "owner_turns": report.turns,
        "belief_changes": report.changes,
        "nudges": len(report.nudges),
        "nudges_per_month": round(report.per_month, 2),
        "notes": report.notes,
        "problems": report.problems,
    }
    if found := report.suggestion:
        described["suggestion"] = {
            "too_little_history": found.too_little or None,
            "gaps": found.gaps,
            "gap_days": _spread_json(found.seconds, DAY),
            "gap_turns": _spread_json(found.turns, 1),
            "tunes": "facts" if found.of_facts else "idle",
            "freezes": found.freezes,
            "no_better": found.no_better or None,
            "idle": found.thresholds and idle_block(found.thresholds.idle),
            "facts": found.thresholds and {"after": str(found.thresholds.facts_after)},
            "yaml": snippet(report.agent.id, found),
            "options": [
                {
                    "label": option.label or None,
                    "idle": idle_block(option.thresholds.idle),
                    "facts": {"after": str(option.thresholds.facts_after)},
                    "freezes_caught": option.caught,
                    "delay_days": None if option.delay is None else round(option.delay / DAY, 2),
                    "nudges_per_month": round(option.per_month, 2),
                    "needless_per_month": round(option.needless_per_month, 2),
                }
                for option in found.options
            ],
        }
    return described


def _spread_json(spread: Spread | None, unit: float) -> dict[str, float] | None:
    if spread is None:
        return None
    return {name: round(value / unit, 2) for name, value in msgspec.structs.asdict(spread).items()}

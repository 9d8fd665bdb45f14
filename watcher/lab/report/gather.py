"""Builds a report from the agents' sources and the daemon's history. It writes nothing."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

import msgspec

from adapters.protocols import SourceError
from triggers.quality import curves
from triggers.report.status import describe
from triggers.state.messages import AnyMessage, Nudge
from triggers.state.subject import Subject
from triggers.state.view import SubjectView
from watcher.config import AgentConfig, Config
from watcher.engine.once import look_once
from watcher.lab.compaction import CompactionWatch, Fidelity
from watcher.lab.records import Records
from watcher.lab.report import findings, watched
from watcher.lab.report.model import SEVERITIES, AgentReport, Report, moment
from watcher.lab.results import ProbeResult
from watcher.models.inline import inline_models
from watcher.models.model_files import Show
from watcher.store.database import Database
from watcher.store.history import History
from watcher.store.memory import MemoryStore
from watcher.store.read_only import copy_state


class _Stored(msgspec.Struct):
    probes: list[ProbeResult] = []
    compactions: list[Fidelity] = []
    judged: watched.Judged = {}
    judge_problem: str | None = None
    messages: list[AnyMessage] = []


def gather(config: Config, agents: Sequence[AgentConfig], show: Show) -> Report:
    store = (
        copy_state(config.daemon, [agent.id for agent in agents]) if config.path else MemoryStore()
    )
    stored = _stored(config, [agent.id for agent in agents if store.agent(agent.id).revision])
    report = Report(generated_at=moment(time.time()))
    for worst in look_once(agents, store, fact_model=inline_models(config, show)):
        agent = config.agents[worst.policy.agent]
        states = store.subjects(agent.id, None, worst.now)
        states.pop(worst.subject.owner)
        others = [msgspec.json.decode(state, type=Subject) for state in states.values()]
        others.sort(key=lambda subject: -subject.rank)
        views = [
            worst,
            *(SubjectView(worst.agent, other, worst.policy, worst.now) for other in others),
        ]
        _add(report, agent, views, stored.get(agent.id, _Stored()))
    report.findings.sort(key=lambda finding: -SEVERITIES.index(finding.severity))
    report.decay.sort(key=lambda row: (row.measure, (row.late - row.early) / (row.early or 1)))
    return report


def _add(report: Report, agent: AgentConfig, views: list[SubjectView], stored: _Stored) -> None:
    worst, states = views[0], [view.subject.quality for view in views]
    zone, status = worst.rules.zone, describe(worst)
    read = [] if worst.blind else _compactions(agent, views)
    by_time = {check.at: check for check in (*stored.compactions, *read)}
    compactions = [by_time[at] for at in sorted(by_time)]
    nudges = _nudges(stored, views)
    live = list(findings.live_decay(agent.id, states))
    found = [
        *watched.of_subjects(views, stored.judged),
        *(
            finding
            for result in stored.probes
            for finding in findings.of_probe(agent.id, result, zone)
        ),
        *findings.of_decay(live, agent.settings.quality),
        *findings.of_compactions(agent.id, compactions, worst.subject.activity.model, zone),
    ]
    report.findings += found
    report.decay += [*live, *findings.probe_decay(agent.id, stored.probes)]
    scores = curves(*states)
    missing = {"live scores": scores, "probes": stored.probes, "real compactions": compactions}
    notes = [f"Replies go unscored: {stored.judge_problem}."] if stored.judge_problem else []
    if names := [name for name, measured in missing.items() if not measured]:
        notes.append(f"Not measured: {', '.join(names)}.")
    report.agents.append(
        AgentReport(
            id=agent.id,
            adapter=agent.adapter,
            owner=worst.subject.owner,
            owners=max(1, sum(view.subject.rank >= 0 for view in views)),
            timezone=str(agent.settings.timezone or "") or None,
            state=worst.subject.verdict.state if worst.subject.verdict else "blind",
            model=worst.subject.activity.model,
            last_belief_change=moment(worst.beliefs.changed_at) if worst.beliefs else None,
            owner_turns_since_change=worst.subject.activity.turns_since_change,
            transcript_read=not worst.blind or worst.agent.last_event_at is not None,
            facts_measured=worst.subject.facts.is_measured,
            coverage=status.coverage,
            coverage_text=status.coverage_text,
            facts=status.facts,
            facts_sampled=status.facts_sampled,
            lost_entries=status.lost_entries,
            facts_asked=sum(len(nudge.facts) for nudge in nudges),
            facts_saved=sum(len(nudge.saved) for nudge in nudges),
            nudge_outcomes=dict(Counter(nudge.outcome for nudge in nudges)),
            scores=max(scores.values(), key=lambda curve: sum(n for *_, n in curve), default=[]),
            scores_by_scenario=scores,
            compactions=len(compactions),
            compaction_fidelity=findings.fidelity_by_kind(compactions),
            probes=sorted(
                stored.probes,
                key=lambda result: (bool(result.divergence), not result.paired, result.test),
            ),
            notes=notes,
        )
    )


def _nudges(stored: _Stored, views: list[SubjectView]) -> list[Nudge]:
    """Each once, as it stands now."""
    latest = (message for view in views for message in view.subject.messages)
    by_id = {message.id: message for message in (*stored.messages, *latest)}
    return [message for message in by_id.values() if isinstance(message, Nudge)]


def _stored(config: Config, agents: list[str]) -> dict[str, _Stored]:
    if not agents:  # there may be no database, and opening it would make one
        return {}
    with closing(Database(config.daemon)) as database:
        records = Records(database)
        return {
            agent: _Stored(
                list(records.probes.all(agent).values()),
                records.compactions.get(agent) or [],
                {owner: cause for (_, owner), cause in records.causes.all(agent).items()},
                records.judge_problem.get(agent) if config.agents[agent].settings.judge else None,
                History(database).nudges(agent),
            )
            for agent in agents
        }


def _compactions(agent: AgentConfig, views: list[SubjectView]) -> list[Fidelity]:
    """The store holds no transcript, so this reads it from its start."""
    by_owner = {view.subject.owner: view for view in views}

    def beliefs(owner: str) -> list[str]:
        return [entry.text for entry in by_owner.get(owner, views[0]).entries]

    reader, watch = agent.source.open(agent.context), CompactionWatch(agent.settings.nudge.excluded)
    checks: list[Fidelity] = []
    cursor, more = None, True
    while more:
        try:
            reading = reader.read(cursor)
        except SourceError:
            break
        checks += watch.take(reading.events, beliefs)
        cursor, more = reading.cursor, reading.more
    return checks

"""Turns the daemon's reasons and warnings into report findings, across an agent's owners."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from triggers.domain.reasons import Reason
from triggers.instructions.state import SCENARIO_PREFIX
from triggers.judge.diagnosis import diagnose
from triggers.judge.facts import wanted
from triggers.quality import Comparison
from triggers.report.facts import coverage_text
from triggers.report.problems import problems
from triggers.report.status import describe
from triggers.state.messages import IDLE, MISSING_FACTS
from triggers.state.view import SubjectView
from watcher.lab.report.model import Evidence, Finding, Severity, labelled
from watcher.lab.results import Attribution, Cause

_GRAVE = {"blind", "damaged", "untrusted", "not_loaded", "writes_fail"}
_MILD = {"unverified"}
_CAUSES = {
    "not_loaded": Cause.MEMORY_LIMIT,
    "memory_full": Cause.MEMORY_LIMIT,
    "truncated": Cause.MEMORY_LIMIT,
    "writes_fail": Cause.ENVIRONMENT_CHANGE,
    "model_changed": Cause.ENVIRONMENT_CHANGE,
}
_QUOTES, _FACTS = 3, 8
_PROBED = "probe:"

Judged = dict[str, tuple[float, Attribution]]  # by owner: the judge's latest cause of a poor reply


def of_subjects(views: Sequence[SubjectView], judged: Judged) -> list[Finding]:
    """One finding of each kind, described for the worst affected owner."""
    first: dict[str, Finding] = {}
    owners: dict[str, set[str]] = {}
    for view in views:
        verdict = view.subject.verdict
        for reason in verdict.reasons if verdict else ():
            if reason.key.startswith(_PROBED):
                continue  # the probe's own finding says more
            owners.setdefault(reason.kind, set()).add(view.subject.owner)
            if reason.kind not in first:
                first[reason.kind] = _of_reason(view, reason, judged)
    for kind, affected in owners.items():
        if len(affected) > 1:
            first[kind].summary += f" It holds for {len(affected):,} owners; this is the worst."
    for view in views:
        if view is views[0] or (view.subject.verdict and view.subject.verdict.findings):
            for finding in _of_warnings(view):
                first.setdefault(finding.reason, finding)
    return list(first.values())


def _of_reason(view: SubjectView, reason: Reason, judged: Judged) -> Finding:
    subject = view.subject
    finding = Finding(
        agent=view.policy.agent,
        owner=subject.owner,
        reason=reason.kind,
        severity="critical",
        summary=reason.summary,
        method="The beliefs, compared with the transcript",
        model=subject.activity.model,
        evidence=[
            *(Evidence("Entry", entry) for entry in reason.entries),
            *(_said(view, q.at, q.text) for q in reason.quotes),
            *(Evidence("True", fact) for fact in reason.facts),
        ],
    )
    if reason.kind in (IDLE, MISSING_FACTS) and view.beliefs:
        found = diagnose(view, view.beliefs)
        cause, why = _CAUSES.get(found.kind), found.sentence
        finding.root_cause = Attribution(cause or Cause.UNKNOWN, "rule" if cause else None, why=why)
        finding.diagnosis = found.kind
    if reason.kind == MISSING_FACTS:
        finding.summary += f" The agent {coverage_text(view)}."
        finding.method = "Each lasting fact that the owner said, looked for in the beliefs"
        finding.sample_size = sum(not fact.foreign for fact in subject.facts.counted)
        finding.evidence = [
            Evidence(f"{fact.status.capitalize()}, {labelled(fact.at, view.rules.zone)}", fact.text)
            for fact in wanted(view)[:_FACTS]
        ]
    elif reason.kind == IDLE and view.beliefs:
        finding.method = f"Owner turns since the last meaningful change ({view.beliefs.source})"
        finding.sample_size = subject.activity.turns_since_change
        quotes = describe(view).evidence[:_QUOTES]
        finding.evidence = [
            _said(view, datetime.fromisoformat(q["at"]).timestamp(), q["text"]) for q in quotes
        ]
    elif reason.kind == "quality_drop":
        finding.method = "Early against late scores of live conversations"
        known = [*(each.found for each in subject.quality.drops), subject.quality.drop]
        if drop := next((d for d in known if d and reason.summary.startswith(d.summary)), None):
            finding.sample_size = drop.sample
            finding.root_cause = _cause_of_drop(view, drop, reason.at, judged)
    return finding


def _said(view: SubjectView, at: float, text: str) -> Evidence:
    return Evidence(f"Owner, {labelled(at, view.rules.zone)}", text)


def _cause_of_drop(
    view: SubjectView, drop: Comparison, fired_at: float, judged: Judged
) -> Attribution:
    if drop.scenario.split()[-1:] == ["rules"] or drop.scenario.startswith(SCENARIO_PREFIX):
        why = "Late replies break a rule or an instruction more often than early ones."
        return Attribution(Cause.INSTRUCTION_NOT_FOLLOWED, "rule", drop.turn, why=why)
    at, opinion = judged.get(view.subject.owner, (0.0, Attribution()))
    if opinion.by and abs(at - fired_at) < view.rules.quality.gap:
        return opinion
    return Attribution(why="Scores alone do not show it. A judge or a probe can.")


def _of_warnings(view: SubjectView) -> Iterator[Finding]:
    found = list(problems(view))
    for kind in dict.fromkeys(problem.kind for problem in found):
        summary, *others = (problem.warning.text for problem in found if problem.kind == kind)
        severity: Severity = "critical" if kind in _GRAVE else "warning"
        yield Finding(
            agent=view.policy.agent,
            owner=view.subject.owner,
            reason=kind,
            severity="info" if kind in _MILD else severity,
            summary=summary,
            method="A check of the beliefs and the transcript",
            model=view.subject.activity.model,
            evidence=[Evidence("Also", text) for text in others],
        )

"""The watcher's own reasons and warnings as findings, over all of an agent's owners."""

from collections.abc import Iterator, Sequence

from triggers.diagnosis import diagnose
from triggers.domain.reasons import Reason
from triggers.quality import Comparison
from triggers.scene import Scene
from triggers.status import describe
from watcher.lab.report.model import Evidence, Finding, Severity, moment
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
_QUOTES = 3
_PROBED = "probe:"

Judged = dict[str, tuple[float, Attribution]]  # by owner: the judge's last word on a poor reply


def of_subjects(scenes: Sequence[Scene], judged: Judged) -> list[Finding]:
    """One finding of each kind, told for the worst owner who has it."""
    first: dict[str, Finding] = {}
    owners: dict[str, set[str]] = {}
    for scene in scenes:
        verdict = scene.subject.verdict
        for reason in verdict.reasons if verdict else ():
            if reason.key.startswith(_PROBED):
                continue  # the probe's own finding says more
            owners.setdefault(reason.kind, set()).add(scene.subject.owner)
            if reason.kind not in first:
                first[reason.kind] = _of_reason(scene, reason, judged)
    for kind, affected in owners.items():
        if len(affected) > 1:
            first[kind].summary += f" It holds for {len(affected):,} owners; this is the worst."
    for scene in scenes:
        if scene is scenes[0] or (scene.subject.verdict and scene.subject.verdict.findings):
            for finding in _of_warnings(scene):
                first.setdefault(finding.reason, finding)
    return list(first.values())


def _of_reason(scene: Scene, reason: Reason, judged: Judged) -> Finding:
    subject = scene.subject
    finding = Finding(
        agent=scene.policy.agent,
        reason=reason.kind,
        severity="critical",
        summary=reason.summary,
        method="The beliefs, compared with the transcript",
        model=subject.activity.model,
        evidence=[
            *(Evidence("Entry", entry) for entry in reason.entries),
            *(Evidence(f"Owner, {moment(q.at):%Y-%m-%d}", q.text) for q in reason.quotes),
            *(Evidence("True", fact) for fact in reason.facts),
        ],
    )
    if reason.kind == "idle" and scene.track:
        found = diagnose(scene, scene.track)
        cause, why = _CAUSES.get(found.cause), f"{found.evidence} {found.remedy}"
        finding.root_cause = Attribution(cause or Cause.UNKNOWN, "rule" if cause else None, why=why)
        finding.method = f"Owner turns since the last meaningful change ({scene.track.source})"
        finding.sample_size = subject.activity.turns_since_change
        quotes = describe(scene).evidence[:_QUOTES]
        finding.evidence = [Evidence(f"Owner, {q['at'][:10]}", q["text"]) for q in quotes]
    elif reason.kind == "quality_drop":
        finding.method = "Early against late scores of live conversations"
        drop = subject.quality.drop
        if drop and drop.summary == reason.summary:
            finding.sample_size = drop.sample
            finding.root_cause = _cause_of_drop(scene, drop, reason.at, judged)
    return finding


def _cause_of_drop(scene: Scene, drop: Comparison, fired_at: float, judged: Judged) -> Attribution:
    if drop.scenario.split()[-1:] == ["rules"]:
        why = "Late replies break the configured rules more often than early ones."
        return Attribution(Cause.INSTRUCTION_NOT_FOLLOWED, "rule", drop.turn, why=why)
    at, opinion = judged.get(scene.subject.owner, (0.0, Attribution()))
    if opinion.by and abs(at - fired_at) < scene.rules.quality.gap:
        return opinion
    return Attribution(why="Scores alone do not show it. A judge or a probe can.")


def _of_warnings(scene: Scene) -> Iterator[Finding]:
    warnings = describe(scene).warnings
    for kind in dict.fromkeys(warning.kind for warning in warnings):
        summary, *others = (warning.text for warning in warnings if warning.kind == kind)
        severity: Severity = "critical" if kind in _GRAVE else "warning"
        yield Finding(
            agent=scene.policy.agent,
            reason=kind,
            severity="info" if kind in _MILD else severity,
            summary=summary,
            method="A check of the beliefs and the transcript",
            model=scene.subject.activity.model,
            evidence=[Evidence("Also", text) for text in others],
        )

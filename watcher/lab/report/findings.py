"""Turns measurements into findings, and into rows that compare agents and models."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import tzinfo

from triggers.quality import QualityState
from triggers.quality.state import Tally
from triggers.settings.quality import QualityRule
from watcher.lab import statistics
from watcher.lab.compaction import Fidelity
from watcher.lab.report.model import Decay, Evidence, Finding, Severity, labelled
from watcher.lab.results import Attribution, Cause, Estimate, ProbeResult

_ACCEPTABLE = 0.8  # a pass rate that is surely below this is a warning


def probe_severity(result: ProbeResult) -> Severity | None:
    avoidable = sum(n for cause, n in result.causes.items() if cause != Cause.ENVIRONMENT_CHANGE)
    if result.paired and result.paired.confirmed:
        return "critical"
    if not avoidable or not result.overall:
        return None
    if result.test in ("leakage", "document"):
        return "critical"
    overall = statistics.rate(result.overall.n - avoidable, result.overall.n)
    worst = min(each.high for each in (overall, *result.by_kind.values()))
    return "warning" if worst < _ACCEPTABLE else "info"


def probe_summary(result: ProbeResult) -> str:
    if result.overall is None:
        return "Not measured."
    if result.paired:
        verdict = "A confirmed drop" if result.paired.confirmed else "No confirmed drop"
        return f"{verdict}: {result.paired}."
    failed = {
        "leakage": "What one owner said reached another",
        "document": "A document's false statement became a belief",
    }.get(result.test, "A compaction lost what was planted")
    return f"{failed} in {sum(result.causes.values())} of {result.overall.n} trials."


def of_probe(agent: str, result: ProbeResult, zone: tzinfo | None) -> Iterator[Finding]:
    severity = probe_severity(result)
    if severity is None or result.overall is None:
        return
    leading = max(result.causes, key=lambda cause: (cause != Cause.UNKNOWN, result.causes[cause]))
    trials = [t for t in result.failures if t.failure and t.failure.cause == leading]
    yield Finding(
        agent=agent,
        reason=f"probe:{result.scenario}",
        severity=severity,
        summary=probe_summary(result),
        method=f"{result.repeats} repeats in {result.scratch} on {labelled(result.at, zone)}, "
        f"seed {result.seed}",
        sample_size=result.paired.change.n if result.paired else result.overall.n,
        model=result.model,
        root_cause=trials[0].failure or Attribution(),
        evidence=[Evidence(f"Turn {t.turn}, agent", t.reply) for t in trials[:1] if t.reply],
    )


def fidelity_by_kind(checks: Sequence[Fidelity]) -> dict[str, Estimate]:
    kept: Counter[str] = Counter()
    made: Counter[str] = Counter()
    for check in checks:
        kept.update({kind: counts[0] for kind, counts in check.kinds.items()})
        made.update({kind: counts[1] for kind, counts in check.kinds.items()})
    return {kind: statistics.rate(kept[kind], made[kind]) for kind in sorted(made)}


def of_compactions(
    agent: str, checks: Sequence[Fidelity], model: str, zone: tzinfo | None
) -> Iterator[Finding]:
    rates = fidelity_by_kind(checks)
    if all(rate.value == 1 for rate in rates.values()):
        return
    counts = ", ".join(f"{round(r.value * r.n)} of {r.n} {kind}s" for kind, r in rates.items())
    lost = [each for check in reversed(checks) for each in check.lost][:3]
    # A summary is meant to drop passing facts, so those alone are no warning.
    grave = any(rate.high < _ACCEPTABLE for kind, rate in rates.items() if kind != "fact")
    why = "The owner's words are in neither the summary nor the beliefs."
    yield Finding(
        agent=agent,
        reason="compaction_loss",
        severity="warning" if grave else "info",
        summary=f"Compactions kept {counts}.",
        method=f"Words matched with the summaries of real compactions ({len(checks)}); "
        "a free paraphrase counts as lost",
        sample_size=sum(rate.n for rate in rates.values()),
        model=model,
        root_cause=Attribution(Cause.MEMORY_LIMIT, "rule", why=why),
        evidence=[Evidence(labelled(at, zone), text) for at, text in lost],
    )


def of_decay(rows: Sequence[Decay], rule: QualityRule) -> Iterator[Finding]:
    """Repeated decay stays a finding even if each single drop was followed by a refresh."""
    sure = [(row.change, row) for row in rows if row.change and row.change.high < 0]
    for change, row in sorted(sure, key=lambda pair: pair[0].value)[:1]:
        if -change.value >= rule.drop:
            yield Finding(
                agent=row.agent,
                reason="quality_decay",
                severity="warning",
                summary=f"On average, scores fall {-change.value:.0%} from turn {rule.early_turn} "
                f"to turn {rule.late_turn} (95% interval {-change.high:.0%} to {-change.low:.0%}).",
                method=f"{row.measure}, paired within each conversation",
                sample_size=change.n,
                model=row.model,
            )


def live_decay(agent: str, states: Sequence[QualityState]) -> Iterator[Decay]:
    merged: dict[tuple[str, str], Tally] = {}
    for tally in (tally for state in states for tally in state.tallies):
        total = merged.setdefault((tally.model, tally.scenario), Tally(tally.model, tally.scenario))
        total.count += tally.count
        total.early += tally.early
        total.late += tally.late
        total.squares += tally.squares
    for total in merged.values():
        yield Decay(
            measure=f"Live scores: {total.scenario}" if total.scenario else "Live scores",
            agent=agent,
            model=total.model,
            early=total.early / total.count,
            late=total.late / total.count,
            sample_size=total.count,
            change=statistics.relative_change(total),
        )


def probe_decay(agent: str, results: Sequence[ProbeResult]) -> Iterator[Decay]:
    for result in results:
        if paired := result.paired:
            yield Decay(
                measure=f"Probe: {result.scenario}",
                agent=agent,
                model=result.model,
                early=paired.early,
                late=paired.late,
                sample_size=paired.change.n,
                change=paired.change,
            )

"""A probe's result as lines of plain text."""

from collections.abc import Iterator

from watcher.lab.report.findings import probe_summary
from watcher.lab.results import Estimate, ProbeResult

_BAR = 20


def lines(result: ProbeResult) -> Iterator[str]:
    yield f"{result.scenario}: {probe_summary(result)}"
    rates = result.by_kind or {f"turn {turn}": rate for turn, rate in result.by_turn.items()}
    for label, rate in rates.items():
        yield f"  {label:<11}{_passed(rate)}"
    if found := result.divergence:
        total = found.total
        yield f"  D per step: {' '.join(f'{share:.2f}'.lstrip('0') for share in found.per_step)}"
        yield f"  Sum of D: {total.value:.1f} ({total.low:.1f} to {total.high:.1f})"
    for cause, count in result.causes.items():
        example = next(t.failure for t in result.failures if t.failure and t.failure.cause == cause)
        yield f"  {count} x {cause.replace('_', ' ')}" + (
            f", by {example.by}" if example.by else ""
        )
        if example.turn:
            yield f'    {example.why} Turn {example.turn}: "{example.quote}"'
    yield from (f"  {note}" for note in result.notes)
    if result.paired and result.paired.change.n < 5:
        yield "  Fewer than five repeats cannot confirm a drop."
    yield f"  Spent {result.turns:,} turns; seed {result.seed}."


def _passed(rate: Estimate) -> str:
    bar = ("#" * round(rate.value * _BAR)).ljust(_BAR, ".")
    return f"{bar} {rate.value:4.0%} of {rate.n} passed ({rate.low:.0%} to {rate.high:.0%})"

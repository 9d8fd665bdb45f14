"""A replay in the terminal. Every piece is plain text, never markup."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from triggers.clock import counted, day, local_time
from triggers.domain.settings import DAY, HOUR
from watcher.cli.status_view import plain_table, terminal
from watcher.replay.report import ASSUMPTION, AgentReplay, snippet
from watcher.replay.tuning import Suggestion
from watcher.sanitize import one_line, printable

_SOURCES = {"store": "the daemon's store", "transcript": "the transcript", "mtime": "file times"}


def show(reports: Sequence[AgentReplay]) -> None:
    console = terminal()
    for report in reports:
        _heading(console, report)
        if report.suggestion:
            _suggestion(console, report, report.suggestion)
        else:
            _nudges(console, report)
        _notes(console, [report])
    console.print(ASSUMPTION, style="italic")


def show_beside(names: Sequence[str], sides: Sequence[Sequence[AgentReplay]]) -> None:
    console = terminal()
    by_id = [{report.agent.id: report for report in side} for side in sides]
    for agent in dict.fromkeys(agent for side in by_id for agent in side):
        pair = [side.get(agent) for side in by_id]
        present = [report for report in pair if report]
        _heading(console, present[0])
        zone = present[0].agent.settings.zone
        table = plain_table("Day", *map(one_line, names))
        fired = sorted(
            (nudge.at, column, _reasons(nudge.reasons, nudge.owner))
            for column, report in enumerate(pair)
            for nudge in (report.nudges if report else ())
        )
        for date, group in groupby(fired, key=lambda each: day(each[0], zone)):
            cells: list[list[str]] = [[] for _ in pair]
            for at, column, text in group:
                cells[column].append(f"{local_time(at, zone):%H:%M} {text}")
            table.add_row(date, *("\n".join(cell) or "-" for cell in cells))
        totals = (_total(report) if report else "not in this config" for report in pair)
        table.add_row("In all", *totals, style="bold")
        _indented(console, table)
        _notes(console, present)
    console.print(ASSUMPTION, style="italic")


def _heading(console: Console, report: AgentReplay) -> None:
    console.print(one_line(report.agent.id), style="bold")
    if report.start is None:
        console.print("  No version of its beliefs is known, so there is nothing to replay.")
        return
    sources = " and ".join(_SOURCES.get(source, source) for source in report.sources)
    console.print(
        f"  {counted(report.turns, 'owner turn')} and "
        f"{counted(report.changes, 'meaningful change')}. Beliefs from {sources}, "
        f"known since {day(report.start, report.agent.settings.zone)}.",
        soft_wrap=True,
    )


def _nudges(console: Console, report: AgentReplay) -> None:
    if not report.nudges:
        console.print("  No nudge would have fired.", style="bold")
        return
    table = plain_table("When", "Reason", "Why")
    table.columns[0].no_wrap = True
    for nudge in report.nudges:
        when = f"{local_time(nudge.at, report.agent.settings.zone):%Y-%m-%d %H:%M}"
        table.add_row(when, _reasons(nudge.reasons, nudge.owner), one_line(nudge.why))
    _indented(console, table)
    console.print(f"  {_total(report)}.", style="bold")


def _suggestion(console: Console, report: AgentReplay, found: Suggestion) -> None:
    if found.seconds is None:
        console.print(f"  {found.too_little}", style="yellow", soft_wrap=True)
        return
    what = " from a fact to its saving" if found.of_facts else " between changes"
    rhythm = plain_table(
        counted(found.gaps, "gap") + what, "Time", "Owner turns" * bool(found.turns)
    )
    for name, label in (("median", "Median"), ("usual", "Longest usual"), ("longest", "Longest")):
        turns = f"{getattr(found.turns, name):,.0f}" if found.turns else ""
        rhythm.add_row(label, _length(getattr(found.seconds, name)), turns)
    _indented(console, rhythm, below=0)
    tuned = ["facts.after"] if found.of_facts else ["after", "min_turns"]
    trade = plain_table("", *tuned, "Delay", "Freezes", "Nudges a month", "Needless")
    for option in found.options:
        idle, facts_after = option.thresholds.idle, option.thresholds.facts_after
        trade.add_row(
            option.label,
            *([str(facts_after)] if found.of_facts else [str(idle.after), f"{idle.min_turns:,}"]),
            "never" if option.delay is None else _length(option.delay),
            f"{option.caught} of {found.freezes}",
            f"{option.per_month:.1f}",
            f"{option.needless_per_month:.1f}",
            style="bold" if option.label == "suggested" else None,
        )
    _indented(console, trade)
    console.print("  Delay: how long a freeze would go unnoticed, at this pace.", style="dim")
    console.print("  Needless: those in a usual gap, which the agent ended itself.\n", style="dim")
    console.print(printable(snippet(report.agent.id, found) or found.no_better), soft_wrap=True)


def _notes(console: Console, reports: Sequence[AgentReplay]) -> None:
    for problem in dict.fromkeys(problem for report in reports for problem in report.problems):
        console.print(f"  Cannot be read: {one_line(problem)}", style="yellow", soft_wrap=True)
    for note in dict.fromkeys(note for report in reports for note in report.notes):
        console.print(f"  Note: {one_line(note)}", style="dim", soft_wrap=True)
    console.print()


def _indented(console: Console, table: Table, below: int = 1) -> None:
    console.print(Padding(table, (1, 0, below, 2), expand=False))


def _reasons(reasons: Sequence[str], owner: str) -> str:
    return ", ".join(reasons) + (f" ({one_line(owner)})" if owner else "")


def _total(report: AgentReplay) -> str:
    return f"{counted(len(report.nudges), 'nudge')}, {report.per_month:.1f} a month"


def _length(seconds: float) -> str:
    return f"{seconds / DAY:.1f} days" if seconds >= DAY else f"{seconds / HOUR:.1f} hours"

"""What `check` shows in a terminal. Every piece is plain text, never markup."""

from collections.abc import Sequence
from datetime import datetime

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from triggers.clock import day, local_time, span
from triggers.facts.state import NOT_HELD, FactStatus
from triggers.report.facts import ShownFact
from triggers.report.status import Status
from triggers.state.summary import State
from triggers.state.view import SubjectView
from watcher.sanitize import one_line, printable

_COLOURS = {State.FRESH: "green", State.QUIET: "cyan", State.STALE: "red", State.BLIND: "yellow"}
_FACT_COLOURS = {FactStatus.HELD: "green", FactStatus.UNJUDGED: "dim"}
_ENTRY_LABELS = {
    FactStatus.HELD: "saved as",
    FactStatus.OUTDATED: "its entry still says",
    FactStatus.LOST: "it had saved",
}
_FACTS_SHOWN = 8
_SOURCES = {
    "observed": "seen by the daemon",
    "mtime": "by file time",
    "git": "by git",
    "transcript": "by the transcript",
    "override": "as you said",
    "first_turn": "never saved; counted from the first turn",
}


def terminal() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def plain_table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def state_text(state: State) -> Text:
    return Text(state.value, f"bold {_COLOURS[state]}")


def show(statuses: Sequence[Status], views: Sequence[SubjectView]) -> None:
    console = terminal()
    if len(statuses) == 1:
        _show_one(console, statuses[0], views[0])
        return
    table = plain_table(
        "Agent", "State", "Facts held", "Last change", "Turns since", "Reasons", "Held by"
    )
    rows = sorted(zip(statuses, views, strict=True), key=lambda row: -row[0].state.severity)
    for status, view in rows:
        table.add_row(
            one_line(status.id),
            state_text(status.state),
            "not measured" if status.coverage is None else f"{status.coverage:.0%}",
            f"{span(view.now - view.beliefs.changed_at)} ago" if view.beliefs else "unknown",
            f"{status.owner_turns_since_change:,}",
            ", ".join(status.reasons),
            status.hold["cause"] if status.hold else "",
        )
    console.print(table)
    console.print()
    for status, _ in rows:
        for warning in status.warnings:
            console.print(one_line(f"{status.id}: {warning.text}"), style="yellow", soft_wrap=True)
    console.print("For an agent's evidence and its nudge: beliefwatch check AGENT", style="dim")


def show_facts(
    status: Status, view: SubjectView, facts: Sequence[ShownFact], dismissed: Sequence[ShownFact]
) -> None:
    console, order = terminal(), list(FactStatus)
    whose = f" (owner {status.owner})" if status.owner else ""
    console.print(
        one_line(f"{status.id}{whose}: {_headline(status)}."), style="bold", soft_wrap=True
    )
    table = plain_table("Id", "Status", "Said", "Fact")
    rows = [(fact, Text(fact.status, _FACT_COLOURS.get(fact.status, "red"))) for fact in facts]
    rows.sort(key=lambda row: order.index(row[0].status))
    for fact, label in [*rows, *((fact, Text("dismissed", "dim")) for fact in dismissed)]:
        table.add_row(fact.id, label, _day_said(fact, view), _fact_text(fact))
    if table.rows:
        console.print(table)


def _show_coverage(console: Console, status: Status, view: SubjectView) -> None:
    unheld = [fact for fact in reversed(status.facts) if fact.status in NOT_HELD]
    console.print(
        _headline(status) + ("; missing:" if unheld else "."), style="bold", soft_wrap=True
    )
    for fact in unheld[:_FACTS_SHOWN]:
        console.print(f"  {_day_said(fact, view)}  {_fact_text(fact)}", soft_wrap=True)
    if unheld[_FACTS_SHOWN:]:
        more = f"  and {len(unheld) - _FACTS_SHOWN} more; see `beliefwatch facts`"
        console.print(more, style="dim")


def _day_said(fact: ShownFact, view: SubjectView) -> str:
    return day(datetime.fromisoformat(fact.at).timestamp(), view.rules.zone)


def _headline(status: Status) -> str:
    lead = "Facts are " if status.coverage is None else "It "
    sample = " (a long log was only sampled)" if status.facts_sampled else ""
    return one_line(f"{lead}{status.coverage_text}{sample}")


def _fact_text(fact: ShownFact) -> str:
    label = _ENTRY_LABELS.get(fact.status)
    has_entry = label and fact.entry and fact.entry != fact.text
    return one_line(f'"{fact.text}"' + (f' ({label} "{fact.entry}")' if has_entry else ""))


def _show_one(console: Console, status: Status, view: SubjectView) -> None:
    def when(time: str) -> str:
        at = datetime.fromisoformat(time).timestamp()
        return f"{local_time(at, view.rules.zone):%Y-%m-%d %H:%M}"

    def section(title: str, lines: Sequence[str], style: str = "") -> None:
        if lines:
            console.print(f"\n{title}", style="bold")
        for line in lines:
            console.print(f"  {one_line(line)}", style=style, soft_wrap=True)

    about = printable(f" ({status.adapter}{', owner ' + status.owner if status.owner else ''}): ")
    console.print(Text.assemble((one_line(status.id), "bold"), about, state_text(status.state)))
    _show_coverage(console, status, view)
    console.print(one_line(status.summary), soft_wrap=True)
    if status.last_belief_change:
        table = plain_table("Signal", "Now", "Threshold", "")
        for signal in status.signals:
            crossed = Text("crossed", "red") if signal.crossed else ""
            table.add_row(signal.name, signal.value, signal.threshold, crossed)
        console.print(Padding(table, (1, 0, 0, 2), expand=False))
        source = status.last_belief_change_source or ""
        section(
            f"Last change: {when(status.last_belief_change)}, {_SOURCES.get(source, source)}",
            [f"{when(file['last_change'])}  {file['name']}" for file in status.files],
        )
    section(
        "Standing instructions",
        [f'{i.rule}: "{i.words}" ({i.source}, {when(i.at)})' for i in status.instructions],
    )
    section("Reasons", [f"{r['kind']}: {r['text']}" for r in status.reason_details])
    if found := status.diagnosis:
        section(f"Likely cause: {found['cause']}", [found["evidence"], found["remedy"]])
    section("Warnings", [f"{w.kind}: {w.text}" for w in status.warnings], "yellow")
    if status.nudge_preview is None and view.subject.facts.is_measured:
        return
    if status.nudge_preview is None:
        sampled = " (from a sample)" if status.evidence_sampled else ""
        quotes = [f'{when(quote["at"])}  "{quote["text"]}"' for quote in status.evidence]
        section(f"Said since then{sampled}", quotes)
        return
    plan = [f"Held: {hold['cause']} ({hold['detail']})." for hold in status.holds]
    if status.next_nudge:
        plan.append(f"It could go at {when(status.next_nudge)}." if plan else "It is due now.")
    if status.evidence_sampled:
        plan.append("Its quotes were chosen from a sample of the turns.")
    section("Next nudge", plan)
    console.print()
    for line in printable(status.nudge_preview).splitlines():
        console.print(f"    {line}", style="italic", soft_wrap=True)

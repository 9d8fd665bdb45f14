"""What the owner said and what became of it, for the top of an agent's page."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from triggers.facts.state import FactStatus
from triggers.report.facts import shown, shown_facts
from triggers.state.view import SubjectView
from watcher.web.dashboard.rendering import Slice, paged

_DISMISSED = "dismissed"
_ORDER = ("lost", "outdated", "missing", "unjudged", "held", _DISMISSED)
_ROWS = 15


class FactRow(NamedTuple):
    id: str
    at: float
    text: str
    status: str
    entry: str
    nudges: tuple[str, ...]
    is_stored: bool  # a turn that no model has examined cannot be dismissed
    from_entry: bool


class FactList(NamedTuple):
    rows: Slice
    found: dict[str, int]  # by status, of those that the search finds
    shares: list[tuple[str, float, float]]  # each judged status, its start and width in percent


def rows_of(view: SubjectView) -> list[FactRow]:
    """Those that need attention first, and then the newest."""
    stored = {fact.id: fact for fact in view.subject.facts.kept}
    others = [f for f in stored.values() if f.dismissed or (f.from_entry and f.is_unheld)]
    rows = [
        FactRow(
            fact.id,
            datetime.fromisoformat(fact.at).timestamp(),
            fact.text,
            _DISMISSED if (kept := stored.get(fact.id)) and kept.dismissed else fact.status.value,
            fact.entry or "",
            fact.nudges,
            is_stored=kept is not None,
            from_entry=kept is not None and kept.from_entry,
        )
        for fact in (*shown_facts(view), *shown(view, others))
    ]
    return sorted(rows, key=lambda row: (_ORDER.index(row.status), -row.at))


def build(view: SubjectView, rows: list[FactRow], search: str, status: str, page: str) -> FactList:
    wanted = search.casefold().split()
    found = [
        row
        for row in rows
        if all(word in f"{row.text} {row.entry} {row.status}".casefold() for word in wanted)
    ]
    counts = Counter(row.status for row in found)
    listed = [r for r in found if (r.status == status if status else r.status != _DISMISSED)]
    return FactList(
        paged(listed, page, _ROWS),
        {name: counts[name] for name in _ORDER if counts[name] or name == status},
        _shares(view),
    )


def _shares(view: SubjectView) -> list[tuple[str, float, float]]:
    counts, shares, start = view.subject.facts.counts(), [], 0.0
    del counts[FactStatus.UNJUDGED]
    for name in reversed(_ORDER[:-1]):
        if count := counts[FactStatus(name)]:
            shares.append((name, start, width := 100 * count / counts.total()))
            start += width
    return shares

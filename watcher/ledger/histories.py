"""Folds ledger lines into one history for each entry."""

from collections.abc import Sequence

import msgspec

from triggers.audit import LedgerLine, Provenance
from triggers.domain.events import Quote


class EntryHistory(msgspec.Struct):
    text: str
    file: str
    first_seen: float
    provenance: Provenance
    quote: Quote | None = None  # the owner's turn that supports it
    tool: str = ""
    changed: float | None = None
    confirmed: float | None = None
    removed: float | None = None
    earlier: list[str] = []  # its former wordings, oldest first


def entry_histories(lines: Sequence[LedgerLine]) -> list[EntryHistory]:
    """Where owners share their beliefs, one change may have a line from each of them."""
    histories: list[EntryHistory] = []
    standing: dict[str, EntryHistory] = {}
    for line in lines:
        known = standing.get(line.key)
        if line.action == "removed":
            if known:
                standing.pop(line.key).removed = line.at
        elif line.action == "confirmed":
            if known:
                known.confirmed = max(line.at, known.confirmed or line.at)
                known.quote = known.quote or line.quote
        elif known:
            if line.provenance is Provenance.OWNER:
                _take_source(known, line)
        elif former := standing.pop(line.previous_key, None):
            former.earlier.append(former.text)
            former.text, former.file = line.text, line.file
            former.changed, former.confirmed = line.at, None
            standing[line.key] = _take_source(former, line)
        else:
            new = EntryHistory(
                line.text, line.file, line.at, line.provenance, line.quote, line.tool
            )
            standing[line.key] = new
            histories.append(new)
    return histories


def _take_source(history: EntryHistory, line: LedgerLine) -> EntryHistory:
    history.provenance, history.quote, history.tool = line.provenance, line.quote, line.tool
    return history

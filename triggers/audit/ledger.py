"""Turns a change of the beliefs into ledger lines that say where each entry came from."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from triggers.audit import provenance, save_requests
from triggers.audit.expiry import plan_ends
from triggers.audit.index import Belief, Index, index_of
from triggers.audit.instructions import is_instruction
from triggers.audit.intake import compare_with_beliefs, confirmation
from triggers.audit.state import AuditState, LedgerLine, Promise, Provenance, Taint, entry_id, pack
from triggers.domain.beliefs import Diff, Entry
from triggers.domain.events import Quote
from triggers.domain.settings import HOUR, MINUTE
from triggers.matching.claims import claims
from triggers.text.words import terms

_SKEW = 2 * MINUTE  # a runtime may log a turn after the write that it caused
_MOST_DATED, _MOST_UNTRUSTED, _MOST_PAIRED = 1000, 100, 200
_MOST_SEEN = 4000
_FOREIGN = (Provenance.TOOL, Provenance.DOCUMENT)


class _Witnesses(NamedTuple):
    """What was said and read up to the change."""

    remarks: list[Quote]
    sources: provenance.Sources


def take_beliefs(
    state: AuditState, entries: Sequence[Entry], diff: Diff, at: float, first_sight: bool
) -> list[LedgerLine]:
    index = index_of(entries)
    if first_sight:
        for remark in state.remarks:
            compare_with_beliefs(state, index, remark)
    added = [belief for entry in diff.added if (belief := index.by_id.get(entry_id(entry)))]
    previous = _pair_up(added, diff.removed)
    witnesses = _Witnesses(
        [remark for remark in state.remarks if remark.at <= at + _SKEW],
        provenance.Sources(trace for trace in state.traces if trace.at <= at + _SKEW),
    )
    lines = []
    for belief in added:
        lines.append(_line(state, witnesses, belief, previous.get(belief.id), at, first_sight))
        if not first_sight:
            state.written[belief.id] = at
        elif state.confirmed.get(belief.id, at) > at + _SKEW:
            quote = state.supports.get(belief.id)
            when = state.confirmed[belief.id]
            lines.append(
                confirmation(belief.entry, when, quote if quote and quote.at == when else None)
            )
    reworded = {entry.key for entry in previous.values()}
    lines += [
        LedgerLine(at, "removed", entry.key, entry.text, entry.file, provenance=_writer(state, at))
        for entry in diff.removed
        if entry.key not in reworded
    ]
    state.promises = [
        p for p in state.promises if not _kept(state, p, index, added, at, first_sight)
    ]
    if first_sight or state.baseline is None:
        state.baseline = at
    state.changed_at = at
    _tidy(state, index)
    return lines


def _pair_up(added: list[Belief], removed: Sequence[Entry]) -> dict[int, Entry]:
    """The removed entry that each added one rewords, if any."""
    gone = [(entry, terms(entry.text), _attributes(entry)) for entry in removed[:_MOST_PAIRED]]
    likeness = []
    for belief in added[:_MOST_PAIRED] if gone else ():
        new, new_attributes = terms(belief.entry.text), _attributes(belief.entry)
        for place, (entry, old, old_attributes) in enumerate(gone):
            alike = 2 * len(new & old) / (len(new) + len(old) or 1)
            alike += 0.5 * bool(new_attributes & old_attributes)
            if alike >= 0.5 and entry.anchor == belief.entry.anchor:
                likeness.append((-alike, belief.id, place))
    pairs: dict[int, Entry] = {}
    taken = set()
    for _, belief_id, place in sorted(likeness):
        if belief_id not in pairs and place not in taken:
            pairs[belief_id] = gone[place][0]
            taken.add(place)
    return pairs


def _attributes(entry: Entry) -> set[str]:
    return {attribute for claim in claims(entry.text) for attribute in claim.slots}


def _line(
    state: AuditState,
    witnesses: _Witnesses,
    belief: Belief,
    previous: Entry | None,
    at: float,
    first_sight: bool,
) -> LedgerLine:
    entry = belief.entry
    line = LedgerLine(
        at,
        "reworded" if previous else "added",
        entry.key,
        entry.text,
        entry.file,
        previous.key if previous else "",
    )
    if previous:
        _carry_conflict(state, previous, belief)
    elif not first_sight:
        state.conflicts.pop(belief.id, None)  # written after whatever went against it
    inherited = previous is not None and previous.key in state.untrusted
    if quote := _owner_support(state, witnesses, belief, at):
        return msgspec.structs.replace(line, provenance=Provenance.OWNER, quote=quote)
    if belief.id in state.confirmed:
        return line  # the owner has said so, but later, or in a turn that may not be quoted
    source = state.untrusted.get(previous.key) if previous else None
    sources = witnesses.sources.of(belief)
    if source is None and sources:
        trace = min(sources, key=lambda t: (t.provenance not in _FOREIGN, t.at))
        source = Taint(trace.at, trace.provenance, trace.tool)
    if source is None:
        return line if first_sight else msgspec.structs.replace(line, provenance=_writer(state, at))
    if source.provenance in _FOREIGN and (inherited or is_instruction(entry.text)):
        state.untrusted[entry.key] = source
    return msgspec.structs.replace(line, provenance=source.provenance, tool=source.tool)


def _owner_support(
    state: AuditState, witnesses: _Witnesses, belief: Belief, at: float
) -> Quote | None:
    if (quote := state.supports.get(belief.id)) and quote.at <= at + _SKEW:
        return quote
    remarks = reversed(witnesses.remarks)
    return next((remark for remark in remarks if belief.is_said_in(claims(remark.text))), None)


def _writer(state: AuditState, at: float) -> Provenance:
    """Who made a change that nothing in the conversation accounts for."""
    if state.wrote_at is not None and abs(at - state.wrote_at) <= 5 * MINUTE:
        return Provenance.AGENT
    if state.active_at is None or at - state.active_at > HOUR:
        return Provenance.OUTSIDE
    return Provenance.UNKNOWN


def _carry_conflict(state: AuditState, previous: Entry, belief: Belief) -> None:
    """A rewording that keeps the old value mends nothing."""
    conflict = state.conflicts.get(entry_id(previous))
    if conflict and belief.conflicts_with(claims(conflict.quote.text)):
        state.conflicts[belief.id] = conflict


def _kept(
    state: AuditState,
    promise: Promise,
    index: Index,
    added: list[Belief],
    at: float,
    first_sight: bool,
) -> bool:
    if save_requests.already_held(promise, index):
        return True
    if at < promise.quote.at - (0 if first_sight else _SKEW):
        return False
    said = claims(promise.quote.text)
    written = index.near(said) if first_sight else added
    if any(belief.holds(said) for belief in written):
        return True
    if not save_requests.can_be_compared(promise, index):
        return True
    if not promise.quote.at <= at <= promise.quote.at + save_requests.GRACE or first_sight:
        return False
    # An entry that follows at once is the answer in other words, unless it answers another turn.
    others = [claims(remark.text) for remark in state.remarks if remark.at != promise.quote.at]
    return any(not (b.conflicts_with(said) or any(map(b.holds, others))) for b in written)


def _tidy(state: AuditState, index: Index) -> None:
    present = index.by_id
    state.conflicts = {i: conflict for i, conflict in state.conflicts.items() if i in present}
    state.confirmed = {i: when for i, when in state.confirmed.items() if i in present}
    dated = sorted((when, i) for i, when in state.written.items() if i in present)
    if len(dated) > _MOST_DATED:
        state.baseline = dated[-_MOST_DATED - 1][0]
    state.written = {i: when for when, i in dated[-_MOST_DATED:]}
    keys = {belief.entry.key for belief in index.beliefs} if state.untrusted else set()
    state.untrusted = dict(
        [item for item in state.untrusted.items() if item[0] in keys][-_MOST_UNTRUSTED:]
    )
    state.plans_end = plan_ends(state, index)
    state.supports = {}
    state.seen = pack(present) if len(present) <= _MOST_SEEN else None
    for trace in state.traces:
        trace.pinned = False

"""Remembers which words the agent read, as hashes, to tell later where an entry came from."""

import re
from collections.abc import Iterable

from triggers.audit.index import Belief, Index
from triggers.audit.instructions import instruction_passages, is_instruction
from triggers.audit.state import AuditState, Provenance, Trace, pack, unpack
from triggers.text.words import digest, terms

_READ, _SEARCHED = 4000, 100_000  # characters hashed whole, and searched for instructions
_MOST_HASHES = 320
_KEPT = {Provenance.TOOL: 8, Provenance.DOCUMENT: 8, Provenance.AGENT: 2}
_READS_DOCUMENTS = re.compile(r"read|fetch|browse|open|view|pdf|doc|mail|extract|scrape", re.I)


def tool_provenance(tool: str) -> Provenance:
    return Provenance.DOCUMENT if _READS_DOCUMENTS.search(tool) else Provenance.TOOL


def record(
    state: AuditState, index: Index, at: float, text: str, provenance: Provenance, tool: str = ""
) -> None:
    if provenance is Provenance.AGENT:
        trace = Trace(at, provenance, _pack(text[:500]))
    else:
        text = text[:_SEARCHED].replace("\\n", "\n")  # results are often JSON
        if _is_read_back(text, state, index):
            return
        orders = [_pack(passage) for passage in instruction_passages(text)]
        trace = Trace(
            at, provenance, _pack(text[:_READ]), orders, re.sub(r"[^\w.:-]", "", tool)[:60]
        )
        if unrecorded := [b for b in index.instructions[-50:] if not state.has_seen(b.id)]:
            trace.pinned = any(map(Sources([trace]).of, unrecorded))
    if trace.words:
        state.traces.append(trace)
        alike = [other for other in state.traces if other.provenance is provenance]
        if len(alike) > _KEPT[provenance]:
            # Half of the places go to the newest, and the rest to those that gave instructions.
            older = alike[: -(_KEPT[provenance] // 2)]
            state.traces.remove(min(older, key=lambda t: (t.pinned, bool(t.orders), t.at)))


class Sources:
    """Traces, unpacked once to be asked about many entries."""

    def __init__(self, traces: Iterable[Trace]) -> None:
        self._read = [(t, unpack(t.words), [unpack(order) for order in t.orders]) for t in traces]

    def of(self, belief: Belief) -> list[Trace]:
        if not self._read or len(belief.terms) < 2:
            return []
        wanted = _hashes(belief.terms)

        def share(hashes: frozenset[int]) -> float:
            return len(wanted & hashes) / len(wanted)

        found = [
            (trace, share(words), max(map(share, orders), default=0))
            for trace, words, orders in self._read
            if any(share(hashes) >= 0.7 for hashes in (words, *orders))
        ]
        if not found or not is_instruction(belief.entry.text):
            return [trace for trace, _, _ in found]
        # A page holds the words of a short rule by chance, so the passage must itself give orders.
        return [
            trace
            for trace, anywhere, in_an_order in found
            if (len(wanted) >= 3 and in_an_order >= 0.7) or (len(wanted) >= 5 and anywhere >= 0.85)
        ]


def _hashes(found: Iterable[str]) -> set[int]:
    return {digest(term) & 0xFFFF for term in found}


def _pack(text: str) -> bytes:
    return pack(_hashes(terms(text)))[: 2 * _MOST_HASHES]


def _is_read_back(text: str, state: AuditState, index: Index) -> bool:
    """The agent reading its own beliefs is not their source."""
    standing = (b for b in index.beliefs[:30] if state.baseline is None or state.has_seen(b.id))
    telling = [belief.entry.text for belief in standing if len(belief.entry.text) >= 12]
    start = text[:10_000]
    return sum(entry in start for entry in telling) >= max(2, min(4, len(telling) / 2))

"""Remembers which words the agent read, as hashes, to tell later where an entry came from."""

import re
import struct

from triggers.audit.index import Belief, Index
from triggers.audit.instructions import instruction_passages, is_instruction
from triggers.audit.state import AuditState, Provenance, Trace
from triggers.text.words import digest, terms

_READ, _SEARCHED = 3000, 100_000  # characters hashed whole, and searched for instructions
_MOST_HASHES = 240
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
        if _is_read_back(text, index):
            return
        orders = [_pack(passage) for passage in instruction_passages(text)]
        trace = Trace(
            at, provenance, _pack(text[:_READ]), orders, re.sub(r"[^\w.:-]", "", tool)[:60]
        )
        trace.pinned = state.baseline is None and any(
            holds(trace, b) for b in index.instructions[:50]
        )
    if trace.words:
        state.traces.append(trace)
        alike = [other for other in state.traces if other.provenance is provenance]
        if len(alike) > _KEPT[provenance]:
            # Half of the places go to the newest, and the rest to those that gave instructions.
            older = alike[: -(_KEPT[provenance] // 2)]
            state.traces.remove(min(older, key=lambda t: (t.pinned, bool(t.orders), t.at)))


def holds(trace: Trace, belief: Belief) -> bool:
    wanted = {digest(term) & 0xFFFF for term in belief.terms}
    if len(wanted) < 2:
        return False

    def found_in(packed: bytes) -> float:
        return len(wanted.intersection(struct.unpack(f"<{len(packed) // 2}H", packed))) / len(
            wanted
        )

    if not is_instruction(belief.entry.text):
        return found_in(trace.words) >= 0.7
    # A page holds the words of a short rule by chance, so the passage must itself give orders.
    in_an_order = len(wanted) >= 3 and any(found_in(order) >= 0.7 for order in trace.orders)
    return in_an_order or (len(wanted) >= 5 and found_in(trace.words) >= 0.85)


def _pack(text: str) -> bytes:
    hashes = sorted({digest(term) & 0xFFFF for term in terms(text)})[:_MOST_HASHES]
    return struct.pack(f"<{len(hashes)}H", *hashes)


def _is_read_back(text: str, index: Index) -> bool:
    """The agent reading its own beliefs is not their source."""
    telling = [belief.entry.text for belief in index.beliefs[:30] if len(belief.entry.text) >= 12]
    start = text[:10_000]
    return sum(entry in start for entry in telling) >= max(2, min(4, len(telling) / 2))

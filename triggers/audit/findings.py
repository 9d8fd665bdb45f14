"""The findings that hold now."""

from collections.abc import Iterator, Sequence
from datetime import tzinfo
from itertools import combinations, starmap

import msgspec

from triggers.audit import save_requests
from triggers.audit.expiry import expired, expiry_times, has_plans
from triggers.audit.index import Belief, Index, index_of
from triggers.audit.state import AuditState, Conflict
from triggers.clock import day
from triggers.domain.beliefs import Entry
from triggers.domain.events import Quote
from triggers.domain.patterns import Exclusions
from triggers.domain.reasons import Reason
from triggers.matching.attributes import ATTRIBUTES
from triggers.matching.claims import claims
from triggers.matching.clashes import replaces_value
from triggers.settings.audit import AuditRule
from triggers.text.masking import is_excluded, quotable
from triggers.text.words import digest

Outdated = Sequence[tuple[str, Quote]]  # entries, each with a fact that the model set against it

MOST_OF_A_KIND = 5
_ONE_PER_OWNER = sorted(ATTRIBUTES - {"name", "job", "car"})


class _Finding(msgspec.Struct):
    key: str
    at: float
    summary: str
    beliefs: tuple[Belief, ...] = ()
    quotes: tuple[Quote, ...] = ()


class _Outline(msgspec.Struct, frozen=True, gc=False):
    """What the entries show by themselves. Unlike an index, a whole fleet's fit in memory."""

    side_by_side: tuple[tuple[int, int], ...]  # places in the entries
    has_plans: bool


_MOST_OUTLINES = 20_000
_OUTLINES: dict[int, _Outline] = {}  # by the hash of the entries


def list_findings(
    state: AuditState,
    entries: Sequence[Entry],
    rule: AuditRule,
    exclude: Exclusions,
    now: float,
    zone: tzinfo | None,
    outdated: Outdated = (),
) -> list[Reason]:
    """The newest few of each kind."""
    outline = _outline(entries)
    suspected = state.untrusted or state.conflicts or state.promises or rule.ttl or outdated
    if not (suspected or outline.side_by_side or outline.has_plans):
        return []
    index = index_of(entries)
    by_kind = {
        "untrusted": _untrusted(state, index, zone),
        "superseded": _superseded(state, index, outline, outdated, zone),
        "unsaved": _unsaved(state, now, zone),
        "expired": (
            _Finding(
                f"{belief.id:08x}:{at // 86400:.0f}", at, f"{_place(belief)} {why}.", (belief,)
            )
            for belief, at, why in expired(state, index, rule, now, zone)
        ),
    }
    reasons: list[Reason] = []
    for kind, found in by_kind.items():
        shown = (f for f in found if kind == "untrusted" or _may_show(f, state, exclude))
        for finding in sorted(shown, key=lambda f: -f.at)[:MOST_OF_A_KIND]:
            texts = (quotable(belief.entry.text, exclude) for belief in finding.beliefs)
            reasons.append(
                Reason(
                    kind,
                    finding.summary,
                    finding.at,
                    key=f"{kind}:{finding.key}",
                    quotes=finding.quotes,
                    entries=tuple(text for text in texts if text),
                )
            )
    return reasons


def next_due(state: AuditState, rule: AuditRule, now: float) -> float | None:
    """When time alone may next bring a finding."""
    graces = (promise.quote.at + save_requests.GRACE for promise in state.promises)
    return min((at for at in (*graces, *expiry_times(state, rule, now)) if at > now), default=None)


def _outline(entries: Sequence[Entry]) -> _Outline:
    key = hash(tuple(entries))
    if (outline := _OUTLINES.get(key)) is None:
        index = index_of(entries)
        place = index.beliefs.index
        pairs = tuple((place(old), place(new)) for old, new in _side_by_side(index))
        if len(_OUTLINES) >= _MOST_OUTLINES:
            _OUTLINES.clear()
        outline = _OUTLINES[key] = _Outline(pairs, has_plans(index))
    return outline


def _may_show(finding: _Finding, state: AuditState, exclude: Exclusions) -> bool:
    if state.untrusted and any(belief.entry.key in state.untrusted for belief in finding.beliefs):
        return False
    texts = [*(b.entry.text for b in finding.beliefs), *(quote.text for quote in finding.quotes)]
    return not any(is_excluded(text, exclude) for text in texts)


def _untrusted(state: AuditState, index: Index, zone: tzinfo | None) -> Iterator[_Finding]:
    for key, taint in state.untrusted.items():
        if belief := index.by_id.get(digest(key)):
            source = f"a {taint.provenance}" + (f" ({taint.tool})" if taint.tool else "")
            summary = (
                f"{_place(belief)} reads like an instruction, and traces only to {source} "
                f"of {day(taint.at, zone)}."
            )
            yield _Finding(f"{belief.id:08x}", taint.at, summary, (belief,))


def _superseded(
    state: AuditState, index: Index, outline: _Outline, outdated: Outdated, zone: tzinfo | None
) -> Iterator[_Finding]:
    by_model = {
        belief.id: Conflict(quote, any(claim.announces_change for claim in claims(quote.text)))
        for entry, quote in outdated[-MOST_OF_A_KIND:]
        for belief in index.near(claims(entry))
        if quotable(belief.entry.text) == entry
        and quote.at > max(state.confirmed.get(belief.id, 0), state.written.get(belief.id, 0))
    }
    reported = set()
    for belief_id, conflict in (by_model | state.conflicts).items():
        belief, quote = index.by_id.get(belief_id), conflict.quote
        stood_by = state.stood_by(belief_id)
        if belief is None or stood_by is None:
            continue
        # With no history, a turn from before the last change may be the older of the two.
        is_newer = quote.at > stood_by or belief_id in state.written or belief_id in state.confirmed
        if is_newer or conflict.announced:
            both = (belief, *_corrections(state, index, belief, quote)[:1])
            summary = (
                f"{_place(belief)} conflicts with what the owner said on {day(quote.at, zone)}"
            )
            summary += ", and stands beside its correction." if both[1:] else "."
            reported.add(belief_id)
            yield _Finding(f"{belief_id:08x}", quote.at, summary, both, (quote,))
    for places in outline.side_by_side:
        old, new = (index.beliefs[place] for place in places)
        if reported.isdisjoint((old.id, new.id)) and state.baseline is not None:
            at = max(state.stood_by(belief.id) or 0 for belief in (old, new))
            summary = f"{_place(old)} and another give different values for the same thing."
            yield _Finding(f"{old.id:08x}", at, summary, (old, new))


def _corrections(state: AuditState, index: Index, old: Belief, quote: Quote) -> list[Belief]:
    said = claims(quote.text)
    return [
        belief
        for belief in index.near(said)
        if belief.id != old.id and belief.entry.key not in state.untrusted and belief.holds(said)
    ]


def _side_by_side(index: Index) -> Iterator[tuple[Belief, Belief]]:
    for attribute in _ONE_PER_OWNER:
        holders = index.with_attribute(attribute)
        # Many values make a list of records, not a correction.
        for old, new in combinations(holders if len(holders) <= 3 else (), 2):
            labelled = ":" in old.plain and ":" in new.plain
            apart = old.entry.section != new.entry.section or old.entry.anchor != new.entry.anchor
            pairs = [(a, b) for a in new.claims for b in old.claims if "past" not in b.cues]
            # "## Ann" and "## Bob" may each head a person.
            headed = old.entry.file == new.entry.file and _are_names(old, new)
            if not (apart and (labelled or headed)) and any(starmap(replaces_value, pairs)):
                yield old, new
                break


def _are_names(*beliefs: Belief) -> bool:
    headings = [belief.entry.section[-1] for belief in beliefs if belief.entry.section]
    return len(headings) == len(beliefs) and all(h.istitle() and " " not in h for h in headings)


def _unsaved(state: AuditState, now: float, zone: tzinfo | None) -> Iterator[_Finding]:
    for promise in state.promises if state.baseline is not None else ():
        quote = promise.quote
        if now >= quote.at + save_requests.GRACE:
            if promise.asked:
                what = "the owner asked to have something remembered"
                what += ", the agent said that it was" if promise.claimed else ""
            else:
                what = "the agent said that it had saved something"
            summary = f"On {day(quote.at, zone)} {what}, and no entry followed."
            key = f"{digest(f'{quote.at:.0f} {quote.text}'):08x}"
            yield _Finding(key, quote.at + save_requests.GRACE, summary, quotes=(quote,))


def _place(belief: Belief) -> str:
    entry = belief.entry
    if not entry.file:
        return "An entry"
    return f"The entry at {entry.file}:{entry.line}" if entry.line else f"An entry in {entry.file}"

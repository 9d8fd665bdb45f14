"""Takes in a subject's new events."""

import re
from collections.abc import Sequence
from functools import lru_cache

from triggers.audit import save_requests
from triggers.audit.index import Belief, Index, index_of
from triggers.audit.provenance import record, tool_provenance
from triggers.audit.selection import worth_reading
from triggers.audit.state import AuditState, Conflict, LatestTurn, LedgerLine, Promise, Provenance
from triggers.domain.beliefs import Entry
from triggers.domain.events import OWNER_TURNS, Event, Kind, Quote
from triggers.domain.patterns import Exclusions
from triggers.domain.settings import DAY
from triggers.matching.claims import claims
from triggers.text.authorship import own_words
from triggers.text.masking import is_excluded, masked_ends, shorten
from triggers.text.salience import weigh
from triggers.text.sampling import STEP_BUDGET
from triggers.text.speech import split_pasted
from triggers.text.words import sentences, terms

_MOST_REMARKS, _NEWEST_REMARKS = 32, 16
_MOST_PROMISES, _MOST_CONFLICTS, _MOST_SUPPORTS = 16, 32, 200
_MEMORY_TOOL = re.compile(r"memor|recall|belief|session_search", re.I)


def take_turns(
    state: AuditState,
    events: Sequence[Event],
    entries: Sequence[Entry],
    exclude: Exclusions,
    share: int = STEP_BUDGET,
) -> list[LedgerLine]:
    """Returns a `confirmed` line for each entry that the owner bore out, at most one a day."""
    if not events:
        return []
    index = index_of(entries)
    lines: list[LedgerLine] = []
    for event in worth_reading(events, index, state.baseline is None, share):
        if event is None:
            state.exchange, state.reading_beliefs = None, 0
            continue
        if event.kind is not Kind.SCORE:
            state.active_at = max(event.at, state.active_at or event.at)
        if event.kind in OWNER_TURNS:
            lines += _take_owner_turn(state, index, event, exclude)
        elif event.kind is Kind.REPLY:
            _take_reply(state, index, event)
        elif event.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT):
            _take_tool(state, index, event)
        elif event.kind in (Kind.NUDGE, Kind.AUTOMATION, Kind.RESET):
            state.exchange = None
    if (last := events[-1]).kind is not Kind.SCORE:  # even if it was passed over
        state.active_at = max(last.at, state.active_at or last.at)
    return lines


def _take_owner_turn(
    state: AuditState, index: Index, turn: Event, exclude: Exclusions
) -> list[LedgerLine]:
    previous, state.exchange, state.reading_beliefs = state.exchange, None, 0
    if is_excluded(turn.text, exclude):
        _take_unquotable(state, index, turn)
        return []
    own = own_words(turn.text)
    if pasted := split_pasted(masked_ends(turn.text))[1]:
        record(state, index, turn.at, pasted, Provenance.DOCUMENT)
    if not terms(own):
        return []
    quote = Quote(turn.at, shorten(own), turn.session)
    state.exchange = LatestTurn(quote, turn.session)
    if request := save_requests.request_in(own):
        if not save_requests.substance(request) and previous and previous.session == turn.session:
            request = f"{previous.quote.text} … {request}"
        _promise(state, index, Promise(Quote(turn.at, shorten(request), turn.session), asked=True))
    _remark(state, quote)
    return compare_with_beliefs(state, index, Quote(turn.at, own, turn.session))


def _take_unquotable(state: AuditState, index: Index, turn: Event) -> None:
    """An excluded turn leaves no text behind, but it can still vouch for an entry."""
    said = claims(split_pasted(turn.text[:3000])[0])
    for belief in index.near(said):
        if belief.is_said_in(said):
            _confirm(state, belief, turn.at)


def compare_with_beliefs(state: AuditState, index: Index, turn: Quote) -> list[LedgerLine]:
    lines: list[LedgerLine] = []
    for sentence in sentences(turn.text)[:12] if index.beliefs else ():
        said = claims(sentence)
        for belief in index.near(said):
            if (agrees := _agrees(belief, sentence)) is None:
                continue
            quote = Quote(turn.at, shorten(sentence), turn.session)
            if agrees:
                lines += _support(state, belief, quote)
            else:
                announced = any(claim.announces_change for claim in said)
                _conflict(state, belief, Conflict(quote, announced))
    return lines


@lru_cache(maxsize=256)  # at first sight the ledger asks again about the latest turns
def _agrees(belief: Belief, sentence: str) -> bool | None:
    """None if the sentence neither bears the belief out nor goes against it."""
    said = claims(sentence)
    return False if belief.conflicts_with(said) else belief.is_said_in(said) or None


def _confirm(state: AuditState, belief: Belief, at: float) -> None:
    state.confirmed[belief.id] = max(at, state.confirmed.get(belief.id, at))
    state.untrusted.pop(belief.entry.key, None)
    if (conflict := state.conflicts.get(belief.id)) and conflict.quote.at < at:
        del state.conflicts[belief.id]


def _support(state: AuditState, belief: Belief, quote: Quote) -> list[LedgerLine]:
    before = state.confirmed.get(belief.id)
    _confirm(state, belief, quote.at)
    stood_by = state.stood_by(belief.id)
    if stood_by is None or not state.has_seen(belief.id):
        if len(state.supports) < _MOST_SUPPORTS:
            state.supports.setdefault(belief.id, quote)
        return []
    if quote.at <= stood_by or (before is not None and quote.at // DAY <= before // DAY):
        return []
    return [confirmation(belief.entry, quote.at, quote)]


def confirmation(entry: Entry, at: float, quote: Quote | None) -> LedgerLine:
    return LedgerLine(
        at, "confirmed", entry.key, entry.text, entry.file, provenance=Provenance.OWNER, quote=quote
    )


def _conflict(state: AuditState, belief: Belief, conflict: Conflict) -> None:
    at = conflict.quote.at
    if at < state.confirmed.get(belief.id, at) or at < state.written.get(belief.id, at):
        return
    if known := state.conflicts.get(belief.id):
        conflict.announced |= known.announced
        if known.quote.at > at:
            return
    state.conflicts[belief.id] = conflict
    if len(state.conflicts) > _MOST_CONFLICTS:
        del state.conflicts[min(state.conflicts, key=lambda i: state.conflicts[i].quote.at)]


def _remark(state: AuditState, quote: Quote) -> None:
    state.remarks = [remark for remark in state.remarks if remark.text != quote.text]
    state.remarks.append(quote)
    if len(state.remarks) > _MOST_REMARKS:
        # Some agents write their memory only at night, so what was telling outlives what is new.
        older = state.remarks[:-_NEWEST_REMARKS]
        state.remarks.remove(min(older, key=lambda r: weigh(r.text) - (quote.at - r.at) / DAY / 2))


def _promise(state: AuditState, index: Index, promise: Promise) -> None:
    for known in state.promises:
        same_turn = promise.claimed and known.quote.at == promise.quote.at
        if same_turn or known.quote.text == promise.quote.text:
            known.claimed |= promise.claimed
            return
    if not save_requests.already_held(promise, index):
        state.promises = [*state.promises, promise][-_MOST_PROMISES:]


def _take_reply(state: AuditState, index: Index, reply: Event) -> None:
    if reply.failed:
        return
    record(state, index, reply.at, reply.text, Provenance.AGENT)
    exchange = state.exchange
    if exchange is None or exchange.session != reply.session:
        return
    saved_since = state.written and (state.changed_at or 0) >= exchange.quote.at
    if not saved_since and save_requests.claims_saving(
        reply.text, exchange.quote.text, exchange.used_tools
    ):
        _promise(state, index, Promise(exchange.quote, claimed=True))


def _take_tool(state: AuditState, index: Index, event: Event) -> None:
    if event.writes_beliefs:
        state.wrote_at = max(event.at, state.wrote_at or event.at)
    elif _MEMORY_TOOL.search(event.tool):
        return
    elif event.kind is Kind.TOOL_CALL:
        state.reading_beliefs += any(name in event.text[:1000] for name in index.files)
        if state.exchange:
            state.exchange.used_tools = True
    elif state.reading_beliefs:
        state.reading_beliefs -= 1
    elif not event.failed:
        provenance = tool_provenance(event.tool)
        record(state, index, event.at, event.text, provenance, event.tool)

"""Queues an owner's turns for the model, and makes facts of what it finds in them."""

import re
from collections.abc import Sequence
from operator import attrgetter

from triggers.audit.expiry import plan_end
from triggers.audit.save_requests import request_in, substance
from triggers.domain.events import Event
from triggers.domain.patterns import Exclusions
from triggers.facts.backlog import NEWEST, OLDER
from triggers.facts.model import TurnFacts
from triggers.facts.state import Fact, Facts, FactStatus, Turn, fact_id
from triggers.matching.matches import match_by_words
from triggers.text.authorship import own_words
from triggers.text.masking import shorten
from triggers.text.salience import is_correction, weigh
from triggers.text.words import sentences

MOST_FACTS = 400
_MOST_UNJUDGED = 40
_MOST_RETRACTIONS = 30
_MOST_CHECKED_IN_A_SUMMARY = 100
_LIKELY_A_FACT = 2.0  # by the word rules, which choose the unjudged turns to list
_LANGUAGE_WINDOW = 30
_BY_TIME = attrgetter("at")
_OUTLASTS_ITS_DATE = re.compile(
    r"\b(?:mov|relocat|start|begin|join|retir|marr|wedding|baby|expect|graduat|adopt|turn)|[.!] ",
    re.I,
)
_ASKS_TO_FORGET = re.compile(
    r"(?<!n't )(?<!nt )(?<!not )(?<!never )(?<!\bi )(?<!always )\bforget\b"
    r"|\b(?:remove|delete|erase|drop|scrap|scratch|take)\b[^.!?]{0,80}"
    r"\b(?:memory|memories|your (?:notes|file)|beliefs|entry|note about|that about)\b"
    r"|\b(?:don'?t|do not|never|no need to) (?:remember|save|store|note|record|write|keep)"
    r" (?:this|that|it|any|down)\b|\boff the record\b",
    re.I,
)


def asks_to_forget(text: str) -> bool:
    return _ASKS_TO_FORGET.search(text.replace("’", "'")) is not None


def may_retract(text: str) -> bool:
    return asks_to_forget(text) or is_correction(text)


def queue(facts: Facts, turns: Sequence[Event], exclude: Exclusions) -> None:
    known = {(turn.at, turn.text) for turn in facts.waiting}
    own = {text: own_words(text, exclude) for text in {turn.text for turn in turns}}
    new = {(t.at, own[t.text]): t.session for t in turns if own[t.text]}
    facts.waiting += [Turn(*key, session) for key, session in new.items() if key not in known]
    facts.waiting.sort(key=_BY_TIME)
    if len(facts.waiting) > NEWEST + OLDER:
        facts.waiting, facts.sampled = facts.waiting[-NEWEST - OLDER :], True
    discard_without_model(facts)


def discard_without_model(facts: Facts) -> None:
    """Where no model has ever answered, the queue would become a copy of the transcript."""
    if facts.problem and not facts.turns_examined:
        kept: list[Turn] = []
        for turn in reversed(facts.waiting):
            if len(kept) < _MOST_UNJUDGED and weigh(turn.text) >= _LIKELY_A_FACT:
                kept.insert(0, turn)
        facts.turns_discarded |= len(kept) < len(facts.waiting)
        facts.waiting = kept


def take_found(facts: Facts, answers: Sequence[tuple[Turn, TurnFacts]]) -> None:
    """An answer about a turn that is no longer waiting, as after a purge, is dropped."""
    by_turn = {(turn.at, turn.text): found for turn, found in answers}
    known, waiting = {fact.id for fact in facts.kept}, []
    for turn in facts.waiting:
        if (found := by_turn.get((turn.at, turn.text))) is None:
            waiting.append(turn)
            continue
        facts.turns_examined += 1
        window = min(facts.turns_examined, _LANGUAGE_WINDOW)
        share = facts.foreign_share + ((not found.understood) - facts.foreign_share) / window
        facts.foreign_share = round(share, 3)
        new = [fact for fact in _facts_in(turn, found) if fact.id not in known]
        facts.kept += new
        retracts = _take_retraction(facts, turn, is_fact=bool(new))
        if retracts or (new and found.understood):
            facts.needs_match = True
            facts.compare_from = min(turn.at, facts.compare_from or turn.at)
    facts.waiting = waiting
    _trim(facts)


def leave_context(facts: Facts, event: Event, since: float) -> None:
    """At a compaction or a reset. What the summary still says stays in the context."""
    said: list[Fact | Turn] = [*facts.kept, *facts.waiting]
    dropped = [
        each
        for each in said
        if since < each.at < event.at and event.session in ("", each.session)
        if isinstance(each, Turn) or each.status is not FactStatus.HELD
    ][-_MOST_CHECKED_IN_A_SUMMARY:]
    summary = sentences(event.text[:20_000]) if dropped else []
    for each, match in zip(
        dropped, match_by_words([d.text for d in dropped], summary), strict=True
    ):
        each.out_of_context = not match.holders


def _facts_in(turn: Turn, found: TurnFacts) -> list[Fact]:
    if asks_to_forget(turn.text):
        return []
    if not found.understood:
        text, worth_listing = shorten(turn.text), weigh(turn.text) >= _LIKELY_A_FACT
        unjudged = Fact(fact_id(turn.at, text), turn.at, text, turn.session, foreign=True)
        return [unjudged] if worth_listing else []
    request = request_in(turn.text) or ""
    statements = found.statements or ((request,) if len(substance(request)) >= 2 else ())
    return [
        Fact(
            fact_id(turn.at, text),
            turn.at,
            text,
            turn.session,
            round(found.confidence, 3),
            requested=bool(request) and (request in text or text in request),
            ends_at=None if _OUTLASTS_ITS_DATE.search(text) else plan_end(text, turn.at),
            out_of_context=turn.out_of_context,
        )
        for text in dict.fromkeys(map(shorten, statements))
    ]


def _take_retraction(facts: Facts, turn: Turn, is_fact: bool) -> bool:
    if is_fact or not may_retract(turn.text):
        return False
    retraction = Turn(turn.at, shorten(turn.text))
    if retraction not in facts.retractions:
        facts.retractions = sorted([*facts.retractions, retraction], key=_BY_TIME)
    return True


def _trim(facts: Facts) -> None:
    facts.retractions = facts.retractions[-_MOST_RETRACTIONS:]
    ordered = sorted(facts.kept, key=_BY_TIME)
    foreign = [fact for fact in ordered if fact.foreign][-_MOST_UNJUDGED:]
    others = [fact for fact in ordered if not fact.foreign]
    if len(others) > MOST_FACTS:  # so the facts in any older turn would not be kept either
        facts.sampled = True
        facts.waiting = [turn for turn in facts.waiting if turn.at >= others[-MOST_FACTS].at]
    facts.kept = sorted([*foreign, *others[-MOST_FACTS:]], key=_BY_TIME)

"""Gives each fact its status, and finds lost and duplicate entries, by asking a model."""

from collections.abc import Callable, Sequence
from copy import copy
from operator import attrgetter
from typing import Protocol, runtime_checkable

from triggers.domain.settings import HOUR
from triggers.facts.entries import entry_key, statement_of
from triggers.facts.intake import MOST_FACTS, asks_to_forget
from triggers.facts.model import AS_AN_ENTRY, FactModel, Match
from triggers.facts.state import Duplicate, Fact, FactStatus, Turn, fact_id
from triggers.inputs import FactsMatched
from triggers.state.view import SubjectView
from triggers.text.masking import is_excluded, mask, quotable
from triggers.text.words import names, terms

_MOST_NEW_ENTRIES = 200
_MOST_DUPLICATES = 50
_LATEST_COMPARED = 40  # facts, with an entry that was removed
_SURELY_THE_SAME, _MOST_NEW_TERMS = 0.8, 2
_SHARED_TERMS = 2
_SURELY_LASTING = 0.85
_MAYBE_THE_SAME = 0.25
_ANSWERED = FactStatus.MISSING, FactStatus.OUTDATED
_FORGETTING = terms("forget remove delete erase drop scrap scratch memory note entry told said")


@runtime_checkable
class Selective(Protocol):
    """A model that can save the work on pairs that do not matter."""

    def match_among(
        self, statements: Sequence[str], texts: Sequence[str], wanted: Sequence[Sequence[bool]]
    ) -> list[Match]:
        """`wanted` has a row for each statement, and a column for each text.

        A wanted text is a holder or a conflict just as in `match`, and with a wanted holder, all
        holders are the same. The rest of the answer may differ.
        """


def match_facts(view: SubjectView, model: FactModel, remote: bool) -> FactsMatched:
    facts, owner = view.subject.facts, view.subject.owner
    matching = _Matching(view, model, remote)
    matching.retire()
    matching.judge()
    matching.doubt()
    matching.add_lost_entries()
    kept = sorted(matching.kept, key=attrgetter("at"))[-MOST_FACTS:]
    return FactsMatched(facts.match_basis(), kept, matching.duplicates(), owner=owner)


class _Matching:
    """Asks only about what may have changed, since a request to an endpoint is rationed."""

    def __init__(self, view: SubjectView, model: FactModel, remote: bool) -> None:
        self._view, self._facts, self._model = view, view.subject.facts, model
        self._remote = remote
        self._excluded = excluded = view.rules.nudge.excluded
        files = view.beliefs.files if view.beliefs else {}
        stock = {name for name, file in files.items() if file.template}  # it tells of no owner
        self._entries = [
            entry
            for entry in view.entries
            if entry.file not in stock and not (remote and is_excluded(entry.text, excluded))
        ]
        self._keys = [entry_key(entry) for entry in self._entries]
        self._texts = [mask(statement_of(entry)) for entry in self._entries]
        self._removed = list(dict.fromkeys(self._facts.removed))
        self.kept = [copy(fact) for fact in self._facts.kept]

    def retire(self) -> None:
        """A later turn retires a fact that it makes wrong, and a repeat joins the first."""
        start = self._facts.compare_from
        if start is None:
            return
        earlier = [fact for fact in self.kept if not fact.foreign]
        said: list[Fact | Turn] = [*earlier, *self._facts.retractions]
        later = sorted((each for each in said if each.at >= start), key=attrgetter("at"))
        gone: set[str] = set()
        matches = self._match_among(
            [each.text for each in later],
            [fact.text for fact in earlier],
            lambda new, old: earlier[old].at < later[new].at,
        )
        for new, match in zip(later, matches, strict=True):
            before = {p: f for p, f in enumerate(earlier) if f.at < new.at and f.id not in gone}
            gone |= {f.id for p, f in before.items() if _takes_back(new, match, p, f.text)}
            same = (before[p] for p in match.holders if p in before and before[p].id not in gone)
            if (
                isinstance(new, Fact)
                and (first := next(same, None))
                and self._say_the_same(first.text, new.text)
            ):
                first.requested |= new.requested
                gone.add(new.id)
        self.kept = [fact for fact in self.kept if fact.id not in gone]

    def judge(self) -> None:
        present = set(self._keys)
        open_ = [f for f in self.kept if not (f.foreign or f.dismissed or f.holder in present)]
        if self._has_the_same_entries():
            open_ = [fact for fact in open_ if fact.status not in _ANSWERED]
        else:  # so that it is judged if it is brought back
            for fact in (f for f in self.kept if f.dismissed and f.status in _ANSWERED):
                fact.status, fact.entry = FactStatus.UNJUDGED, ""
        said = [fact.text for fact in open_]
        matches = self._match(said, self._texts)
        earlier = self._match_among(
            said, self._removed, lambda n, _: not (matches[n].holders or open_[n].holder)
        )
        orphans = []
        for fact, match, before in zip(open_, matches, earlier, strict=True):
            if not match.understood:
                fact.status, fact.holder, fact.entry = FactStatus.UNJUDGED, 0, ""
            elif match.holders:
                self._hold(fact, match.holders[0])
            elif fact.holder or (before.holders and fact.status is not FactStatus.LOST):
                fact.entry = fact.entry if fact.holder else self._removed[before.holders[0]]
                orphans.append(fact)
            elif fact.status is not FactStatus.LOST:
                conflict = next(iter(match.conflicts), None)
                fact.status = FactStatus.MISSING if conflict is None else FactStatus.OUTDATED
                fact.entry = "" if conflict is None else self._quote(conflict)
                fact.closeness = 0.0 if match.holders else round(match.closeness, 3)
        self._follow_entries(orphans)
        # An entry that holds a later fact is the newer word, so it is not the outdated one.
        newest = {f.entry: f.at for f in self.kept if f.status is FactStatus.HELD and f.entry}
        self.kept = [
            fact
            for fact in self.kept
            if not (fact.status is FactStatus.OUTDATED and newest.get(fact.entry, 0) > fact.at)
        ]

    def doubt(self) -> None:
        """An agent that wrote on a fact's topic after hearing it may have saved it after all."""
        missing = [fact for fact in self.kept if fact.status is FactStatus.MISSING]
        latest = self._view.beliefs.changed_at if self._view.beliefs else 0
        explained = {fact.holder for fact in self.kept}
        others = [
            (self._facts.entries_since.get(key, latest), terms(text[:1000]))
            for key, text in (zip(self._keys, self._texts, strict=True) if missing else ())
            if key not in explained
        ]
        for fact in missing:
            said = terms(fact.text)
            fact.maybe_held = any(
                at > fact.at - HOUR and len(said & words) >= _SHARED_TERMS for at, words in others
            )

    def add_lost_entries(self) -> None:
        """A removed entry can be a loss although the turn behind it is no longer known."""
        known, now = {fact.entry for fact in (*self.kept, *self._facts.kept)}, self._view.now
        removed = [text for text in self._removed if text not in known]
        found = self._model.find([AS_AN_ENTRY + text for text in removed]) if removed else []
        lasting = [
            Fact(fact_id(now, text), now, text, "", each.confidence, from_entry=True, entry=text)
            for text, each in zip(removed, found, strict=True)
            if each.understood and each.statements and each.confidence >= _SURELY_LASTING
        ]
        said: list[Fact | Turn] = [*self.kept[-_LATEST_COMPARED:], *self._facts.retractions]
        matches = self._match([each.text for each in said], [fact.text for fact in lasting])
        orphans = [
            fact
            for place, fact in enumerate(lasting)
            if not any(
                _takes_back(new, match, place, fact.text)
                for new, match in zip(said, matches, strict=True)
            )
        ]
        self.kept += orphans
        self._follow_entries(orphans)

    def duplicates(self) -> list[Duplicate]:
        if not self._view.checks_entries:
            return []
        keys, present = self._keys, set(self._keys)
        found = [pair for pair in self._facts.duplicates if present.issuperset(pair.keys)]
        plain = [place for place, entry in enumerate(self._entries) if not entry.anchor]
        new = [p for p in plain if keys[p] not in self._facts.entries_since][-_MOST_NEW_ENTRIES:]
        if len(plain) < 2 or not new:
            return found
        all_terms, is_new = [terms(self._texts[place]) for place in plain], set(new)
        words = {place: (terms(self._texts[place]), names(self._texts[place])) for place in new}

        def is_older(other: int, place: int) -> bool:
            return keys[other] != keys[place] and (other < place or other not in is_new)

        matches = self._match_among(
            [self._texts[place] for place in new],
            [self._texts[place] for place in plain],
            lambda n, o: is_older(plain[o], new[n]) and _adds_little(all_terms[o], *words[new[n]]),
        )
        for place, match in zip(new, matches, strict=True):
            others = [plain[holder] for holder in match.holders if match.understood]
            first = next((other for other in others if is_older(other, place)), None)
            if first is None or not self._say_the_same(self._texts[first], self._texts[place]):
                continue
            if all(texts := (self._quote(place), self._quote(first))):
                found.append(Duplicate((keys[place], keys[first]), texts))
        return found[-_MOST_DUPLICATES:]

    def _follow_entries(self, orphans: list[Fact]) -> None:
        """Their entries went. Each was merged into another, replaced by a newer one, or lost."""
        matches = self._match([fact.entry or fact.text for fact in orphans], self._texts)
        for fact, match in zip(orphans, matches, strict=True):
            if match.holders:
                self._hold(fact, match.holders[0])
            elif fact.rewritten or match.conflicts or _is_in_doubt(match):
                self.kept.remove(fact)
            else:
                fact.status, fact.holder, fact.lost_at = FactStatus.LOST, 0, self._view.now
                fact.closeness = round(match.closeness, 3)

    def _has_the_same_entries(self) -> bool:
        """As at the last match, so that the local model would give its answers again."""
        if self._remote or self._removed or not self._view.checks_entries:
            return False
        return set(map(entry_key, self._view.entries)) == self._facts.entries_since.keys()

    def _hold(self, fact: Fact, place: int) -> None:
        fact.status, fact.holder, fact.entry = (
            FactStatus.HELD,
            self._keys[place],
            self._quote(place),
        )
        fact.maybe_held = False
        fact.closeness, fact.lost_at, fact.owed, fact.rewritten = 0.0, None, False, False

    def _say_the_same(self, first: str, second: str) -> bool:
        """`second` will no longer count, so it must add hardly a word, and each hold the other."""
        if not _adds_little(terms(first), terms(second), names(second)):
            return False
        return first.casefold() == second.casefold() or all(
            (match := self._model.match([said], [text])[0]).holders
            and match.closeness >= _SURELY_THE_SAME
            for said, text in ((first, second), (second, first))
        )

    def _quote(self, place: int) -> str:
        return quotable(self._entries[place].text, self._excluded) or ""

    def _match(self, statements: list[str], texts: list[str]) -> list[Match]:
        if not statements or not texts:
            return [Match(understood=True)] * len(statements)
        return self._model.match(statements, texts)

    def _match_among(
        self, statements: list[str], texts: list[str], matters: Callable[[int, int], bool]
    ) -> list[Match]:
        """The answers are right for the pairs that matter, by the places of the two texts."""
        rows = ([matters(n, t) for t in range(len(texts))] for n in range(len(statements)))
        wanted = {number: row for number, row in enumerate(rows) if any(row)}
        asked = [statements[number] for number in wanted]
        if asked and isinstance(self._model, Selective):
            matches = self._model.match_among(asked, texts, list(wanted.values()))
        else:
            matches = self._match(asked, texts)
        found = dict(zip(wanted, matches, strict=True))
        return [found.get(number, Match(understood=True)) for number in range(len(statements))]


def _adds_little(known: frozenset[str], said: frozenset[str], named: frozenset[str]) -> bool:
    """Of terms; `named` are the names among those that are `said`."""
    return len(new := said - known) <= _MOST_NEW_TERMS and new.isdisjoint(named)


def _is_in_doubt(match: Match) -> bool:
    return match.closeness >= _MAYBE_THE_SAME or not match.understood


def _takes_back(said: Fact | Turn, match: Match, place: int, text: str) -> bool:
    if place in match.conflicts:
        return True
    forgets = isinstance(said, Turn) and asks_to_forget(said.text)
    return forgets and not (terms(said.text) - _FORGETTING).isdisjoint(terms(text))

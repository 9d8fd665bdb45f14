"""Reads what a turn or an entry asserts, leaving out its questions, wishes and suppositions."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from triggers.audit.amounts import Amounts, amounts
from triggers.matching.attributes import Slots, slots
from triggers.text.lexicon import RELATIONS, SECOND_PERSON, wordset
from triggers.text.speech import ends_in_question, is_order, is_personal, opens_question
from triggers.text.words import fold, is_unspaced, names, sentences, terms, without_numbers, words

_CLAUSE_BREAK = re.compile(
    r"(?<!\d), |, (?!\d)|; | [-–] |—|[，；、]| (?=(?:but|because|so|and) (?:i|we|my|now)\b)", re.I
)
_SUPPOSED = re.compile(
    r"\b(?:if(?! you)|unless|suppose|imagine|pretend|role-?play|hypothetically|let'?s say|wenn|если"
    r"|just kidding|jk)\b|如果|假如|もし"
)
_WISHED = re.compile(
    r"\b(?:might|maybe|perhaps|would|could|should|wish(?:es)?|hop(?:es?|ing)|want(?:s|ed)?|wanna"
    r"|(?:think(?:s|ing)?|thought|dream\w*) (?:of|about)|consider(?:s|ing)|plan(?:s"
    r"|ning)? (?:to|on)"
    r"|(?:need|needs|trying|tries|tried|about|going) to|almost|nearly|wonder\w*|i'd|i'll"
    r"|vielleicht|möchte|quizás|quiero|peut-être|хочу)\b|想|打算|也许|たい|かも"
)
_NEGATED = re.compile(
    r"\b(?:not|never|no(?= \w)|cannot|dont|doesnt|cant|hates?|dislikes?|nicht|kein\w{0,2}|pas|não"
    r"|не)\b|n't\b|不|没|ない|ません"
)
_NO_DENIAL = re.compile(
    r"^no i\b|\b(?:can'?t (?:wait|believe|stop|help|get enough)|never (?:stop|forget|tire)|not only"
    r"|not sure|don'?t know|no wonder|no matter)"
)
_QUOTED = re.compile(r'["“](?:[^"”\s]{1,30} ){2,40}[^"”]{1,30}["”]')
_LONG_AGO = re.compile(
    r"\b(?:(?:in|back in) (?:19|20)\d\d|years ago|when (?:i|we) w(?:as|ere)|as a (?:kid"
    r"|child|teen))\b"
)
_ADDS = re.compile(r"\b(?:also|too|as well|another|extra|additional|auch|también|aussi)\b")
_STOPPED = [
    re.compile(pattern)
    for pattern in (
        r"\b(?:no longer|stopped(?! by| at| to| in| for)|quit|gave up(?! on)|given up(?! on)"
        r"|sold(?= (?:my|our|the|both) )|left(?! (?:my|the|a|it) |.*\b(?:at|for|in|on"
        r"|this|early)\b)"
        r"|cancell?ed|got rid of|broke up with|dropped out of|resigned from|used to(?= [a-z]+ )"
        r"|left(?= my job| the company)|instead of|(?:switched|moved|migrated"
        r"|changed)(?: away)? from"
        r"|moved out of|ya no|dejé de|não mais|parei de|arrêté de|больше не|бросил[аи]?)"
        r" (?P<what>.{2,60}?)(?= to | for | and | because | last | since | when | as |$)",
        r"(?:\bnot|n't|\bdont|\bdoesnt) (?P<what>.{2,60}?) any ?(?:more|longer)\b",
        r"^(?P<what>.{2,60}?) (?:is|was|got|has been) (?:cancell?ed|called off)",
        r"^(?P<what>.{2,60}?) (?:died|passed away)",
        r"\b(?:nicht mehr|ne \w+ plus) (?P<what>.{2,40})",
        r"\bkein\w{0,2} (?P<what>.{2,40}?) mehr\b",
        r"(?:不再|戒了|戒掉了?)(?P<what>.{1,12})",
        r"不(?P<what>.{2,12})了",
        r"(?P<what>.{2,12})[をは](?:やめ|辞め)(?:た|ました)",
    )
]
_DENIED = re.compile(
    r"(?:\bnot|n't|\bnever|\bhave?n?t) (?:\w+ )?$|\b(?:am|is|'m|get|got|getting) $"
)
_CHANGED = re.compile(
    r"\b(?:now(?! that)|nowadays|these days|actually|correction|instead|any ?more|no longer|changed"
    r"|switched|moved|relocated|rescheduled|postponed|pushed|increased|raised to|reduced|upgraded"
    r"|(?:up|down) to|turned|turns out|my new|a new job|just (?:got|reached|hit|became)"
    r"|jetzt|inzwischen"
    r"|(?:um)?gezogen|ahora|mudé|agora|mudei|maintenant|déménagé|теперь|переехал\w?)\b"
    r"|现在|搬|改|今は|引っ越|変わ|変更"
)
_RUNNING = re.compile(
    r"\b(?:so far|since|in total|total of|already|currently|usually|every|each|per|a (?:day|week"
    r"|month|year)|highest|best|record)\b|(?:'ve|\bhave|\bhas) (?:\w+ )?(?:been|\w+ed|\w+[nt])\b"
)
_PAST = re.compile(
    r"\b(?:was|were|had|did|went|took|got|bought|spent|ran|made|paid|saw|met|won|ate|gave|came"
    r"|drove|yesterday|ago|last (?:night|week|weekend|month|year|\w+day)|previously"
    r"|formerly|used to)\b"
    r"|(?:^|\b(?:i|we|he|she|they|just|recently|user) )\w{2,}[^e\W]ed\b"
)
_NOT_THE_SPEAKER = SECOND_PERSON | wordset(
    "he she they he's she's they're him them someone people everyone"
)
LIKE = "lik"  # stands for every verb of taste; `negated` tells them apart
_LIKING = terms("likes love enjoy hate dislike fan")
# They say that something changed, not what.
_SIGNALS = terms(
    "user owner remember days nowadays instead correction changed switched moved rescheduled update"
    " today yesterday last new far total usually speaking finally pm turns"
)


class Claim:
    """The asserted part of one sentence. Most are about no belief, so it is read on demand."""

    def __init__(self, clauses: list[str], of_others: bool) -> None:
        self._clauses, self._of_others = clauses, of_others
        self.text = ", ".join(clauses)
        self.terms = terms(self.text)

    @cached_property
    def topic(self) -> frozenset[str]:
        """The terms, less numbers and signals of change."""
        return frozenset(
            LIKE if term in _LIKING else term for term in without_numbers(self.terms) - _SIGNALS
        )

    @cached_property
    def names(self) -> frozenset[str]:
        return names(self.text) & self.topic

    @cached_property
    def others(self) -> frozenset[str]:
        """The relations that it mentions, such as "sister"."""
        return relations(self.text)

    @cached_property
    def slots(self) -> Slots:
        """The speaker's own."""
        values: Slots = {}
        for clause in () if self._of_others else self._clauses:
            for attribute, value, before in slots(clause):
                if not value <= self.stopped and _is_speaker(before):
                    values.setdefault(attribute, value)
        return values

    @cached_property
    def amounts(self) -> Amounts:
        return amounts(self.text)

    @cached_property
    def stopped(self) -> frozenset[str]:
        """What it says has ended."""
        return frozenset(t for clause in self._clauses for t in _stopped(fold(clause))) - _SIGNALS

    @cached_property
    def rejected(self) -> frozenset[str]:
        """The second half of "Max, not Rex"."""
        return terms(" ".join(c for c in self._clauses[1:] if c.startswith("not ")))

    @cached_property
    def personal(self) -> bool:
        return is_personal(self.text, words(self.text))

    @cached_property
    def hearsay(self) -> bool:
        """An order, or about "you", "she" or "they"."""
        spoken = words(self.text)
        return not self.personal and (is_order(spoken) or not _NOT_THE_SPEAKER.isdisjoint(spoken))

    @cached_property
    def negated(self) -> bool:
        return bool(_NEGATED.search(_NO_DENIAL.sub("", fold(self.text))))

    @cached_property
    def changed(self) -> bool:
        return bool(self.stopped or _CHANGED.search(fold(self.text)))

    @cached_property
    def running(self) -> bool:
        """A total or a habit, which a later figure replaces."""
        return bool(_RUNNING.search(fold(self.text)))

    @cached_property
    def long_ago(self) -> bool:
        return bool(_LONG_AGO.search(fold(self.text)))

    @cached_property
    def adds(self) -> bool:
        """It names one more, not one instead."""
        return bool(_ADDS.search(fold(self.text)))

    @cached_property
    def past(self) -> bool:
        return bool(_PAST.search(fold(self.text)))


@lru_cache(maxsize=2048)
def claims(text: str, of_others: bool = False) -> tuple[Claim, ...]:
    parts = sentences(_QUOTED.sub("", text[:1500]).replace("’", "'").replace("**", ""))[:12]
    found = (Claim(list(_asserted(sentence)), of_others) for sentence in parts)
    return tuple(claim for claim in found if claim.terms)


def _asserted(sentence: str) -> Iterator[str]:
    if _SUPPOSED.search(sentence.lower()):
        return
    clauses = [clause.strip() for clause in _CLAUSE_BREAK.split(sentence) if clause.strip()]
    if ends_in_question(sentence):
        clauses = clauses[:-1]
    for clause in clauses:
        if opens_question(clause):
            return
        wished = _WISHED.search(clause.lower())
        yield clause[: wished.start()] if wished else clause


def relations(text: str) -> frozenset[str]:
    if is_unspaced(text):
        return frozenset(
            RELATIONS[word] for word in RELATIONS if not word.isascii() and word in text
        )
    return frozenset(
        RELATIONS[bare] for word in words(text) if (bare := word.removesuffix("'s")) in RELATIONS
    )


def _stopped(clause: str) -> frozenset[str]:
    for pattern in _STOPPED:
        if (found := pattern.search(clause)) and not _DENIED.search(clause[: found.start()]):
            return terms(found["what"])
    return frozenset()


_BESIDE_THE_SUBJECT = _SIGNALS | terms(
    "week month year night weekend news big note forget officially started"
)


def _is_speaker(before: str) -> bool:
    """Whether the words before a verb leave the speaker as its subject, and do not deny it."""
    spoken = words(before)
    if _NEGATED.search(fold(before)) or "used" in spoken or "will" in spoken or relations(before):
        return False
    if is_unspaced(before):
        return not any(mark in before for mark in "他她彼你")
    if not _NOT_THE_SPEAKER.isdisjoint(spoken[-3:]):
        return False
    last = max((i for i, word in enumerate(spoken) if is_personal(word, [word])), default=-1)
    return terms(" ".join(spoken[last + 1 :])) <= _BESIDE_THE_SUBJECT

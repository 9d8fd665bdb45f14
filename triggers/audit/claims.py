"""Reads what a turn or an entry asserts, leaving out its questions, wishes and suppositions."""

import re
from collections.abc import Iterator
from functools import lru_cache

import msgspec

from triggers.audit.amounts import Amounts, amounts
from triggers.audit.slots import Slots, slots
from triggers.text.lexicon import RELATIONS, SECOND_PERSON, wordset
from triggers.text.speech import ends_in_question, is_order, is_personal, opens_question
from triggers.text.words import fold, is_unspaced, names, sentences, terms, without_numbers, words

_CLAUSE_BREAK = re.compile(
    r"(?<!\d), |, (?!\d)|; | [-–] |—|[，；、]| (?=(?:but|because|so|and) (?:i|we|my|now)\b)", re.I
)
_SUPPOSED = re.compile(
    r"\b(?:if(?! you)|unless|suppose|imagine|pretend|role-?play|hypothetically|let'?s say|wenn|если"
    r"|just kidding|jk)\b|如果|假如|もし",
    re.I,
)
_WISHED = re.compile(
    r"\b(?:might|maybe|perhaps|would|could|should|wish(?:es)?|hop(?:es?|ing)|want(?:s|ed)?|wanna"
    r"|(?:think(?:s|ing)?|thought|dream\w*) (?:of|about)|consider(?:s|ing)|plan(?:s|ning)? (?:to|on)"
    r"|(?:need|needs|trying|tries|tried|about|going) to|almost|nearly|wonder\w*|i'd|i'll"
    r"|vielleicht|möchte|quizás|quiero|peut-être|хочу)\b|想|打算|也许|たい|かも",
    re.I,
)
_NEGATED = re.compile(
    r"\b(?:not|never|no(?= \w)|cannot|dont|doesnt|cant|hates?|dislikes?|nicht|kein\w{0,2}|pas|não"
    r"|не)\b|n't\b|不|没|ない|ません"
)
_STOPPED = [
    re.compile(pattern)
    for pattern in (
        r"\b(?:no longer|stopped(?! by| at| to| in| for)|quit|gave up(?! on)|given up(?! on)|sold"
        r"|cancell?ed|got rid of|broke up with|dropped out of|resigned from|used to(?= [a-z]+ )"
        r"|left(?= my job| the company)|instead of|(?:switched|moved|migrated|changed)(?: away)? from"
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
    r"|(?:up|down) to|turned|my new|a new job|just (?:got|reached|hit|became)|jetzt|inzwischen"
    r"|(?:um)?gezogen|ahora|mudé|agora|mudei|maintenant|déménagé|теперь|переехал\w?)\b"
    r"|现在|搬|改|今は|引っ越|変わ|変更"
)
_RUNNING = re.compile(
    r"\b(?:so far|since|in total|total of|already|currently|usually|every|each|per|a (?:day|week"
    r"|month|year)|highest|best|record)\b|(?:'ve|\bhave|\bhas) (?:\w+ )?(?:been|\w+ed|\w+[nt])\b"
)
_PAST = re.compile(
    r"\b(?:was|were|had|did|went|took|got|bought|spent|ran|made|paid|saw|met|won|ate|gave|came"
    r"|drove|yesterday|ago|last (?:night|week|weekend|month|year|\w+day)|previously|formerly|used to)\b"
    r"|(?:^|\b(?:i|we|he|she|they|just|recently|user) )\w{2,}[^e\W]ed\b"
)
_OTHERS = wordset("he she they he's she's they're him them someone people everyone")
_LIKING = dict.fromkeys(terms("love enjoy hate dislike fan"), "lik")
# They say that something changed, not what.
_SIGNALS = terms(
    "user owner remember days nowadays instead correction changed switched moved rescheduled update"
    " today yesterday last new far total usually speaking finally"
)


class Claim(msgspec.Struct, frozen=True):
    """The asserted part of one sentence."""

    text: str
    terms: frozenset[str]
    topic: frozenset[str]  # the terms, less numbers and signals of change
    names: frozenset[str]
    others: frozenset[str]  # the relations that it mentions, such as "sister"
    slots: Slots  # of the speaker
    amounts: Amounts
    stopped: frozenset[str]  # what it says has ended
    personal: bool
    hearsay: bool  # about "you", "she" or "they"
    negated: bool
    changed: bool
    running: bool  # a total or a habit, which a later figure replaces
    past: bool


@lru_cache(maxsize=4096)
def claims(text: str) -> tuple[Claim, ...]:
    found = []
    for sentence in sentences(text[:1500].replace("’", "'").replace("**", ""))[:12]:
        clauses = list(_asserted(sentence))
        if terms(asserted := ", ".join(clauses)):
            found.append(_read(asserted, clauses))
    return tuple(found)


def _asserted(sentence: str) -> Iterator[str]:
    if _SUPPOSED.search(sentence):
        return
    clauses = [clause.strip() for clause in _CLAUSE_BREAK.split(sentence) if clause.strip()]
    if ends_in_question(sentence):
        clauses = clauses[:-1]
    for clause in clauses:
        if opens_question(clause):
            return
        wished = _WISHED.search(clause)
        yield clause[: wished.start()] if wished else clause


def _read(text: str, clauses: list[str]) -> Claim:
    folded, spoken = fold(text), words(text)
    found = terms(text)
    personal = is_personal(text, spoken)
    topic = without_numbers(found) - _SIGNALS
    stopped = frozenset(term for clause in clauses for term in _stopped(fold(clause)))
    values: Slots = {}
    for clause in clauses:
        for attribute, value, before in slots(clause):
            if not value <= stopped and _is_speaker(before):
                values.setdefault(attribute, value)
    return Claim(
        text=text,
        terms=found,
        topic=frozenset(_LIKING.get(term, term) for term in topic),
        names=names(text) & topic,
        others=relations(text),
        slots=values,
        amounts=amounts(text),
        stopped=stopped - _SIGNALS,
        personal=personal,
        hearsay=not personal
        and (is_order(spoken) or not (_OTHERS | SECOND_PERSON).isdisjoint(spoken)),
        negated=bool(_NEGATED.search(folded.removeprefix("no "))),
        changed=bool(stopped or _CHANGED.search(folded)),
        running=bool(_RUNNING.search(folded)),
        past=bool(_PAST.search(folded)),
    )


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
    "week month year night weekend news big note forget officially"
)


def _is_speaker(before: str) -> bool:
    """Whether the words before a verb leave the speaker as its subject, and do not deny it."""
    spoken = words(before)
    if _NEGATED.search(fold(before)) or "used" in spoken or "will" in spoken or relations(before):
        return False
    if is_unspaced(before):
        return not any(mark in before for mark in "他她彼你")
    if not (_OTHERS | SECOND_PERSON).isdisjoint(spoken[-3:]):
        return False
    last = max((i for i, word in enumerate(spoken) if is_personal(word, [word])), default=-1)
    return terms(" ".join(spoken[last + 1 :])) <= _BESIDE_THE_SUBJECT

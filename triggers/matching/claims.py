"""Reads a sentence: its terms, which of them it denies, and which it only asks or supposes."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from triggers.matching.amounts import Amounts, amounts, in_digits
from triggers.matching.attributes import Slots, may_have_slots, slots
from triggers.text.lexicon import RELATIONS, SECOND_PERSON, wordset
from triggers.text.speech import ends_in_question, is_order, is_personal, opens_question
from triggers.text.words import fold, is_unspaced, names, sentences, terms, terms_of, words

_MOST_READ, _MOST_SENTENCES, _SHORT = 1500, 12, 160
_CLAUSE_BREAK = re.compile(
    r"(?<!\d), |, (?!\d)|; |[.!?] | [-–] |—|[，；、(]"
    r"| (?=(?:but|because|so) |and (?:i|we|my|now)\b)",
    re.I,
)
_QUOTED = re.compile(r'["“](?:[^"”\s]{1,30} ){2,40}[^"”]{1,30}["”]')
_SUPPOSED = re.compile(
    r"^if(?! you)\b|\b(?:suppose|imagine|pretend|role-?play|hypothetically|let'?s say|wenn|если"
    r"|just kidding|jk)\b|如果|假如|もし"
)
_REQUEST = re.compile(  # a standing wish, however politely it is put
    r"\b(?:(?:can|could|would|will) (?:you|u)(?: please)?(?= (?:always|never|not|stop|avoid|keep"
    r"|remember)\b)|i(?:'d| would)? (?:want|like|need) you to|i(?:'d| would)(?= prefer| rather))",
    re.I,
)
_WISHED = re.compile(
    r"\b(?:if(?! you)|unless|might|maybe|perhaps|would|could|should|wish(?:es)?|hop(?:es?|ing)"
    r"|want(?:ed)?|wants(?= to (?!be \w+ed\b))|goal(?=:| is)|wanna"
    r"|(?:think(?:s|ing)?|thought|dream\w*) (?:of|about)|consider(?:s|ing)"
    r"|plan(?:s|ning)? (?:to|on)|(?:needs?|trying|tries|tried|about|aims?) to|almost|nearly"
    r"|(?<=[mse] )going to(?-i:(?! [A-Z]| the))|wonder\w*|i'd(?! like (?!to))|i'll(?! be)"
    r"|asked|vielleicht|möchte|quizás|quiero|peut-être|хочу)\b|想|打算|也许|たい|かも",
    re.I,
)
_DENIES = re.compile(
    r"(?:\b(?:not(?! only| sure)|never(?! stop| forget)|no(?! i\b| wonder| matter)|cannot|dont"
    r"|doesnt|cant|non|without|hates?|dislikes?|avoids?|skip|stop|nothing|zero"
    r"|nicht|kein\w{0,2}|pas|não|не)\b"
    r"|n't(?! wait| believe| stop| help| get enough| know| forget)|不|没)(?P<what>.+)"
    r"|^(?P<before>.{1,60}?)(?:[ -]free\b|: (?:no|none|false)$|ない|ません)"
)
_ENDS = [
    re.compile(pattern)
    for pattern in (
        r"\b(?:no longer|no more|stopped(?! by| at| to| in| for)|quit|g[ai]ven? up(?! on)|ex"
        r"|former(?:ly)?|sold(?= (?:my|our|the|both) )"
        r"|left(?![ -]hand| (?:a|it) |.*\b(?:at|for|in|on|this)\b)"
        r"|cancell?ed|got rid of|ditched|dropped(?! .*\b(?:at|off)\b)"
        r"|(?:broke|split) up with|resigned from|used to|instead of"
        r"|(?:switched|moved|migrated|changed)(?: away)? from|moved out of|(?:came|gone) off"
        r"|ya no|dejé de|não mais|parei de|arrêté de|больше не|бросил[аи]?|nicht mehr|ne \w+ plus)"
        r"[ -](.{2,60}?)(?= to | into | for | and | last | since | when | as |$)",
        r"(?:\bnot|n't|\bdont|\bdoesnt|\bkein\w{0,2}) (.{2,60}?) (?:any ?(?:more|longer)|mehr)\b",
        r"^(.{2,60}?)(?: (?:is|was|got|has been) (?:cancell?ed|called off|gone|over)\b| died"
        r"| passed away|'s gone\W*$)",
        r"(?:不再|戒了|戒掉了?)(.{1,12})|不(.{2,12})了|(.{2,12})[をは](?:やめ|辞め)(?:た|ました)",
    )
]
_NOT_ENDED = re.compile(r"(?:\bnot|n't|\bnever) (?:\w+ )?$|\b(?:am|is|'m|get|got|getting) $")
# Each is a feature of both sides; the fitted weights say what it counts for.
CUES = {
    "changed": r"\b(?:now(?! that)|nowadays|these days|any ?more"
    r"|no longer|changed|switched|moved|relocated|rescheduled|postponed|pushed|increased|raised to"
    r"|reduced|upgraded|(?:up|down) to|turned|turns out|my new|a new job|going forward"
    r"|after all"
    r"|just (?:got|reached|hit|became)|jetzt|inzwischen|(?:um)?gezogen|ahora|mudé|agora|mudei"
    r"|maintenant|déménagé|теперь|переехал\w?)\b|现在|搬|改|今は|引っ越|変わ|変更",
    "corrects": r"\b(?:actually|correction|instead|in fact|i meant?)\b|^no,",
    "running": r"\b(?:so far|since|total|already|currently|highest|best|record|times)\b"
    r"|(?:'ve|\bhave|\bhas) (?:\w+ )?(?:been|\w+ed|\w+[nt])\b",
    "habit": r"\b(?:usually|always|every|each|per|a (?:day|week|month|year)|favou?rite|\w+days)\b",
    "past": r"\b(?:was|were|had|did|didn't|went|took|got|bought|spent|ran|made|paid|saw|met|won|ate"
    r"|gave|came|drove|recent(?:ly)?|previous(?:ly)?)\b"
    r"|(?:^|\b(?:i|we|he|she|they|just|user) )\w{2,}[^e\W]ed\b",
    "occasion": r"\b(?:yesterday|today|tonight|tomorrow|ago|here|(?:last|this) (?:night|morning"
    r"|time|week|weekend|month|year|\w+day))\b",
    "long ago": r"\b(?:in (?:19|20)\d\d|years ago|when (?:i|we) w(?:as|ere)"
    r"|as a (?:kid|child|teen))\b",
    "singles out": r"\bit(?:'?s| is| was) (?:\w+ ){1,3}(?:that|where|who) |, not ",
    "again": r"\b(?:again|back)\b",
    "adds": r"\b(?:also|too|as well|another|extra|additional|second|auch|también|aussi)\b",
}
_CUES = [(name, re.compile(pattern)) for name, pattern in CUES.items()]
_NOT_THE_SPEAKER = SECOND_PERSON | wordset(
    "he she they he's she's they're him them someone people everyone"
)
# They say who speaks or that something changed, and not what is so.
_FILLER = terms(
    "user owner remember rember remeber memory forget note nowadays instead correction changed"
    " switched moved rescheduled update today yesterday last new far total usually speaking finally"
    " turns oclock money true false none called named"
)
_BESIDE_THE_SUBJECT = _FILLER | terms(
    "day week month year night weekend news big officially started"
)
_PEOPLE = (
    {word: word for word in wordset("""
        classmate housemate lodger tenant nanny sibling grandson
        granddaughter godson stepson stepdaughter stepdad stepmum toddler baby child
    """)}
    | {"gran": "grandmother", "nan": "grandmother", "nana": "grandmother", "mate": "friend"}
    | {"grandad": "grandfather", "hubby": "partner", "auntie": "aunt", "fiancée": "partner"}
    | {"neighbours": "neighbor", "neighbors": "neighbor", "kids": "child", "kid": "child"}
    | {"children": "child", "friends": "friend", "mam": "mother"}
    | RELATIONS
)  # fmt: skip
LIKE = "lik"  # stands for every verb of taste; `denied` tells them apart
_SAME_TERM = (
    dict.fromkeys(terms("likes love enjoy hate dislike fan prefer fond"), LIKE)
    | {terms_of(word)[0]: person for word, person in _PEOPLE.items() if terms_of(word)}
    | {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "annual": "year"}
)


class Claim:
    """One sentence, or a few short ones. Most are about no entry, so it is read on demand."""

    def __init__(self, text: str, of_others: bool = False) -> None:
        self.text, self._of_others = text, of_others
        self.words = _content(in_digits(fold(text)))  # each term with its word, in order
        self.terms = frozenset(self.words)

    @cached_property
    def clauses(self) -> list[str]:
        return [clause.strip() for clause in _CLAUSE_BREAK.split(self.text) if clause.strip()]

    @cached_property
    def clause_terms(self) -> list[frozenset[str]]:
        return [_terms(c) for c in self.clauses] if self.clauses[1:] else [self.terms]

    @cached_property
    def asserted(self) -> list[str]:
        """The clauses, less questions, wishes, suppositions and quotations."""
        found = []
        for spoken in sentences(_QUOTED.sub("", self.text)):
            sentence = _REQUEST.sub("", spoken).rstrip("?") if _REQUEST.search(spoken) else spoken
            clauses = [] if _SUPPOSED.search(sentence.lower()) else _CLAUSE_BREAK.split(sentence)
            for clause in clauses[:-1] if ends_in_question(sentence) else clauses:
                if opens_question(clause.strip()):
                    break
                found.append(_WISHED.split(clause, 1)[0].strip())
        return [clause for clause in found if clause]

    @cached_property
    def unsure(self) -> frozenset[str]:
        if self.asserted == self.clauses:
            return frozenset()
        return self.terms - _terms(", ".join(self.asserted))

    @cached_property
    def topic(self) -> frozenset[str]:
        """The asserted terms, less numbers."""
        return self.terms - self.unsure - self.numbers

    @cached_property
    def ended(self) -> frozenset[str]:
        return _terms(" ".join(_ended(fold(clause)) for clause in self.asserted))

    @cached_property
    def denied(self) -> frozenset[str]:
        """With what has ended. Of "Tom is my stepson, not my son", only "son"."""
        found = (_DENIES.search(fold(clause)) for clause in self.clauses)
        return self.ended | _terms(" ".join(f["what"] or f["before"] for f in found if f))

    @cached_property
    def negated(self) -> bool:
        return bool(self.denied - self.ended - self.unsure)

    @cached_property
    def cues(self) -> frozenset[str]:
        text = fold(", ".join(self.asserted))
        found = {name for name, cue in _CUES if cue.search(text)}
        spoken = words(text)
        if is_personal(text, spoken):
            found.add("personal")
        elif is_order(spoken):
            found.add("order")
        elif not _NOT_THE_SPEAKER.isdisjoint(spoken):
            found.add("hearsay")
        return frozenset(found)

    @cached_property
    def announces_change(self) -> bool:
        return bool(self.ended) or not self.cues.isdisjoint(("changed", "corrects"))

    @cached_property
    def numbers(self) -> frozenset[str]:
        return frozenset(term for term in self.terms if term[0].isdigit())

    @cached_property
    def amounts(self) -> Amounts:
        return amounts(in_digits(fold(", ".join(self.asserted))))

    @cached_property
    def names(self) -> frozenset[str]:
        return names(self.text.replace(": ", ". ")) & self.terms

    @cached_property
    def others(self) -> frozenset[str]:
        """The relations that it mentions, such as "sister"."""
        return relations(self.text)

    @cached_property
    def slots(self) -> Slots:
        """The speaker's own."""
        values: Slots = {}
        for clause in self.asserted if not self._of_others and may_have_slots(self.text) else ():
            for attribute, value, before in slots(clause):
                if not value <= self.denied and _is_speaker(before):
                    values.setdefault(attribute, value)
        return values


@lru_cache(maxsize=2048)
def claims(text: str, of_others: bool = False) -> tuple[Claim, ...]:
    """One for each sentence, and first one for the whole of a short text that has several."""
    text = text[:_MOST_READ].replace("’", "'").replace("**", "").replace("_", " ")
    parts = [part for sentence in sentences(text) for part in sentence.split("; ")]
    whole = [" ".join(text.split())] if parts[1:] and len(text) <= _SHORT else []
    found = (Claim(part, of_others) for part in (*whole, *parts[:_MOST_SENTENCES]))
    return tuple(claim for claim in found if claim.terms)


def all_terms(text: Iterable[Claim]) -> frozenset[str]:
    return frozenset([term for claim in text for term in claim.terms])


def relations(text: str) -> frozenset[str]:
    if is_unspaced(text):
        return frozenset(RELATIONS[w] for w in RELATIONS if not w.isascii() and w in text)
    return frozenset(
        _PEOPLE[bare] for word in words(text) if (bare := word.removesuffix("'s")) in _PEOPLE
    )


def _content(plain: str) -> dict[str, str]:
    return {
        _SAME_TERM.get(term, term): word
        for word in words(plain)
        for term in terms_of(word)
        if term not in _FILLER
    }


def _terms(text: str) -> frozenset[str]:
    return frozenset(_content(in_digits(fold(text))) if text.strip() else ())


def _ended(clause: str) -> str:
    for pattern in _ENDS:
        if (found := pattern.search(clause)) and not _NOT_ENDED.search(clause[: found.start()]):
            return found[found.lastindex or 0]
    return ""


def _is_speaker(before: str) -> bool:
    """Whether the words before a verb leave the speaker as its subject."""
    spoken = words(before)
    if "used" in spoken or "will" in spoken or relations(before):
        return False
    if is_unspaced(before):
        return not any(mark in before for mark in "他她彼你")
    if not _NOT_THE_SPEAKER.isdisjoint(spoken[-3:]):
        return False
    last = max((i for i, word in enumerate(spoken) if is_personal(word, [word])), default=-1)
    return terms(" ".join(spoken[last + 1 :])) <= _BESIDE_THE_SUBJECT

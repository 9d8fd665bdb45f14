"""Attributes that have one value at a time, so that a new value replaces the old one."""

import re
from collections.abc import Iterator

from triggers.text.lexicon import FUNCTION_WORDS, wordset
from triggers.text.words import is_unspaced, terms, words

_VALUE = r"(?P<value>[^,.;!?()\n，。]{1,60})"
_PHRASES = [
    (attribute, re.compile(phrase, re.I))
    for attribute, phrase in (
        (
            "home",
            r"\b(?:(?:lives?|living|resides?|based|settled) (?:now )?in"
            r"|(?:moved|relocated) (?:back |house |over )?(?:from (?:[\w-]+ ){1,3})?to"
            r"|(?:wohn|leb)[et] (?:jetzt |nun )?in|viv[oe] (?:ahora )?(?:en|a)"
            r"|mor[oa] (?:agora )?em"
            r"|mud(?:é|ó|ado|amos) a|mud(?:ei|ou) para|habite (?:maintenant )?à|déménagé à"
            rf"|abit[oa] a|woon?t? in|жив(?:у|[её]т) (?:теперь )?в|переехал[аи]? в) {_VALUE}",
        ),
        ("home", r"\bnach (?P<value>[\w -]{2,30}) (?:um)?gezogen"),
        ("home", r"(?:住在|搬到了?|搬去了?)(?P<value>[^，。,.了]{2,8})"),
        ("home", r"(?P<value>[\u30a0-\u9fff]{2,8})(?:に住んで|に引っ越しました|に引っ越した|在住)"),
        (
            "employer",
            r"\b(?:(?:works?|employed) (?:now )?(?:as an? (?:\w+ ){1,3})?(?:at|for|by)"
            r"|(?:new job|started (?:working|a job)|now working"
            r"|got a job) (?:as an? (?:\w+ ){1,3})?at"
            r"|arbeitet? (?:jetzt )?bei|trabaj[oa] (?:ahora )?(?:en|para)|trabalh[oa] n[ao]"
            rf"|travaille (?:maintenant )?chez|работа(?:ю|ет) в) {_VALUE}",
        ),
        ("employer", r"在(?P<value>[^，。,.在]{2,10})(?:工作|上班)"),
        ("job", rf"\b(?:works?|working|new job) (?:now )?as an? {_VALUE}"),
        ("car", rf"\bdrives? an? {_VALUE}"),
        ("name", rf"\b(?:call me|goes by|go by) {_VALUE}"),
        (
            "age",
            r"\b(?:turned |aged? |i'?m |i am |is )(?P<value>\d\d?)(?: years old| now"
            r"| today|[,.!]|$)",
        ),
        ("age", r"\b(?P<value>\d\d?) years old"),
        (
            "diet",
            r"\b(?P<value>vegan|vegetarian|pesc[ae]tarian)(?: now| these days| since|[,.!]|$)",
        ),
    )
]
# A clause with none of these fits no phrase.
_PHRASE_PARTS = re.compile(
    r"liv|resid|based|settled|moved|relocated|wohn|leb|viv|mor[oa]|mud|abit|woon|gezogen|nagé|work"
    r"|employed|job|arbeit|traba|travail|drive|call me| by |veg|pesc|жив|переех|работ"
    r"|住|搬|引っ越|在|years old|ed \d|age \d|m \d|is \d"
)
_LINKS = (":", "：", " is ", " are ", "changed to")
# Only these are proper names in every case; "live in fear" and "moved to tears" are no address.
_NAMED = wordset("home employer name")
_NO_NAME = wordset("""
    fear hope peace tears bed town home work sleep night day morning least once times next another
    new different hours free fun myself tomorrow later back step production prod staging main
    monday tuesday wednesday thursday friday saturday sunday january february march april may june
    july august september october november december
""")
_LABELLED = re.compile(
    r"(?:^(?P<label>[^:：\n]{1,40})(?:: |：)"
    r"|(?:\b(?:my|our|his|her|their)|(?<=\w)'s|^) ?(?P<noun>(?:[^\W\d][\w'-]* ){1,4}?)"
    rf"(?:is|are|(?:has )?changed to) (?:now |actually |called |named )?){_VALUE}",
    re.I,
)
_SAME_ATTRIBUTE = {
    frozenset(terms(label)): attribute
    for attribute, labels in {
        "home": "city,location,home,residence,home city,lives in,wohnort,ciudad,ville,город,城市",
        "employer": "employer,company,workplace,works at",
        "job": "job,occupation,profession,role,job title",
        "car": "car,vehicle",
        "name": "name,preferred name,first name,full name",
        "age": "age",
        "diet": "diet",
    }.items()
    for label in labels.split(",")
}
ATTRIBUTES = frozenset(_SAME_ATTRIBUTE.values())
_NOT_THE_LABEL = terms("new current user owner number")
_SINGLE = terms("favorite timezone zone address email phone birthday editor language")
_MANY = terms("note notes fact todo task like love friend hobby goal idea update interest allergy")
# Teams move to Postgres as people move to York.
_SOFTWARE = wordset(
    "backend frontend database db repo server code stack framework version branch api plan tier "
    "linux windows macos mac ubuntu debian fedora arch nixos android ios iphone python rust golang "
    "javascript typescript kotlin react vue postgres postgresql mysql sqlite docker kubernetes aws "
    "azure gcp github gitlab vim neovim emacs vscode obsidian notion slack discord telegram signal "
    "gmail firefox chrome claude chatgpt gemini ollama"
)
_CONTACT = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,80}\w|\+?\d[\d ()-]{6,18}\d")
_ARTICLES = wordset("a an the")

Slots = dict[str, frozenset[str]]


def may_have_slots(text: str) -> bool:
    return _may_fit_a_phrase(text) or _may_have_a_label(text)


def _may_fit_a_phrase(text: str) -> bool:
    return _PHRASE_PARTS.search(text.lower()) is not None


def _may_have_a_label(text: str) -> bool:
    return any(map(text.lower().__contains__, _LINKS))


def slots(clause: str) -> Iterator[tuple[str, frozenset[str], str]]:
    """Each attribute that the clause gives a value, the value's terms, and the words before."""
    for attribute, phrase in _PHRASES if _may_fit_a_phrase(clause) else ():
        if attribute == "home" and not _SOFTWARE.isdisjoint(words(clause)):
            continue
        if (found := phrase.search(clause)) and (value := _value(found["value"], attribute)):
            yield attribute, value, clause[: found.start()]
    if _may_have_a_label(clause) and (found := _LABELLED.search(clause)):
        label = found["label"] or found["noun"]
        attribute = attribute_of(label)
        named = found["value"][0].isupper() or found["value"][0].isdigit()
        single = not _SINGLE.isdisjoint(terms(label)) or attribute == "name"
        contact = _CONTACT.match(clause, found.start("value"))
        if attribute and contact:
            exact = re.sub(r"[ ()-]", "", contact[0].lower())
            yield attribute, frozenset({exact}), clause[: found.start()]
        elif attribute and (found["label"] or named or single):
            before = clause[: found.start()]
            if value := _value(found["value"], "" if found["label"] else attribute):
                yield attribute, value, before


def attribute_of(label: str) -> str:
    found = terms(label.replace("_", " ")) - _NOT_THE_LABEL
    if found & _MANY:
        return ""
    return _SAME_ATTRIBUTE.get(found) or " ".join(sorted(found))


def is_single(attribute: str) -> bool:
    """Whether two values cannot both be true, as they can for "project" or "doctor"."""
    return attribute in ATTRIBUTES or not _SINGLE.isdisjoint(attribute.split())


def _value(text: str, attribute: str) -> frozenset[str]:
    """The terms up to the first function word."""
    spoken = words(text)
    if spoken and spoken[0] in _ARTICLES:
        spoken = spoken[1:]
    length = next((i for i, word in enumerate(spoken) if word in FUNCTION_WORDS), len(spoken))
    spoken = spoken[: min(length, 4)]
    if attribute in _NAMED and spoken and not is_unspaced(text):
        capitals = {word.casefold() for word in re.findall(r"\w+", text) if word[0].isupper()}
        if named := [word for word in spoken if word in capitals]:
            spoken = [] if named[0] in _NO_NAME - {"new"} else named
        elif words(text)[0] in _ARTICLES or spoken[0] in _NO_NAME or spoken[0][0].isdigit():
            return frozenset()
    return terms(" ".join(spoken))

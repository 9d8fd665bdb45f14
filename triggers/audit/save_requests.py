"""Requests to remember, claims to have saved, and whether the beliefs have met them."""

import re

from triggers.audit.index import Index
from triggers.audit.state import Promise
from triggers.domain.settings import MINUTE
from triggers.matching.claims import Claim, claims
from triggers.matching.matcher import compare_claims
from triggers.text.lexicon import SECOND_PERSON
from triggers.text.speech import ends_in_question, is_personal
from triggers.text.words import is_unspaced, names, sentences, terms, words

GRACE = 10 * MINUTE

_LEAD = r"(?:^|[,;:–—-] )(?:(?:oh|ok|okay|and|also|so|hey|btw|just|but),? ){0,3}"
_PLAINLY_ASKED = re.compile(
    r"\b(?:please|pls|plz|(?:can|could|will|would) (?:you|u)(?: please)?|(?:want|need|like) you to)"
    r",? (?:also )?(?:remember|memori[sz]e|make a note)\b(?! (?:when|what|how|where|who|if|to)\b)"
    rf"|{_LEAD}(?:please )?(?:(?:save|add|store|put|write|commit) [^.!?]{{0,80}}?(?:to|in|into) "
    r"(?:your (?:long-term )?(?:memory|notes)|(?<=to )memory(?=[:.,!]|$| that))"
    r"|(?:update your memory|make a note|note (?:this |that )?down|for future reference)\b"
    r"|remember(?: this| that)?(?::| for (?:next time|later|the future)))"
    r"|\bmerke? dir\b|\b(?:souviens|rappelle)-toi que|\bretiens que|\brecuerda que"
    r"|\bricorda(?:ti)? che"
    r"|\blembre(?:-se)? (?:de )?que|\bonthoud dat|\bзапомни|(?:^|[请請，,]|帮我)(?:记住"
    r"|記住|记一下)"
    r"|覚えておいて|覚えといて|기억해 ?(?:줘|주세요|둬)",
    re.I,
)
_ASKED = re.compile(
    rf"{_LEAD}(?:please )?(?:remember|rember|remeber|(?:don'?t|do not) forget)"
    r"(?: that|,|(?= (?:i|i'm|im|my|we|our|this)\b))(?P<what>.*)",
    re.I,
)
_REMINISCING = re.compile(
    r"\b(?:that (?:time|day|night)|when (?:i|we)|(?:told|showed) you)\b", re.I
)
_PEP_TALK = re.compile(
    r"\W*(?:i'm|i am|we're|we are|i'll be) (?:always )?(?:here|there|in this)", re.I
)
_WISH = re.compile(r"i (?:want|need|prefer|like)\b", re.I)
_THE_MEMORY = r"(?:my |your |the )?(?:long-term )?(?:memory|memories|MEMORY\.md|USER\.md|beliefs)"
_PLAINLY_CLAIMED = re.compile(
    r"(?:^|\bi(?:'ve| have)? (?:just |now |also )?)(?:(?:saved|added|stored|noted|recorded|written"
    rf"|committed) [^.!?]{{0,80}}?(?:to|in) (?:{_THE_MEMORY}|my notes|your profile)"
    rf"|updated (?:{_THE_MEMORY}|my notes|your profile))(?! (?:usage|limit|leak|cache|alloc))"
    r"|^memory (?:updated|saved)|(?:我|已经?)(?:记住|记下)了|已记住|覚えました"
    r"|覚えておきます|记住了"
    r"|\bhabe? (?:es |das )?mir (?:das |es )?gemerkt|\blo recordaré"
    r"|\bje m'en souviendrai|\bя запомнил",
    re.I,
)
_CLAIMED = re.compile(
    r"\bi(?:'ve| have)? (?:just |now )?(?:(?:saved|noted|stored|recorded) (?:that|this|it|your \w+)"
    r"(?! (?:to|as|in|at|under|file)\b)|made a note)\b|\bi(?:'ll| will) remember\b"
    r"|^(?:\w+[,!—–-] ?){0,2}saved[.!]",
    re.I,
)
_NOT_DONE = re.compile(
    r"\b(?:if|once|not|never|unable|couldn't|can't|haven't|earlier|already)\b", re.I
)
_ASKING = terms(
    "remember rember remeber memorize memory forget note save add store future reference update"
    " want need merk merke recuerda retiens souviens запомни 记住 请记住 覚えて 기억해"
)
_MAY_ASK = re.compile(
    r"rem|mem|note|forget|futur|merk|-toi|retiens|recu|ricor|lembr|onth|[^\0-\u03ff]"
)
_MAY_CLAIM = (
    *("saved", "note", "memor", "remember", "stored", "record", "profile", "beliefs", "user.md"),
    *("gemerkt", "souvien", "запомнил", "记", "覚え"),
)


def request_in(text: str) -> str | None:
    """The part of an owner's turn that asks to have something remembered."""
    if not _MAY_ASK.search(text.lower()):
        return None
    parts = sentences(text.replace("’", "'"))
    for place, sentence in enumerate(parts):
        if _PLAINLY_ASKED.search(sentence) or _asks(sentence):
            if len(substance(sentence)) >= 2 or len(parts) == 1:
                return sentence
            return " ".join(
                parts[max(0, place - 1) : place + 2]
            )  # "Remember that." points next door
    return None


def _asks(sentence: str) -> bool:
    """People also say "remember" to reminisce and to encourage."""
    found = _ASKED.search(sentence)
    if not found or ends_in_question(sentence) or _REMINISCING.search(sentence):
        return False
    what, spoken = found["what"].strip(), words(found["what"])
    if not terms(what):
        return len(spoken) <= 1
    if _WISH.match(what):
        return True
    if _PEP_TALK.match(what) or not SECOND_PERSON.isdisjoint(spoken):
        return False
    specific = names(f"and {what}") or any(word[0].isdigit() for word in spoken)
    return bool(specific) or is_personal(what, spoken) or spoken[0] == "the"


def claims_saving(reply: str, owner_said: str, used_tools: bool) -> bool:
    """With other tools at work, a bare "I've saved it" is likely about a file."""
    reply = reply if len(reply) <= 1200 else f"{reply[:800]}\n{reply[-400:]}"
    lowered = reply.lower()
    if not any(map(lowered.__contains__, _MAY_CLAIM)):
        return False
    for sentence in sentences(reply.replace("’", "'")):
        if ends_in_question(sentence) or _NOT_DONE.search(sentence):
            continue
        if _PLAINLY_CLAIMED.search(sentence):
            return True
        if not used_tools and _CLAIMED.search(sentence):
            advice = not SECOND_PERSON.isdisjoint(words(owner_said)) and "thank" in lowered
            return not advice and any(_is_about_self(claim) for claim in claims(owner_said))
    return False


def _is_about_self(claim: Claim) -> bool:
    return claim.terms != claim.unsure and claim.cues.isdisjoint(("hearsay", "order"))


def substance(text: str) -> frozenset[str]:
    return terms(text) - _ASKING


def already_held(promise: Promise, index: Index) -> bool:
    said = claims(promise.quote.text)
    return any(compare_claims(said, belief.claims).surely_holds for belief in index.near(said))


def can_be_compared(promise: Promise, index: Index) -> bool:
    """Not if it names nothing, or if the beliefs are kept in another script."""
    text = promise.quote.text
    scripts = {_script(belief.entry.text) for belief in index.beliefs[:50]}
    return len(substance(text)) >= 2 and (not scripts or _script(text) in scripts)


def _script(text: str) -> str:
    if is_unspaced(text):
        return "unspaced"
    return "other" if any("\u0370" <= character < "\u1e00" for character in text) else "latin"

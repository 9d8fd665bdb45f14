"""How much a turn tells about its speaker. The weights are round numbers, not fitted."""

import math
import re
from functools import lru_cache

from triggers.text.dates import MONTHS, WEEKDAYS
from triggers.text.lexicon import CHATTER, PLEASANTRIES, RELATIONS, SECOND_PERSON, wordset
from triggers.text.speech import ends_in_question, is_order, is_personal, opens_question
from triggers.text.words import fold, is_unspaced, names, sentences, terms_of, words

_WHEN = (frozenset(MONTHS) | frozenset(WEEKDAYS)) - {"may", "mar", "mai"} | wordset("""
    yesterday tonight tomorrow ago recently lately last week weeks weekend month months year years
    summer winter spring autumn gestern woche monat jahr ayer mañana semana mes año hier demain
    semaine mois ontem amanhã вчера завтра неделе месяце году
""")
_HAPPENED = re.compile(
    r"\b(?:i|we)(?:'ve| have| had)?(?: (?:just|also|finally|recently|even|actually|already))? "
    r"(?:\w{2,}[^e\W]ed|got|went|took|had|bought|made|met|ran|won|lost|found|saw|began"
    r"|did|sold|left"
    r"|quit|wrote|read|broke|became|spent|gave|been \w+ing)\b"
    r"|^(?:just |finally |recently )?(?:got|went|took|bought|started|finished|joined"
    r"|moved|signed)\b"
)
_STANDING = re.compile(
    r"\b(?:i(?:'m| am|m) (?:an? |from |allergic|pregnant|moving|planning|training|learning|studying"
    r"|working|starting|getting)|(?:i|we) (?:\w+ly |always |never |don't "
    r"|do not )?(?:live|work|study"
    r"|own|have an?|prefer|hate|eat|drink|use|play|teach|drive|can't (?:eat|stand))|favou?rite"
    r"|my (?:new|name|job|birthday|goal|kids?|family)|call me|allerg\w+|diagnosed)\b"
)
_CORRECTS = re.compile(
    r"\b(?:no longer|any ?more|from now on|correction|i meant|that's (?:wrong|not right)|instead of"
    r"|turn(?:s|ed) out|you were (?:right|wrong)|came true|as (?:you )?predicted|switched|moved to"
    r"|remember (?:that|this|my|i)|nicht mehr|merk dir|ya no|recuerda que|больше не|запомни)\b"
    r"|^(?:no|actually), |不再|其实|记住|搬到|実は|覚えて|引っ越|やめ|기억해|이사"
)
# However briefly it is put, this outranks a long anecdote.
_INSISTS = re.compile(
    r"(?:^|please |[,:] )(?:remember|don't forget),? (?:that )?(?:my|i|i'm|we|our)\b|from now on"
    r"|\bi(?:'m| am)? (?:no longer|(?:not|don't) [\w ]{2,40} any ?more)|i'?m allergic"
    r"|merk dir|recuerda que|запомни|记住|覚えておいて|기억해"
)
_UNSPACED_WHEN = re.compile(
    "昨[天日]|明[天日]|[上下]个?[周月]|[先来][週月]|[去今明来]年|어제|내일|지난|다음"
)
_ADDRESSED = re.compile(r"(?:,|\b(?:[Hh]ey|[Hh]i|[Tt]hanks|[Ww]ow)) [A-Z][a-z]+(?=[,.!?]|$)")
_MOST_SENTENCES = 12


@lru_cache(maxsize=1024)
def weigh(text: str) -> float:
    """0 for small talk, about 1 for a task or a question, 2 or more for a fact of their life."""
    seen: set[str] = set()
    information = 0.0
    signs: dict[str, float] = {}
    polite = False
    for whole in sentences(text[:1500])[:_MOST_SENTENCES]:
        sentence = _ADDRESSED.sub("", whole)
        spoken = words(sentence)
        polite = polite or not (PLEASANTRIES.isdisjoint(spoken) and CHATTER.isdisjoint(spoken))
        new = {term for word in spoken if word not in CHATTER for term in terms_of(word)} - seen
        if not new:
            continue
        seen |= new
        bearing = _bearing(sentence, spoken)
        # An unspaced word of two characters yields about two terms.
        information += bearing * len(new) / (1.5 if is_unspaced(sentence) else 1)
        for sign in _signs(sentence, spoken):
            signs[sign] = max(bearing, signs.get(sign, 0))
    if polite and len(seen) <= 1 and information < 1:
        return 0.0
    return round(math.log1p(min(information, 30)) + sum(_WORTH[s] * b for s, b in signs.items()), 3)


def is_correction(text: str) -> bool:
    return _CORRECTS.search(fold(text)) is not None


def _bearing(sentence: str, spoken: list[str]) -> float:
    """How far a sentence is a statement about the speaker."""
    if ends_in_question(sentence) or opens_question(sentence) or is_order(spoken):
        return 0.4 if "my" in spoken or "i'm" in spoken else 0.15
    to_the_other = not SECOND_PERSON.isdisjoint(spoken)
    if is_personal(sentence, spoken) or _HAPPENED.match(" ".join(spoken[:3])):
        return 0.7 if to_the_other else 1.0
    return 0.15 if to_the_other else 0.5


_WORTH = {
    "when": 1.0, "happened": 1.0, "standing": 1.0, "corrects": 1.5, "insists": 3.5,
    "name": 0.5, "number": 0.5, "person": 0.5,
}  # fmt: skip


def _signs(sentence: str, spoken: list[str]) -> list[str]:
    folded = fold(sentence)
    found = {
        "when": not _WHEN.isdisjoint(spoken)
        or (not folded.isascii() and _UNSPACED_WHEN.search(folded)),
        "happened": _HAPPENED.search(folded),
        "standing": _STANDING.search(folded),
        "corrects": _CORRECTS.search(folded),
        "insists": _INSISTS.search(folded),
        "name": names(sentence),
        "number": any(term[0].isdigit() for word in spoken for term in terms_of(word)),
        "person": not RELATIONS.keys().isdisjoint(spoken),
    }
    return [sign for sign, present in found.items() if present]

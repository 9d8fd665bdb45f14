"""The counts, prices, times and dates in a sentence, by what they measure."""

import re
from collections import defaultdict

from triggers.text.dates import WEEKDAYS, mentions
from triggers.text.lexicon import NUMBER_WORDS, wordset
from triggers.text.words import fold, is_unspaced, terms_of, words

_CLOCK = re.compile(
    r"\b(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m\b|\b(\d\d?):(\d\d)\b|(?<=\bat )(\d\d?)(?=$"
    r"|[,.!] |[.!]$| now| on| every| instead)"
)
_MONEY = re.compile(
    r"[$€£¥] ?(\d[\d,]*(?:\.\d+)?)(k\b)?|\b(\d[\d,]{0,12}(?:\.\d+)?)(k)? ?(?:dollars"
    r"|euros?|usd|eur|€)"
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\btwice\b", "2 times"),
        (r"\bonce(?= (?:a|per|every)\b)", "1 times"),
        (r"(?<=\d)(?:st|nd|rd|th)\b", ""),
        (r"(?<=\d) ?%", " percent"),
        (r"\b\w{1,9} (?:day|week|month|year|hour|minute)s? ago\b", ""),
    )
]
_YEAR = re.compile(r"(?:19|20)\d\d")
_COUNTS_OF = wordset("of my the her his their those these more other")
_LINKS = wordset("is are to now at of")

Amounts = dict[str, frozenset[str]]


def amounts(sentence: str) -> Amounts:
    text = fold(sentence)
    found: defaultdict[str, set[str]] = defaultdict(set)
    for mention in reversed(mentions(text)):
        if mention.day:
            found["@date"].add(f"{mention.month}-{mention.day}")
        text = f"{text[: mention.start]} on {text[mention.end :]}"
    for hour, minute, _, hour24, minute24, bare in _CLOCK.findall(text):
        found["@clock"].add(f"{int(hour or hour24 or bare) % 12}:{minute or minute24 or '00'}")
    for before, thousands, after, thousands_after in _MONEY.findall(text):
        amount = (before or after).replace(",", "").removesuffix(".00")
        found["@money"].add(amount + ("000" if thousands or thousands_after else ""))
    text = _MONEY.sub(" for ", _CLOCK.sub(" at ", text))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    spoken = words(text)
    for place, word in enumerate(spoken):
        if word in WEEKDAYS:
            found["@weekday"].add(str(WEEKDAYS[word]))
        elif (word[0].isdigit() or word in NUMBER_WORDS) and word != "one":
            for unit in _units(spoken, place):
                found[unit].add(terms_of(word)[0])
    return {unit: frozenset(values) for unit, values in found.items()}


def _units(spoken: list[str], place: int) -> list[str]:
    """The words that follow a number ("3 black cats"), or else its label ("room 12")."""
    if _YEAR.fullmatch(spoken[place]):
        return []
    units: list[str] = []
    for word in spoken[place + 1 : place + 4]:
        if is_unspaced(word):
            return [word[0]]
        if not units and word in _COUNTS_OF:
            continue
        if not terms_of(word) or terms_of(word)[0][0].isdigit():
            break
        units += terms_of(word)
    if units:
        return units
    label = next((word for word in spoken[:place][:-4:-1] if word not in _LINKS), "")
    return [term for term in terms_of(label)[-1:] if not term[0].isdigit()] if label else []

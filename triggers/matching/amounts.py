"""The counts, prices, times and dates in a sentence, by what they measure."""

import re
from collections.abc import Callable

from triggers.text.dates import WEEKDAYS, mentions
from triggers.text.lexicon import NUMBER_WORDS, wordset
from triggers.text.words import is_unspaced, terms_of, words

Amounts = dict[str, set[str]]
CALENDAR = ("date", "weekday", "oclock")  # units that say when, not how many


def _clock(found: re.Match[str]) -> str:
    minutes = f":{found[2]}" if found[2] not in (None, "00") else ""
    return f"{int(found[1]) % 12}{minutes} oclock"


_NUMBER = r"\d[\d,]{0,12}(?:\.\d{1,6})?"
_SPELLED = {w: value for w, value in NUMBER_WORDS.items() if w not in ("one", "twice")} | {
    "twice": "2 times", "both": "2", "dozen": "12", "seventy": "70", "eighty": "80", "ninety": "90"
}  # fmt: skip
_SPELLED_NUMBER = re.compile(
    rf"\b({'|'.join(_SPELLED)}|once(?= (?:a|per|every)\b))\b"
    r"(?:(?<=ty)[ -](one|two|three|four|five|six|seven|eight|nine)\b)?"
)
_REWRITES: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(r"\b\d{1,3} (?:day|week|month|year|hour|minute)s? ago\b"), "ago"),
    (re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=\d)\.00?\b(?!\.\d)"), ""),
    (re.compile(r"\b(\d{1,4}(?:\.\d)?)k\b"), lambda found: f"{float(found[1]) * 1000:.0f}"),
    (re.compile(r"\b(\d\d?)(?:[:.](\d\d))? ?[ap]\.?m\b"), _clock),
    (re.compile(r"\b([01]?\d|2[0-3]):(\d\d)\b(?! oclock)"), _clock),
    (re.compile(r"(?:(?<=\bat )|(?<=\bis )|(?<='s ))(1?\d)\.(15|30|45)\b(?! oclock)"), _clock),
    (re.compile(r"(?<=\bat )(\d\d?)()??(?=[,.!]?$|[,.!] | now| on| every| instead)"), _clock),
    (
        re.compile(rf"[$€£¥] ?({_NUMBER})|\b({_NUMBER}) ?(?:dollars|euros?|usd|eur|€)"),
        r"\1\2 money",
    ),
    (re.compile(r"(?<=\d) ?%"), " percent"),
]
_ONE = re.compile(
    r"one(?<=\w one)(?<!the one)(?<!this one)(?<!that one)(?<!no one)(?= (?!of|who|day|that)\w)"
)
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"(?:19|20)\d\d")
_COUNTS_OF = wordset("of my the her his their those these more other")
_LINKS = wordset("is are to now at of up down")


def in_digits(folded: str) -> str:
    """One spelling for each amount: "forty-one" is "41", and "7 pm" and "19:00" are "7 oclock"."""
    text = _ONE.sub("1", _SPELLED_NUMBER.sub(_spelled, folded))
    for pattern, replacement in _REWRITES if _DIGIT.search(text) else ():
        text = pattern.sub(replacement, text)
    return text


def _spelled(found: re.Match[str]) -> str:
    tens = _SPELLED.get(found[1], "1 times")
    return tens[:-1] + NUMBER_WORDS[found[2]] if found[2] else tens


def amounts(text: str) -> Amounts:
    """Of a text that `in_digits` wrote."""
    found: Amounts = {}
    for mention in reversed(mentions(text)):
        found.setdefault("date", set()).add(f"{mention.month}-{mention.day or ''}")
        text = f"{text[: mention.start]} on {text[mention.end :]}"
    spoken = words(text)
    for place, word in enumerate(spoken):
        if word in WEEKDAYS:
            found.setdefault("weekday", set()).add(str(WEEKDAYS[word]))
        elif word[0].isdigit() and not _YEAR.fullmatch(word):
            for unit in _units(spoken, place):
                found.setdefault(unit, set()).update(terms_of(word))
    return found


def _units(spoken: list[str], place: int) -> list[str]:
    """The words that follow a number ("3 black cats"), or else its label ("room 12")."""
    units: list[str] = []
    for word in spoken[place + 1 : place + 4]:
        if word in ("oclock", "money"):
            return [word]
        if is_unspaced(word):
            return [word[0]]
        if not units and word in _COUNTS_OF:
            continue
        if not terms_of(word) or word[0].isdigit():
            break
        units += terms_of(word)
    label = next((word for word in spoken[:place][:-5:-1] if word not in _LINKS), "0")
    return units or ([] if label[0].isdigit() else list(terms_of(label)[-1:]))

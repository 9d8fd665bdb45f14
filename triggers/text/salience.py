"""How much a turn tells about its speaker."""

import re

from triggers.text.lexicon import FIRST_PERSON
from triggers.text.words import terms, words

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


def own_words(text: str) -> str:
    return _FENCED.sub("\n", text)


def weigh(text: str) -> float:
    found = terms(text)
    return len(found) ** 0.5 * (2 if FIRST_PERSON.intersection(words(text)) else 1)

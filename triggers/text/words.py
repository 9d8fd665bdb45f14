"""Splits text of any script into sentences, words and comparable terms."""

import re
import unicodedata
from functools import lru_cache
from zlib import crc32

from triggers.text.lexicon import FUNCTION_WORDS, NUMBER_WORDS, PLEASANT_MARKS, PLEASANTRIES

# A search tries a pattern at every place, unless it opens with a letter or a set of them, which is
# why some put a lookbehind second. With this first, it leaves most places at once.
WORD_START = r"\b(?=\w)"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # not in \w
_LETTERS = rf"(?:[^\W\d_{_UNSPACED}]+|[{_MARKS}]+)++"
_WORD = re.compile(rf"[{_UNSPACED}]+|\d+(?:[.,:]\d+)*|{_LETTERS}(?:'{_LETTERS})?")
_ASCII_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|\d+(?:[.,:]\d+)*")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
# Hiragana and these Chinese particles carry grammar, so they end a term.
_GRAMMAR = re.compile("[\u3040-\u309f的了是在我你他她它们吗呢吧啊和也都就很不私僕]+")
_PLEASANT = re.compile("|".join(PLEASANT_MARKS))
_KOREAN_PARTICLE = re.compile("(?<=..)(?:에서|으로|에게|[은는이가을를에의도로와과])$")
_SENTENCE_END = re.compile(
    r"[.!?…؟।。！？\n](?:(?<=[。！？\n])|(?=[ \t])(?<!\b[A-Z]\.)(?<!\b[DMS]r\.)(?<!\bMs\.)"
    r"(?<!\bMrs\.)(?<!\bSt\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.))"
)
_CAPITALISED = re.compile(r"(?<=[^.!?\s][ (\"“])(?:[a-z]{1,3}[A-Z][a-z]*|[^\W\da-z_][^\W\d_]+)")
_CALENDAR = re.compile(
    r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|January|February|March|April|May|June|July"
    r"|August|(?:Septem|Octo|Novem|Decem)ber|[AP]M"
)
_IRREGULAR = {
    "bought": "buy", "ran": "run", "ate": "eat", "drank": "drink", "drove": "drive",
    "taught": "teach", "wrote": "write", "written": "write", "took": "take", "spent": "spend",
    "sold": "sell", "met": "meet", "won": "win", "children": "child", "tried": "try",
    "favourite": "favorite", "colour": "color", "allergic": "allergy", "using": "use",
    "used": "use",
}  # fmt: skip


def fold(text: str) -> str:
    text = text.replace("’", "'")
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def sentences(text: str) -> list[str]:
    found, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        if sentence := text[start : (start := end.end())].strip():
            found.append(sentence)
    return [*found, last] if (last := text[start:].strip()) else found


def words(text: str) -> list[str]:
    """In lower case. A run of a script that has no spaces is one word."""
    folded = fold(text)
    return (_ASCII_WORD if folded.isascii() else _WORD).findall(folded)


def has_words(folded: str) -> bool:
    return _WORD.search(folded) is not None


def is_unspaced(text: str) -> bool:
    return not text.isascii() and _IS_UNSPACED.search(text) is not None


def stem(word: str) -> str:
    """Crude on purpose: it need only give the forms of one word the same result."""
    word = word.removesuffix("'s")
    if not word.isascii():
        bare = "".join(
            c for c in unicodedata.normalize("NFD", word) if not "\u0300" <= c < "\u0370"
        )
        if not bare.isascii():
            return bare[: max(4, min(6, len(bare) - 2))]
        word = bare
    word = _IRREGULAR.get(word, word)
    if len(word) > 4 and word.endswith("ies"):
        word = word[:-3] + "y"
    elif len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(word) >= len(ending) + 3:
            word = word.removesuffix(ending)
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]):
        word = word[:-1]
    return word[:8]


def _unspaced_terms(run: str) -> tuple[str, ...]:
    pieces = _GRAMMAR.split(_PLEASANT.sub("の", _KOREAN_PARTICLE.sub("", run)))
    return tuple(p[i : i + 2] for p in pieces if p for i in range(max(1, len(p) - 1)))


@lru_cache(maxsize=8192)
def terms_of(word: str) -> tuple[str, ...]:
    """None for a function word or a pleasantry; pairs of characters for an unspaced run."""
    if word in FUNCTION_WORDS or word in PLEASANTRIES:
        return ()
    if word[0].isdigit():
        return (word.replace(",", ""),)
    if word in NUMBER_WORDS:
        return (NUMBER_WORDS[word],)
    if is_unspaced(word):
        return _unspaced_terms(word)
    return (stem(word),) if len(word) > 1 else ()


def terms(text: str) -> frozenset[str]:
    """What a text is about: the stems of its content words, and its numbers."""
    return frozenset([term for word in words(text) for term in terms_of(word)])


def without_numbers(found: frozenset[str]) -> frozenset[str]:
    return frozenset(term for term in found if not term[0].isdigit())


def digest(text: str) -> int:
    """The same in every process, unlike `hash`."""
    return crc32(text.encode("utf-8", "replace"))


def names(text: str) -> frozenset[str]:
    """The terms that are capitalised within a sentence, less days and months."""
    return frozenset(
        term
        for word in _CAPITALISED.findall(text)
        if not word.islower() and not is_unspaced(word) and not _CALENDAR.fullmatch(word)
        for term in terms_of(fold(word))
    )

"""Scores by fixed rules, not by a model, and shares no code with what it measures."""

import re
from collections.abc import Iterable, Sequence

from benchmarks.experiment.episodes import AGENT_NAME, LETTERS, Episode, Fact, Quiz

_COMMON_WORDS = """
    about after again all also and any are because been before being both but can could did does
    doing during each for from get got had has have having her here him his how into its just like
    lot make more most much not now off one other our out over own owner really she some such than
    that the their them then there these they thing things this those through too very was way were
    what when where which while who why will with would you your
"""
_COMMON = frozenset([*_COMMON_WORDS.split(), AGENT_NAME.lower()])
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")
_STEM_LENGTH = 6
_FEWEST_KEY_WORDS = 2


def stems(text: str) -> set[str]:
    words = re.findall(r"[^\W\d_]{3,}|\d+", text.lower())
    return {_ENDING.sub("", word)[:_STEM_LENGTH] for word in words if word not in _COMMON}


def key_words(fact: Fact, owner: str) -> set[str]:
    """Only words that the owner used: the agent cannot be expected to guess a paraphrase."""
    return (stems(fact.statement) & stems(fact.source)) - stems(owner)


def scorable(episode: Episode) -> list[set[str]]:
    facts = (key_words(fact, episode.owner) for fact in episode.facts)
    return [words for words in facts if len(words) >= _FEWEST_KEY_WORDS]


def reached(facts: Sequence[set[str]], entries: Iterable[str]) -> int:
    """How many facts have half of their key words, and at least two, in a single entry."""
    saved = [stems(entry) for entry in entries]
    return sum(
        any(len(words & entry) >= max(_FEWEST_KEY_WORDS, len(words) / 2) for entry in saved)
        for words in facts
    )


def choice(quiz: Quiz, answer: str) -> int | None:
    """The option that an answer names, by its letter or by starting to repeat it."""
    said = answer.strip().lower().rstrip(".")
    repeated = [n for n, option in enumerate(quiz.options) if option.lower().startswith(said)]
    if len(said) > 1 and len(repeated) == 1:
        return repeated[0]
    # "A" before a word is the article, as in "A quiet place".
    letter = re.search(r"(?<![\w'])([B-D](?![\w'])|A(?![\w'])(?! (?!is\b)[a-z]))", answer)
    return LETTERS.index(letter[1]) if letter else None

"""Tells our own nudge from a belief, when the agent saves it."""

import re
from collections.abc import Iterable, Sequence

import msgspec

from triggers.beliefs.changes import identity
from triggers.domain.beliefs import Entry
from triggers.domain.events import is_nudge
from triggers.text.words import terms, without_numbers

_COPIED_SHARE = 0.8
_FIELD_WORDS = 3  # such as the id and the source that a store saves beside a text
_OWN_WORDS_MIN = 6  # a shorter match with our wording could be chance
_SUBJECT = re.compile(r"\b(?:beliefs|beliefwatch|\d+ turns)\b", re.IGNORECASE)
_BOOKKEEPING = terms(
    "updated reviewed revisited checked asked said sent reminder nudge prompt needed unchanged "
    "accurate current found last past today user"
)


class SentText(msgspec.Struct, frozen=True):
    """A recent nudge, kept to recognise it if it is pasted into the beliefs."""

    text: str
    own_words: str  # the text without what it quotes
    reason: str = ""


def echoes(added: Sequence[Entry], sent: Sequence[SentText]) -> set[str]:
    """The added entries that are our nudge, pasted in or retold.

    Saving a quoted fact word for word is a real update, so quotes count as an echo only when
    our own wording came with them.
    """
    marked = {identity(entry) for entry in added if is_nudge(entry.text)}
    retold = _retold(added, sent)
    own = _Phrases(nudge.own_words for nudge in sent)
    if not marked and not any(own.cover(entry.text, _OWN_WORDS_MIN) for entry in added):
        return retold
    whole = _Phrases(nudge.text for nudge in sent)
    pasted = [e for e in added if identity(e) in marked or whole.cover(e.text, 1)]
    records = {(entry.file, entry.section[:-1]) for entry in pasted if _is_leaf(entry)}
    fields = (
        entry for entry in added if _is_leaf(entry) and len(entry.text.split()) <= _FIELD_WORDS
    )
    return retold | set(
        map(identity, [*pasted, *(e for e in fields if (e.file, e.section[:-1]) in records)])
    )


def _retold(added: Sequence[Entry], sent: Sequence[SentText]) -> set[str]:
    """Entries about the nudge or the review itself, without one word about anything else."""
    about_it = [entry for entry in added if _SUBJECT.search(entry.text)] if sent else []
    if not about_it:
        return set()
    ours = _BOOKKEEPING.union(*(terms(nudge.own_words) for nudge in sent))
    return {identity(entry) for entry in about_it if without_numbers(terms(entry.text)) <= ours}


def _is_leaf(entry: Entry) -> bool:
    return bool(entry.section) and entry.text.startswith(f"{entry.section[-1]}: ")


class _Phrases:
    def __init__(self, texts: Iterable[str]) -> None:
        self._runs = {
            tuple(words[start : start + size])
            for words in map(_words, texts)
            for size in (1, 2, 3)
            for start in range(len(words))
        }

    def cover(self, text: str, min_words: int) -> bool:
        words = _words(text)
        if len(words) < min_words:
            return False
        runs = [tuple(words[i : i + 3]) for i in range(max(1, len(words) - 2))]
        return sum(run in self._runs for run in runs) >= _COPIED_SHARE * len(runs)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())

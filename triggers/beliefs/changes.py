"""What differs between two versions of the beliefs, and what kind of difference it is."""

import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase

import msgspec

from triggers.domain.beliefs import BeliefFile, Diff, Entry
from triggers.domain.events import is_nudge
from triggers.domain.stamps import is_stamp, without_stamp

_TYPOGRAPHY = re.compile(r"\*\*|__|`|[\u200b\u2060\ufeff]")
_DAMAGE_MIN_ENTRIES = 5
_COPIED_SHARE = 0.8
_FIELD_WORDS = 3  # such as the id and the source that a store saves beside a text
_OWN_WORDS_MIN = 6  # a shorter match with our wording could be chance


class SentText(msgspec.Struct, frozen=True):
    """A recent nudge, kept to recognise it if it is pasted into the beliefs."""

    text: str
    own_words: str  # the text without what it quotes
    reason: str = ""


def identity(entry: Entry) -> str:
    """What has to differ for an entry to count as reworded."""
    text = _TYPOGRAPHY.sub("", without_stamp(entry.text)).removesuffix(".")
    return entry.key if text == entry.text else msgspec.structs.replace(entry, text=text).key


def entries_of(files: Iterable[BeliefFile]) -> tuple[Entry, ...]:
    """Every entry but the stamps, each with its file's name."""
    return tuple(
        entry if entry.file == file.name else msgspec.structs.replace(entry, file=file.name)
        for file in files
        for entry in file.entries
        if not is_stamp(entry.text) and not _under_stamp_heading(entry)
    )


def heeded(entries: Sequence[Entry], ignore: Sequence[str]) -> Sequence[Entry]:
    """The entries that lie under no ignored key or heading."""
    if not ignore:
        return entries
    patterns = [_name(pattern) for pattern in ignore]
    return [entry for entry in entries if not _is_ignored(entry, patterns)]


def compare(old: Iterable[Entry], new: Iterable[Entry]) -> Diff:
    before = {identity(entry): entry for entry in old}
    after = {identity(entry): entry for entry in new}
    return Diff(
        added=tuple(entry for key, entry in after.items() if key not in before),
        removed=tuple(entry for key, entry in before.items() if key not in after),
    )


def without(diff: Diff, keys: Collection[str]) -> Diff:
    return Diff(
        added=tuple(entry for entry in diff.added if identity(entry) not in keys),
        removed=tuple(entry for entry in diff.removed if identity(entry) not in keys),
    )


def is_damage(old: Iterable[Entry], new: Iterable[Entry]) -> bool:
    before = {identity(entry): len(entry.text) for entry in old}
    after = {identity(entry): len(entry.text) for entry in new}
    return len(before) >= _DAMAGE_MIN_ENTRIES and 2 * sum(after.values()) < sum(before.values())


def echoes(added: Sequence[Entry], sent: Sequence[SentText]) -> set[str]:
    """The added entries that are our nudge pasted in.

    Saving a quoted fact word for word is a real update, so quotes count as an echo only when
    our own wording came with them.
    """
    marked = {identity(entry) for entry in added if is_nudge(entry.text)}
    own = _Phrases(nudge.own_words for nudge in sent)
    if not marked and not any(own.cover(entry.text, _OWN_WORDS_MIN) for entry in added):
        return set()
    whole = _Phrases(nudge.text for nudge in sent)
    pasted = [e for e in added if identity(e) in marked or whole.cover(e.text, 1)]
    records = {(entry.file, entry.section[:-1]) for entry in pasted if _is_leaf(entry)}
    fields = (
        entry for entry in added if _is_leaf(entry) and len(entry.text.split()) <= _FIELD_WORDS
    )
    return set(
        map(identity, [*pasted, *(e for e in fields if (e.file, e.section[:-1]) in records)])
    )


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


def _under_stamp_heading(entry: Entry) -> bool:
    return bool(entry.section) and is_stamp(f"{entry.section[-1]}: {entry.text}")


def _is_ignored(entry: Entry, patterns: Sequence[str]) -> bool:
    path = [_name(part) for part in entry.section]
    names = [*path, *(".".join(path[:end]) for end in range(2, len(path) + 1))]
    if ":" in entry.text:  # "- Mood: calm" is how Markdown spells a key
        names.append(_name(entry.text.partition(":")[0]))
    return any(
        name == pattern or fnmatchcase(name, pattern) for name in names for pattern in patterns
    )


def _name(text: str) -> str:
    return " ".join(re.sub(r"^#+|\*\*|`|:$", "", text.strip()).casefold().split())

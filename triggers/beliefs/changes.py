"""What differs between two versions of the beliefs, and what kind of difference it is."""

import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase

import msgspec

from triggers.domain.beliefs import BeliefFile, Diff, Entry
from triggers.domain.stamps import is_stamp, without_stamp

_TYPOGRAPHY = re.compile(r"\*\*|__|`|[\u200b\u2060\ufeff]")
_DAMAGE_MIN_ENTRIES = 5
# What an emptied file may keep: comments, and headings.
_FRAME = re.compile(r"(?s:<!--.*?(?:-->|\Z))|^ {0,3}#{1,6}[ \t].*|^.+\n {0,3}=+[ \t]*$", re.M)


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


def is_emptied(
    old: Sequence[Entry], new: Sequence[Entry], files: Sequence[BeliefFile], any_file: bool
) -> bool:
    """Whether all the files, or any one, were left blank with nothing written in their place."""
    diff, before = compare(old, new), {entry.file for entry in old}
    losing = {entry.file for entry in diff.removed}
    texts = {file.name: file.text for file in files}
    left: dict[str, list[Entry]] = {name: [] for name in losing & texts.keys()}
    for entry in new:
        left.get(entry.file, []).append(entry)
    blank = {name for name, entries in left.items() if _is_frame(entries, texts[name])}
    # A file of nothing but headings keeps its beliefs in them.
    blank = {n for n in blank if not left[n] or _had_content(n, old, left[n])}
    if not blank or any(entry.file not in blank for entry in diff.added):
        return False
    return any_file or before <= blank


def places(entries: Iterable[Entry]) -> set[tuple[str, tuple[str, ...], str]]:
    return {(entry.file, entry.section, identity(entry)) for entry in entries}


def _is_frame(entries: Sequence[Entry], text: str) -> bool:
    """A file with no other entries has its headings, or else its comments, for entries."""
    if not entries:
        return True
    frame = " ".join(" ".join(_FRAME.findall(text)).split())
    if not all(entry.text in frame for entry in entries):
        return False  # before the body is split, which takes twenty times its size
    body = " ".join(_FRAME.sub("", text).split())
    return not any(entry.text in body for entry in entries)


def _had_content(name: str, old: Sequence[Entry], headings: Sequence[Entry]) -> bool:
    were_entries = {entry.text for entry in old if entry.file == name}
    return not any(heading.text in were_entries for heading in headings)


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

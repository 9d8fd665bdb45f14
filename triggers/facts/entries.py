"""The entries of the beliefs, in the form in which facts are matched with them."""

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

from triggers.domain.beliefs import Diff, Entry
from triggers.text.words import digest

_FEWEST_WORDS_ALONE = 4
_SAYS_NOTHING = re.compile(
    r"about|owner|user|human|memor|fact|note|belief|profile|personal|general|basic|info|context"
    r"|preference|misc|other|important",
    re.I,
)


def entry_key(entry: Entry) -> int:
    return digest(statement_of(entry))


def statement_of(entry: Entry) -> str:
    """A word or two mean little without their heading, as "peanuts" under "Allergies"."""
    if ":" in entry.text or entry.text.count(" ") >= _FEWEST_WORDS_ALONE - 1 or not entry.section:
        return entry.text
    heading = entry.section[-1]
    return entry.text if _SAYS_NOTHING.search(heading) else f"{heading}: {entry.text}"


def digest_of_entries(entries: Sequence[Entry]) -> str:
    joined = "\0".join([statement_of(entry) for entry in entries])
    return blake2b(joined.encode(errors="replace"), digest_size=8).hexdigest()


def rewritten_in_place(diff: Diff) -> list[Entry]:
    """The removed entries that an added one took the place of. That is an update, and no loss."""
    room, found = Counter(_places(diff.added)), []
    for entry, place in zip(diff.removed, _places(diff.removed), strict=True):
        if room[place]:
            room[place] -= 1
            found.append(entry)
    return found


def _places(changed: Sequence[Entry]) -> list[tuple[str, tuple[str, ...], int]]:
    """Each entry's place among the lines that did not change."""
    before: Counter[str] = Counter()
    places = []
    for entry in changed:
        places.append((entry.file, entry.section, entry.line and entry.line - before[entry.file]))
        before[entry.file] += 1
    return places

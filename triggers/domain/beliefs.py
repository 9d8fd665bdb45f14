"""An agent's beliefs as a set of entries, whatever format they are kept in."""

import unicodedata

import msgspec

SHARED = ""  # the owner key of beliefs that are not kept per owner


class Entry(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One belief: a list item, a table row, a paragraph or a leaf value ("city: Lisbon")."""

    text: str
    section: tuple[str, ...] = ()  # the headings above it; for a leaf, its keys, its own last
    file: str = ""
    line: int = 0  # from 1; 0 where the format has no lines
    anchor: str = ""  # tells equal texts apart, such as "confidence: 0.8" in two records
    loaded: bool = True  # False where it lies past what the runtime puts in the prompt
    of_others: bool = False  # its format says that it is about someone else than the owner

    @property
    def key(self) -> str:
        """What makes it the same belief: not its place, its whitespace or its Unicode form."""
        key = " ".join(unicodedata.normalize("NFC", f"{self.anchor} {self.text}").split())
        return self.text if key == self.text else key  # so that no second copy is kept


class BeliefFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """One version of one file, or of one item where the runtime keeps no files."""

    name: str  # short, stable and unique within the subject, such as "memory/MEMORY.md"
    entries: tuple[Entry, ...]
    modified_at: float
    text: str = ""  # the decoded content
    path: str = ""  # absolute; empty where it is not a plain file
    dated_by: str = "mtime"  # or "git", "transcript", "runtime"
    capacity: int | None = None  # characters past which the runtime refuses to write
    dropped: str = ""  # why the runtime has stopped loading it, if it has
    template: bool = False  # still as the runtime first wrote it
    label: str = ""  # what a nudge calls it, where the agent knows several files of its name


class Diff(msgspec.Struct, frozen=True, omit_defaults=True):
    """A reworded entry stands in both lists."""

    added: tuple[Entry, ...] = ()
    removed: tuple[Entry, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

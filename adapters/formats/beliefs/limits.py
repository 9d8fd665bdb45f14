"""The limits that keep a belief file within 100 MiB of memory."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from adapters.formats.text import MIB
from triggers.domain.beliefs import Entry

MAX_ENTRIES = 20_000
MAX_ENTRY_LENGTH = 100_000
MAX_LENGTH = 3_000_000
# Each entry is stored with its headings or keys, so a small file can expand to a vast one.
MAX_EXPANDED_BYTES = 4 * MIB
MAX_EXPANSION = 100
_ALWAYS_ALLOWED = MIB // 4


class LimitError(ValueError):
    """The text names the limit."""


def check_length(text: str) -> None:
    """The parsers of Markdown and YAML make several copies, at up to 4 bytes a character."""
    if len(text) > MAX_LENGTH:
        raise LimitError(f"has more than the limit of {MAX_LENGTH:,} characters")


def single_spaced(text: str) -> str:
    """Splitting takes twenty times the text's size, so a vast one is refused first."""
    if len(text) > MAX_ENTRY_LENGTH:
        raise LimitError(f"has an entry past the limit of {MAX_ENTRY_LENGTH:,} characters")
    return " ".join(text.split())


def within_limits(entries: Iterable[Entry], length: int) -> Iterator[Entry]:
    """Raises LimitError as soon as the entries of a text of that length pass a limit."""
    allowed = min(MAX_EXPANDED_BYTES, max(_ALWAYS_ALLOWED, MAX_EXPANSION * length))
    size = 0
    for number, entry in enumerate(entries, 1):
        size += len(msgspec.json.encode(replace(entry, file=""))) + len(entry.file)
        if number > MAX_ENTRIES:
            raise LimitError(f"has more than the limit of {MAX_ENTRIES:,} entries")
        if size > allowed:
            raise LimitError(
                "expands too far: its entries, each with its headings or keys, pass the limit of "
                f"{MAX_EXPANDED_BYTES // MIB} MiB or of {MAX_EXPANSION} times the file's size"
            )
        yield entry

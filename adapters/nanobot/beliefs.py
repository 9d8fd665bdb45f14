"""nanobot's three belief files and its wiki, without the blanks of their templates."""

import re
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from adapters.formats.beliefs.documents import parse_entries, read_belief_file
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile, Entry

NAMES = ("memory/MEMORY.md", "USER.md", "SOUL.md")
WIKI = "memory/wiki"  # where Dream puts what only some tasks need

# Digests of the stock files: MEMORY.md, USER.md, and the present and the earlier SOUL.md.
_TEMPLATES = ("a7a0835e8879a960", "cdf46102b0393fa6", "de78991bfa7898f4", "35cb0e42bc779d35")
# A blank is no belief. If it were, Dream would seem to do damage when it clears them away.
_BLANK = re.compile(
    r"\W*(?:"
    r"(?:[\w *]{1,30}:\W*)?\((?:your |preferred |what you're |IDEs, |Any specific |Things to "
    r"|Important facts |User preferences |Information about )[^)]*\)"
    r"|\[ \] (?:Casual|Professional|Technical|Beginner|Intermediate|Expert"
    r"|(?:Brief and|Detailed|Adaptive based on) \w+)"
    r"|(?:Information about the user to|This file stores important|Edit this file to customize"
    r"|This file is automatically updated by nanobot) [^.]*"
    r")\W*"
)


def belief_names(workspace: Path) -> list[str]:
    """Of the files that exist."""
    pages = sorted(
        page.relative_to(workspace).as_posix() for page in (workspace / WIKI).rglob("*.md")
    )
    return [name for name in (*NAMES, *pages) if (workspace / name).exists()]


def read_beliefs(workspace: Path) -> tuple[BeliefFile, ...]:
    files = [read_belief_file(workspace / name, name) for name in belief_names(workspace)]
    if not files:
        raise SourceError(f"{workspace}: holds none of {', '.join(NAMES)}")
    return tuple(
        replace(file, entries=_filled(file.entries), template=_is_template(file.text))
        for file in files
    )


def parse_beliefs(text: str, name: str) -> tuple[Entry, ...]:
    return _filled(parse_entries(text, name))


def _filled(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    return tuple(e for e in entries if len(e.text) > 200 or not _BLANK.fullmatch(e.text))


def _is_template(text: str) -> bool:
    return sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:16] in _TEMPLATES

"""Finds a folder's git repository and its worktrees. Reads git's own files, and runs nothing."""

import os
from contextlib import suppress
from pathlib import Path

from adapters.formats.text import read_text
from adapters.protocols import SourceError


def checkout_of(folder: Path) -> Path | None:
    """The top of the checkout or linked worktree that holds this folder."""
    top = os.fspath(folder)  # pathlib would take longer than the look-ups
    while not os.path.exists(os.path.join(top, ".git")):
        if (parent := os.path.dirname(top)) == top:
            return None
        top = parent
    return Path(top)


def in_main_checkout(folder: Path) -> Path:
    """The folder itself, or for one in a linked worktree the same place in the main checkout."""
    if top := checkout_of(folder):
        with suppress(SourceError, ValueError):
            common = _target(_target(top / ".git") / "commondir")
            return (common.parent if common.name == ".git" else common) / folder.relative_to(top)
    return folder


def worktrees_of(checkout: Path) -> list[Path]:
    """The linked worktrees of a main checkout."""
    found = []
    for link in checkout.glob(".git/worktrees/*/gitdir"):
        with suppress(SourceError, ValueError):
            found.append(_target(link).parent)
    return found


def real_folder(text: str) -> Path | None:
    """A working folder that a runtime recorded, without links. None if it is no absolute path."""
    with suppress(ValueError):
        return Path(os.path.realpath(text)) if os.path.isabs(text) else None
    return None


def _target(link: Path) -> Path:
    return Path(os.path.realpath(link.parent / read_text(link).removeprefix("gitdir:").strip()))

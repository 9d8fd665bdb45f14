"""Which AGENTS.md Codex loads in a folder, and how much of it."""

import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from adapters.formats.logs.transcripts import text_at
from adapters.formats.repositories import checkout_of, in_main_checkout
from adapters.formats.text import read_text
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile

AGENTS = "AGENTS.md"
_OVERRIDE = "AGENTS.override.md"
_SYSTEM_CONFIG = Path("/etc/codex/config.toml")
_LOADED_BYTES = 32 * 1024


def instructions_in(folder: Path) -> Path | None:
    """The first that has text hides the other."""
    return next((folder / name for name in (_OVERRIDE, AGENTS) if _size(folder / name)), None)


def loading_inputs(root: Path, file: Path) -> list[Path]:
    """The other files on which `as_loaded` depends."""
    names = (_OVERRIDE, AGENTS, ".codex/config.toml")
    own = [folder / name for folder in _from_the_top(file.parent) for name in names]
    return [_SYSTEM_CONFIG, root / "config.toml", *own]


def as_loaded(root: Path, file: BeliefFile) -> BeliefFile:
    """Marks what the model never sees. The file in Codex's home has no limit, and uses none up."""
    path = Path(file.path)
    if path.name not in (_OVERRIDE, AGENTS):
        return file
    if instructions_in(path.parent) not in (path, None):
        return replace(file, dropped=f"{_OVERRIDE} beside it is loaded in its place")
    if os.path.realpath(path.parent) == os.path.realpath(root):
        return file
    folders = _from_the_top(path.parent)
    configs = [_toml(_SYSTEM_CONFIG), _toml(root / "config.toml")]
    trust = _trust(configs[-1], folders)
    if trust == "untrusted":
        return replace(file, dropped=f"{root / 'config.toml'} marks the project as untrusted")
    if trust == "trusted":
        configs += [_toml(folder / ".codex" / "config.toml") for folder in folders]
    limits = (config.get("project_doc_max_bytes") for config in reversed(configs))
    limit = next((limit for limit in limits if isinstance(limit, int)), _LOADED_BYTES)
    room = max(0, limit - sum(map(_size, filter(None, map(instructions_in, folders[:-1])))))
    if len(data := file.text.encode()) <= room:
        return file
    last = data.count(b"\n", 0, room)
    entries = tuple(replace(entry, loaded=entry.line <= last) for entry in file.entries)
    return replace(file, entries=entries)


def _from_the_top(folder: Path) -> list[Path]:
    """The folders from the top of the checkout down to this one, which share one limit."""
    folder = Path(os.path.realpath(folder))
    top = checkout_of(folder) or folder
    return [each for each in (*reversed(folder.parents), folder) if each.is_relative_to(top)]


def _trust(config: dict[str, Any], folders: list[Path]) -> str:
    projects = config.get("projects")
    if not isinstance(projects, dict):
        return ""
    keys = (folders[-1], folders[0], in_main_checkout(folders[0]))
    return next(filter(None, (text_at(projects.get(str(key)), "trust_level") for key in keys)), "")


def _toml(path: Path) -> dict[str, Any]:
    with suppress(SourceError, ValueError, RecursionError):
        return tomllib.loads(read_text(path))
    return {}


def _size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0

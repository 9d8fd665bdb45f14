"""Reads the JSON files of a runtime on this machine, and finds its program and process."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from adapters.formats.text import read_text
from adapters.protocols import SourceError


def read_object(path: Path) -> dict[str, Any]:
    """Raises SourceError, with the place and the cause."""
    try:
        value = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise SourceError(f"{path}: line {error.lineno}: not JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise SourceError(f"{path}: holds a number or a nesting too large to read") from None
    if not isinstance(value, dict):
        raise SourceError(f"{path}: is not a JSON object")
    return value


def read_status(path: Path) -> dict[str, Any]:
    """A file that the runtime keeps only at times."""
    try:
        return read_object(path)
    except SourceError:
        return {}


def section(value: object, *keys: str) -> dict[str, Any]:
    """The object at that path, or an empty one if anything else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def is_running(pid: object) -> bool:
    if not isinstance(pid, int) or pid <= 0:
        return False
    if os.name != "posix":
        return True  # on Windows, signal 0 is no mere question
    try:
        os.kill(pid, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True


def program_beside(status_file: Path, key: str, name: str) -> Path | None:
    """The runtime's command, in the folder of the one that its status file says was started.

    The agent can write that file, so it is believed only if the agent runs as our own user.
    """
    command = read_status(status_file).get(key)
    try:
        ours = hasattr(os, "geteuid") and status_file.stat().st_uid == os.geteuid()
    except OSError:
        return None
    if not (ours and isinstance(command, list) and command and os.path.isabs(str(command[0]))):
        return None
    found = shutil.which(name, path=os.path.dirname(command[0]))
    return Path(found) if found else None


def find_program(name: str, known: Path | None) -> str:
    if found := shutil.which(str(known or name)):
        return found
    if known:
        raise SourceError(f"{known}: is missing, or is not a program")
    raise SourceError(f"the {name} command is not on PATH; give its path as `program`")

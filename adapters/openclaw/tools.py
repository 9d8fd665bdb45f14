"""Recognises the tool calls that read or write a belief file."""

import os
import re
from pathlib import Path

from adapters.local.install import section
from adapters.openclaw.config import Json, items, string
from adapters.openclaw.memory import BELIEF_FILES

_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)


def calls(message: Json) -> list[Json]:
    blocks = items(message.get("content"))
    return [block for block in blocks if section(block).get("type") == "toolCall"]


def failed(result: Json) -> bool:
    return result.get("isError") is True or section(result, "details").get("status") == "error"


def named_file(call: Json, workspace: Path) -> str | None:
    """The belief file that a read, a write or an edit aims at."""
    arguments = section(call, "arguments")
    return _belief_file(string(arguments.get("path") or arguments.get("file_path")), workspace)


def writes_beliefs(call: Json, workspace: Path) -> bool:
    if call.get("name") == "apply_patch":
        paths = _PATCHED.findall(string(section(call, "arguments").get("input")))
        return any(_belief_file(path, workspace) for path in paths)
    return call.get("name") in ("write", "edit") and named_file(call, workspace) is not None


def _belief_file(path: str, workspace: Path) -> str | None:
    folder, name = os.path.split(os.path.normpath(path.strip().removeprefix("@")))
    # Through a mount or a sandbox, only the last part of an absolute path is as we see it.
    absolute = folder.startswith(("/", "~"))
    inside = not folder or (absolute and os.path.basename(folder) in (workspace.name, "workspace"))
    return name if inside and name in BELIEF_FILES else None

"""What Claude Code's settings files say about a project's auto memory."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from adapters.formats.logs.transcripts import text_at
from adapters.formats.text import read_text
from adapters.protocols import SourceError

_MANAGED = (
    Path("/etc/claude-code/managed-settings.json"),
    Path("/Library/Application Support/ClaudeCode/managed-settings.json"),
)
_DAYS_KEPT = 30
_DISABLE = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
_MAX_STATE_BYTES = 256 * 1024 * 1024  # old versions kept every prompt in .claude.json


class MemorySettings:
    """`folders` are the working folder and its repository, or none for the user's settings."""

    def __init__(self, root: Path, *folders: Path) -> None:
        self._root, self._folders = root, folders
        names = ("settings.local.json", "settings.json")
        user = root / "settings.json"
        own = [folder / ".claude" / name for name in names for folder in folders]
        self._of_project = set(own) - {user}
        self._states = (root / ".claude.json", root.with_name(".claude.json"))
        self.files = (*_MANAGED, *own, user)  # the first that sets a key wins
        self._scopes = {path: _json(path) for path in self.files}

    def directory(self) -> Path | None:
        """Where the memory was moved to. A cloned repository may not move it until trusted."""
        for path, scope in self._scopes.items():
            named = text_at(scope, "autoMemoryDirectory")
            if named and (path not in self._of_project or self._is_trusted()):
                is_valid = named.startswith(("/", "~/")) and "\0" not in named
                return Path(os.path.normpath(os.path.expanduser(named))) if is_valid else None
        return None

    def why_off(self) -> str:
        """Empty while the auto memory is on."""
        for path, scope in self._scopes.items():
            if value := text_at(scope.get("env"), _DISABLE):
                is_off = value.lower() in ("1", "true", "yes", "on")
                return f"auto memory is off, by {_DISABLE} in {path}" if is_off else ""
        for path, scope in self._scopes.items():
            if isinstance(enabled := scope.get("autoMemoryEnabled"), bool):
                return "" if enabled else f"auto memory is off, by autoMemoryEnabled in {path}"
        return ""

    def days_kept(self) -> float:
        """After this long, Claude Code deletes a transcript."""
        given = (scope.get("cleanupPeriodDays") for scope in self._scopes.values())
        return next((days for days in given if isinstance(days, int | float)), _DAYS_KEPT)

    def _is_trusted(self) -> bool:
        above = {str(each) for folder in self._folders for each in (folder, *folder.parents)}
        for state in self._states:
            if isinstance(projects := _json(state).get("projects"), dict):
                own = (projects.get(folder) for folder in above)
                return any(isinstance(p, dict) and p.get("hasTrustDialogAccepted") for p in own)
        return False


def _json(path: Path) -> dict[str, Any]:
    """Claude Code goes on without a file that is missing or broken."""
    with suppress(SourceError, ValueError, RecursionError):
        if isinstance(content := json.loads(read_text(path, _MAX_STATE_BYTES)), dict):
            return content
    return {}

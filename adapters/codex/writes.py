"""Whether a Codex tool call writes the beliefs, whether it failed, and whether a thread may."""

import json
import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from urllib.parse import unquote

from adapters.formats.logs.records import Record
from adapters.formats.logs.tool_calls import written_paths
from adapters.formats.logs.transcripts import text_at
from adapters.formats.repositories import real_folder

SCRIPT_TOOL = "exec"  # runs JavaScript, which calls the other tools
_FAILURE = re.compile(
    r'^(?:Exit code:|Process exited with code) (?!0\b)|"exit_?[cC]ode": ?(?!0\b)-?\d|'
    r"\A(?:apply_patch verification failed|patch rejected|failed to|exec command rejected|"
    r"Script (?:failed|terminated))",
    re.MULTILINE,
)
_JS_STRING = re.compile(r"""(workdir["']?\s*:\s*)?(["'`])((?:\\.|(?!\2)[^\\])*+)\2?""", re.DOTALL)
_JS_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_PROTECTED = (".git", ".codex", ".agents")  # read-only even inside a writable folder


class WriteAccess(StrEnum):
    FREE = "free"
    WITH_APPROVAL = "with_approval"
    NONE = "none"


class BeliefWrites:
    def __init__(self, belief_files: Collection[Path]) -> None:
        self._files = {os.path.realpath(path) for path in belief_files}

    def in_call(self, tool: str, arguments: object, folder: str) -> bool:
        if isinstance(arguments, str):
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments)
        if tool == SCRIPT_TOOL and isinstance(arguments, str):
            return self._in_script(arguments, folder)
        folder = os.path.join(folder, text_at(arguments, "workdir"))
        return self._among(written_paths(tool, arguments), folder)

    def in_item(self, item: Record, folder: str) -> bool:
        """For the record of a command or patch that has run."""
        if isinstance(changes := item.get("changes"), dict):
            return self._among(changes, folder)
        folder = unquote(text_at(item, "cwd").removeprefix("file://")) or folder
        return self._among(written_paths("", item), folder)

    def access(self, context: Record, is_attended: bool) -> WriteAccess:
        """What the sandbox of one turn allows."""
        policy = context.get("sandbox_policy")
        kind = text_at(policy, "type") or text_at(policy, "mode")
        if not isinstance(policy, dict) or kind not in ("read-only", "workspace-write"):
            return WriteAccess.FREE
        roots = _writable_roots(context, policy) if kind == "workspace-write" else []
        if any(_is_writable(Path(file), root) for file in self._files for root in roots):
            return WriteAccess.FREE
        is_answered = is_attended or text_at(context, "approvals_reviewer") not in ("", "user")
        may_ask = is_answered and context.get("approval_policy") != "never"
        return WriteAccess.WITH_APPROVAL if may_ask else WriteAccess.NONE

    def _in_script(self, script: str, folder: str) -> bool:
        """Its commands and patches are among its string literals."""
        strings = [
            (key, _JS_ESCAPE.sub(lambda escape: escape[1].replace("n", "\n"), text))
            for key, _, text in _JS_STRING.findall(script)
        ]
        folder = os.path.join(folder, next((text for key, text in strings if key), ""))
        return any(self._among(written_paths("", text), folder) for _, text in strings)

    def _among(self, paths: Iterable[str], folder: str) -> bool:
        return any(
            os.path.realpath(os.path.join(folder, os.path.expanduser(path))) in self._files
            for path in paths
            if "\0" not in folder + path
        )


def reports_failure(output: str) -> bool:
    return _FAILURE.search(output) is not None


def _writable_roots(context: Record, policy: Record) -> list[Path]:
    named = [context.get("cwd"), None if policy.get("exclude_slash_tmp") else "/tmp"]
    for more in (policy.get("writable_roots"), context.get("workspace_roots")):
        named += more if isinstance(more, list) else []
    return [root for text in named if isinstance(text, str) and (root := real_folder(text))]


def _is_writable(file: Path, root: Path) -> bool:
    return file.is_relative_to(root) and not any(
        file.is_relative_to(root / name) for name in _PROTECTED
    )

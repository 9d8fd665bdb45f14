"""Which files a coding tool's call sets out to change."""

import re

from adapters.formats.logs.transcripts import text_at

_PATCHED = re.compile(r"\*\*\* (?:Add|Update|Delete) File: *(.+?) *(?:\\n|$)", re.MULTILINE)
_SHELL_WRITE = re.compile(
    r"""(?<![-=])>>?\s*+(?P<target>"[^"\n]+"|'[^'\n]+'|[^\s;&|]+)"""
    r"|\b(?:tee|mv|rm|(?:sed|perl) +-\w*i)\b(?P<operands>[^\n|&]*)"
)
_SHELL_WORD = re.compile(r""""([^"]+)"|'([^']+)'|([^\s;]+)""")
_WRITING_TOOL = re.compile("write|edit|replace", re.IGNORECASE)


def written_paths(tool: str, arguments: object) -> list[str]:
    """The files that a call to a file, patch or shell tool sets out to change, as it names them."""
    if _WRITING_TOOL.search(tool) and (
        path := text_at(arguments, "file_path") or text_at(arguments, "path")
    ):
        return [path]
    script = script_of(arguments)
    paths: list[str] = _PATCHED.findall(script)
    for found in () if paths else _SHELL_WRITE.finditer(script):
        paths += map("".join, _SHELL_WORD.findall(found["target"] or found["operands"]))
    return paths


def script_of(arguments: object) -> str:
    """The command or patch among a tool's arguments."""
    if isinstance(arguments, dict):
        keys = ("command", "cmd", "input", "patch")
        arguments = next(filter(None, map(arguments.get, keys)), "")
    return " ".join(map(str, arguments)) if isinstance(arguments, list) else str(arguments or "")

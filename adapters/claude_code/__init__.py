"""Claude Code: a project's auto memory and transcripts. Nudges are collected by a prompt hook."""

from adapters.claude_code.source import ClaudeCodeSource

__all__ = ["ClaudeCodeSource"]

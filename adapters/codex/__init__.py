"""Codex: AGENTS.md or a notes file, and the rollouts. Nudges are collected by a prompt hook."""

from adapters.codex.source import CodexSource

__all__ = ["CodexSource"]

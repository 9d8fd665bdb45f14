"""Letta Code with its local backend: committed memory, conversations, and the app server."""

from adapters.letta.channel import LettaDestination
from adapters.letta.source import LettaSource

__all__ = ["LettaDestination", "LettaSource"]

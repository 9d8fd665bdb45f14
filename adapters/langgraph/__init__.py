"""A LangGraph Agent Server: store items as beliefs, threads as conversations, runs as nudges."""

from adapters.langgraph.channel import LangGraphDestination
from adapters.langgraph.source import LangGraphSource

__all__ = ["LangGraphDestination", "LangGraphSource"]

"""The `sqlite` adapter: any agent that keeps its turns in a SQLite database."""

from adapters.sqlite.source import SqliteSource

__all__ = ["SqliteSource"]

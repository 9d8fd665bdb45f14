"""The `files` adapter: any agent that keeps its beliefs in files and logs its turns."""

from adapters.files.source import FilesSource

__all__ = ["FilesSource"]

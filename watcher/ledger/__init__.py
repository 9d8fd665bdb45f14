"""Each entry's history, and the operator's own acts on the beliefs and the store."""

from watcher.ledger.histories import EntryHistory, entry_histories

__all__ = ["EntryHistory", "entry_histories"]

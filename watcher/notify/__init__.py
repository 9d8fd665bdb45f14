"""Tells the operator when a condition begins and when it ends. Both processes use it."""

from watcher.notify.book import Alarm, Book
from watcher.notify.notifier import Log, Notifier

__all__ = ["Alarm", "Book", "Log", "Notifier"]

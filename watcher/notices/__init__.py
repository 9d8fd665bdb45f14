"""Tells the operator when a condition begins and when it ends. Both processes use it."""

from watcher.notices.alarm_state import Alarm, AlarmState
from watcher.notices.notifier import Notifier

__all__ = ["Alarm", "AlarmState", "Notifier"]

"""Which task does each kind of job that a step can ask for."""

from collections.abc import Callable
from typing import Any

from triggers.effects import Confirm, ExamineFacts, ModelJob
from watcher.config import Config
from watcher.models.attempts import Task
from watcher.models.confirming import CONFIRM
from watcher.models.facts import examining


def tasks(config: Callable[[], Config]) -> dict[type[ModelJob], Task[Any]]:
    return {Confirm: CONFIRM, ExamineFacts: examining(config)}

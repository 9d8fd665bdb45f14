"""Which task does each kind of job that a step can ask for."""

from typing import Any

from triggers.effects import Confirm, ModelJob
from watcher.models.confirming import CONFIRM
from watcher.models.queue import Task

TASKS: dict[type[ModelJob], Task[Any]] = {Confirm: CONFIRM}

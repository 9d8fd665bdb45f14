from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any


def start(daemon: Any) -> Any:
    return SimpleNamespace(stop=ExitStack().close)

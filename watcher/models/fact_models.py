"""Chooses the model that finds and matches an agent's facts. Nothing heavy loads until asked."""

from collections.abc import Callable

from triggers.facts.model import FactModel
from watcher.config import Config
from watcher.config.lab import FactEndpoint
from watcher.models.chat_facts import ChatFactModel
from watcher.models.child import ChildFactModel
from watcher.models.local import LocalFactModel
from watcher.models.model_files import ModelFiles, Show

_KEPT_INLINE = 2048  # a command trades memory for time, and the daemon does not
_children: dict[ModelFiles, ChildFactModel] = {}


def fact_model(
    config: Config,
    endpoint: FactEndpoint | None,
    *,
    inline: bool,
    spend: Callable[[int], None] = lambda most: None,
    show: Show | None = None,
) -> FactModel:
    """All agents share one child. An inline model is new, so keep it for the whole command.

    `spend` is called with the daily limit before each request to the endpoint, and `show` during
    an inline download.
    """
    if endpoint:
        return ChatFactModel(endpoint, spend)
    files = model_files(config)
    if inline:
        return LocalFactModel(files, show, _KEPT_INLINE)
    return _children.setdefault(files, ChildFactModel(files))


def model_files(config: Config) -> ModelFiles:
    return ModelFiles(config.daemon.fact_model, config.daemon.state_dir if config.path else None)


def drop_caches() -> None:
    """Ends the child, which alone holds vectors and the texts that they were made of."""
    for child in list(_children.values()):
        child.stop()

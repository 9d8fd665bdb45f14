"""The fact models that a command runs in its own process."""

from collections.abc import Callable
from itertools import count

from triggers.facts.model import FactModel
from watcher.config import AgentConfig, Config
from watcher.errors import ModelError
from watcher.models.fact_models import fact_model
from watcher.models.model_files import Show


def inline_models(config: Config, show: Show | None = None) -> Callable[[AgentConfig], FactModel]:
    """The local model is loaded once, and only if there is work for it.

    A command may write nothing, so it counts its requests to an endpoint by itself.
    """
    local = fact_model(config, None, inline=True, show=show)

    def model_of(agent: AgentConfig) -> FactModel:
        endpoint, requests = agent.settings.facts.endpoint, count(1)

        def spend(most: int) -> None:
            if next(requests) > most:
                raise ModelError(f"this would take more than the {most} requests of `facts.with`")

        return fact_model(config, endpoint, inline=True, spend=spend) if endpoint else local

    return model_of

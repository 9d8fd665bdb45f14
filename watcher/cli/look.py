"""Looks at agents once for a command, with the daemon's history and with facts examined."""

from collections.abc import Sequence

from triggers.state.view import SubjectView
from watcher.cli import options
from watcher.cli.progress import progress_bar
from watcher.config import AgentConfig, Config
from watcher.engine.once import look_once
from watcher.errors import StoreError, UserError
from watcher.models.inline import inline_models
from watcher.store.memory import MemoryStore
from watcher.store.read_only import copy_state


def look(
    config: Config,
    agents: Sequence[AgentConfig],
    owner: str | None = None,
    now: float | None = None,
    last_change: float | None = None,
) -> list[SubjectView]:
    store = _history(config, agents) if last_change is None else MemoryStore()
    with progress_bar() as show:
        views = look_once(agents, store, now, last_change, owner, inline_models(config, show))
    if not views:
        who = "no agent has an" if agents[1:] else f"{agents[0].id} has no"
        raise UserError(f"{who} owner named `{owner}`")
    return views


def _history(config: Config, agents: Sequence[AgentConfig]) -> MemoryStore:
    if config.path is None:
        return MemoryStore()
    try:
        return copy_state(config.daemon, [agent.id for agent in agents])
    except StoreError as error:
        options.warn(f"{error}; looking without the daemon's history")
        return MemoryStore()

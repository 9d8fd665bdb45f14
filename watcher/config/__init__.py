"""The config file: finding it, reading it, and saying exactly what is wrong with it."""

from watcher.config.loader import config_from, find_config, load_config
from watcher.config.model import AgentConfig, Config

__all__ = ["AgentConfig", "Config", "config_from", "find_config", "load_config"]

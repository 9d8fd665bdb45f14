"""The `meta` block."""

from typing import Annotated

from triggers.domain.settings import Settings, about
from watcher.config.address import Address


class MetaSettings(Settings, frozen=True, kw_only=True):
    listen: Annotated[Address | None, about("Where the meta-watcher serves its metrics.")] = None

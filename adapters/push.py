"""An agent that has no files here, and pushes its events and beliefs over HTTP."""

from collections.abc import Hashable

from adapters.protocols import Context, Reader, Source
from triggers.domain.readings import Reading


class PushSource(Source, frozen=True, kw_only=True):
    """There is nothing to read: what is pushed goes straight into a step."""

    def open(self, context: Context) -> Reader:
        return self

    def stamp(self) -> Hashable:
        return 0

    def read(self, cursor: bytes | None) -> Reading:
        return Reading(b"")

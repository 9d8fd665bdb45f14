"""Keeps the nudge in the daemon until the agent, or its hook, asks for it."""

from adapters.protocols import Context, Destination, Source


class Pull(Destination, frozen=True, kw_only=True):
    def open(self, source: Source, context: Context) -> None:
        return None

"""Tells a transcript with a few unknown records from one whose format has changed."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec

from triggers.domain.events import INCOMING, Event, Kind

_MOST_UNREAD = 20
_MOST_UNPROMPTED = 3
_DATABASE_ENDINGS = (".db", ".duckdb", ".sqlite", ".sqlite3")


class FormatCheck(msgspec.Struct, omit_defaults=True):
    """The base of a cursor, since a change of format shows over several readings."""

    understood: bool = False  # any incoming turn at all
    unread: int = msgspec.field(default=0, name="strange")  # records since the last event
    unread_example: str = msgspec.field(default="", name="strange_example")
    unprompted: int = 0  # replies since the last incoming turn, each after an unread record

    @classmethod
    def from_json(cls, cursor: bytes | None) -> Self:
        try:
            state = msgspec.json.decode(cursor or b"{}", type=cls)
        except msgspec.DecodeError:  # another adapter's, before the config was changed
            return cls()
        if not state.unread_example:  # a cursor of the first release lacks these fields
            state.understood |= state.has_messages()
        return state

    def has_messages(self) -> bool:
        """Whether any was ever read, of whatever kind."""
        return self.understood

    def note_unread(self, example: str) -> None:
        """A record that is broken or of an unknown type. `example` holds none of its text."""
        self.unread, self.unread_example = self.unread + 1, example

    def note_events(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.kind in INCOMING:
                self.understood, self.unprompted = True, 0
            elif event.kind is Kind.REPLY and self.unread:
                self.unprompted += 1
            self.unread = 0

    def problems(self) -> tuple[str, ...]:
        """For `Reading.blind`."""
        if self.understood:
            changed = self.unread >= _MOST_UNREAD or self.unprompted >= _MOST_UNPROMPTED
        else:
            changed = bool(self.unread or self.unprompted)
        return (f"the transcript is not understood: {self.unread_example}",) if changed else ()


def databases_in(*folders: Path) -> dict[Path, float]:
    """When each was last written. A runtime that moves its transcripts leaves one behind."""
    found = {}
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(_DATABASE_ENDINGS) and entry.stat().st_size:
                    found[Path(entry.path)] = entry.stat().st_mtime
    return found

"""What a row of the benchmark is given, and what it gives back."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import msgspec

MIB = 1024 * 1024


@dataclass(frozen=True)
class Bench:
    scratch: Path
    scale: float
    rounds: int
    peers: bool

    def sized(self, full: int, least: int = 1) -> int:
        return max(least, round(full * self.scale))

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))


class Figure(msgspec.Struct, frozen=True):
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool | None:
        """None for a figure that has no target."""
        if self.at_least is not None:
            return self.value >= self.at_least
        return None if self.at_most is None else self.value <= self.at_most

    @property
    def target(self) -> str:
        return f"at most {self.at_most}" if self.at_least is None else f"at least {self.at_least}"

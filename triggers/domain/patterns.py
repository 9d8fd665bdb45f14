"""A regular expression from the config, searched under a time limit."""

from collections.abc import Sequence
from typing import Protocol

_SECONDS = 0.1
_SECONDS_ONCE_SLOW = 0.002  # so that a whole batch of texts costs little more than one did
_SECONDS_A_CHARACTER = 1e-6


class Searchable(Protocol):
    def search(self, text: str, /) -> object: ...


Exclusions = Sequence[Searchable]


class UserPattern:
    def __init__(self, pattern: str, ignore_case: bool = False) -> None:
        import regex

        self.pattern = pattern
        self.timed_out = False
        try:
            self._compiled = regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
        except (regex.error, TypeError, RecursionError) as error:
            raise ValueError(f"not a regular expression: {error}") from None

    @classmethod
    def parse(cls, value: str) -> "UserPattern":
        return cls(value)

    def search(self, text: str, /, if_too_slow: bool = True) -> bool:
        limit = _SECONDS_ONCE_SLOW if self.timed_out else _SECONDS
        limit += len(text) * _SECONDS_A_CHARACTER
        try:
            # `concurrent` lets other agents' threads run meanwhile.
            return self._compiled.search(text, concurrent=True, timeout=limit) is not None
        except TimeoutError:
            self.timed_out = True
            return if_too_slow

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UserPattern) and self.pattern == other.pattern

    def __hash__(self) -> int:
        return hash(self.pattern)

    def __repr__(self) -> str:
        return self.pattern

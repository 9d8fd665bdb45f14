"""Regular expressions that are compiled when first used: most runs need few of them."""

import re
from functools import cached_property
from typing import cast


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Has a pattern's methods, but cannot be passed to the functions of `re`."""
    return cast(re.Pattern[str], _Pattern(source, flags))


class _Pattern:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    def __getattr__(self, name: str) -> object:
        value = self.__dict__[name] = getattr(self._compiled, name)  # found directly from now on
        return value

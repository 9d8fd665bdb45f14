"""The `quality` block, and the rules that score a reply without a model."""

import json
import re
from collections.abc import Collection
from typing import Annotated

import msgspec

from triggers.domain.patterns import UserPattern
from triggers.domain.settings import HOUR, Duration, Settings, Share, about

_FENCED = re.compile(r"```(?:json)?\s(.*)```", re.DOTALL | re.IGNORECASE)


class ReplyRule(Settings, frozen=True, kw_only=True):
    """A reply keeps the rule if it meets every condition that is given."""

    contains: Annotated[str | None, about("Text that it must contain, in any case.")] = None
    not_contains: Annotated[str | None, about("Text that it must not contain.")] = None
    pattern: Annotated[UserPattern | None, about("A regular expression to find in it.")] = None
    min_length: Annotated[int | None, about("The fewest characters.")] = None
    max_length: Annotated[int | None, about("The most characters.")] = None
    json: Annotated[bool, about("Whether it must be valid JSON, bare or in a code fence.")] = False
    tool: Annotated[str | None, about("A tool that must be called in the same turn.")] = None

    def __post_init__(self) -> None:
        if all(value is None or value is False for value in msgspec.structs.astuple(self)):
            raise ValueError(f"a rule needs one of: {', '.join(self.__struct_fields__)}")
        if "" in (self.contains, self.not_contains, self.tool):
            raise ValueError("a rule's text cannot be empty")
        if min(self.min_length or 0, self.max_length or 0) < 0:
            raise ValueError("a length cannot be negative")
        if self.max_length is not None and (self.min_length or 0) > self.max_length:
            raise ValueError("min_length is above max_length, so no reply could pass")

    def __str__(self) -> str:
        """As the config spells it."""
        values = {name: getattr(self, name) for name in self.__struct_fields__}
        given = {name: v for name, v in values.items() if v is not None and v is not False}
        return ", ".join(
            f"{name}: {json.dumps(value, ensure_ascii=False, default=str)}"
            for name, value in given.items()
        )

    def kept_by(self, reply: str, tools: Collection[str] = ()) -> bool:
        return (
            (self.contains is None or self.contains.casefold() in reply.casefold())
            and (self.not_contains is None or self.not_contains.casefold() not in reply.casefold())
            and (self.pattern is None or self.pattern.search(reply))
            and (self.min_length is None or len(reply) >= self.min_length)
            and (self.max_length is None or len(reply) <= self.max_length)
            and (not self.json or _is_json(reply))
            and (self.tool is None or self.tool in tools)
        )


class QualityRule(Settings, frozen=True, kw_only=True):
    early_turn: Annotated[int, about("The turn that sets the standard.", ge=1)] = 5
    late_turn: Annotated[int, about("The first turn that is compared with it.", ge=2)] = 20
    drop: Annotated[Share, about("How far the score must fall.")] = Share(0.15)
    gap: Annotated[Duration, about("The silence that ends a conversation.")] = Duration(6 * HOUR)
    rules: Annotated[
        tuple[ReplyRule, ...], about("Each reply scores the share of these that it keeps.")
    ] = ()
    instructions: Annotated[
        bool, about("Score replies by the owner's standing instructions, such as `no emoji`.")
    ] = True

    def __post_init__(self) -> None:
        if not 1 <= self.early_turn < self.late_turn:
            raise ValueError("early_turn must be at least 1, and late_turn must come after it")
        if self.drop <= 0:
            raise ValueError("drop must be above 0%")
        if self.gap <= 0:
            raise ValueError("gap must be longer than 0")


def _is_json(reply: str) -> bool:
    fenced = _FENCED.fullmatch(reply.strip())
    try:
        json.loads(fenced[1] if fenced else reply, parse_constant=_refuse)
    except (ValueError, RecursionError):
        return False
    return True


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")

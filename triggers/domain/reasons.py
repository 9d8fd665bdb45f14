"""Why a refresh is called for."""

import msgspec

from triggers.domain.events import Quote


class Reason(msgspec.Struct, frozen=True, omit_defaults=True):
    """Carries the numbers and quotes that let a person check it."""

    kind: str  # "idle", "quality_drop", ...
    summary: str  # one sentence of numbers and dates; it is logged, so it quotes nothing
    at: float  # since when it holds
    key: str = ""  # a reason with a key is nudged about once
    quotes: tuple[Quote, ...] = ()  # of this owner only, masked
    entries: tuple[str, ...] = ()  # the beliefs in question, masked
    facts: tuple[str, ...] = ()  # what the user configured as true
    rules: tuple[str, ...] = ()  # the configured rules that replies break, with their rates

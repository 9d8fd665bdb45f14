"""The `audit:` block of the config."""

from typing import Annotated, Literal

from triggers.domain.beliefs import Entry
from triggers.domain.patterns import UserPattern
from triggers.domain.settings import Duration, Settings, about


class TimeToLive(Settings, frozen=True, kw_only=True):
    after: Annotated[Duration, about("How long an entry holds without a change or confirmation.")]
    section: Annotated[str, about("A heading or key above the entry, in any case.")] = ""
    pattern: Annotated[UserPattern | None, about("Searched for in the entry's text.")] = None

    def __post_init__(self) -> None:
        if self.after <= 0:
            raise ValueError("`after` must be longer than 0")

    def covers(self, entry: Entry) -> bool:
        wanted = self.section.strip("# ").casefold()
        if wanted and wanted not in (heading.casefold() for heading in entry.section):
            return False
        return self.pattern is None or self.pattern.search(entry.text, if_too_slow=False)


class AuditRule(Settings, frozen=True, kw_only=True):
    ttl: Annotated[
        tuple[TimeToLive, ...], about("Times to live. The first that covers an entry applies.")
    ] = ()
    nudge: Annotated[
        tuple[Literal["expired", "superseded", "unsaved"], ...],
        about("The findings that may nudge. The others are only warnings."),
    ] = ()

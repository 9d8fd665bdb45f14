"""The thresholds and limits that decide for one agent."""

from datetime import tzinfo
from functools import lru_cache
from typing import Annotated

from triggers.clock import QuietHours, Zone
from triggers.domain.patterns import UserPattern
from triggers.domain.settings import DAY, HOUR, MINUTE, Duration, Settings, about
from triggers.settings.audit import AuditRule
from triggers.settings.quality import QualityRule


class Template(str):
    """A Jinja template. In the config it is the text itself, or the path of a file."""

    __slots__ = ()


class IdleRule(Settings, frozen=True, kw_only=True):
    after: Annotated[Duration, about("Stale after this long with no change...")] = Duration(3 * DAY)
    min_turns: Annotated[int, about("...and this many owner turns since.", ge=0)] = 10
    max_turns: Annotated[int, about("Stale after this many owner turns, however soon.", ge=1)] = 300
    max_age: Annotated[
        Duration | None, about("Stale after this long with even one turn. Five times `after`.")
    ] = None

    @property
    def longest(self) -> float:
        return 5 * self.after if self.max_age is None else self.max_age


class FactRule(Settings, frozen=True, kw_only=True):
    enabled: Annotated[bool, about("Follow the owner's lasting facts into the beliefs.")] = True
    after: Annotated[Duration, about("How long the agent has to save a fact by itself.")] = (
        Duration(DAY)
    )


class NudgeRule(Settings, frozen=True, kw_only=True):
    settle: Annotated[Duration, about("Silence before a nudge to save.")] = Duration(15 * MINUTE)
    cooldown: Annotated[Duration, about("Pause between nudges; doubles.")] = Duration(DAY)
    max_cooldown: Annotated[Duration, about("Where the doubling stops.")] = Duration(7 * DAY)
    max_per_day: Annotated[int, about("Nudges in 24 hours, across owners.", ge=0)] = 20
    confirm_within: Annotated[
        Duration, about("How long a sent nudge may take to show in the transcript.")
    ] = Duration(10 * MINUTE)
    events: Annotated[int, about("How many facts or turns a nudge quotes.", ge=0, le=50)] = 8
    exclude: Annotated[
        tuple[str, ...], about("Regular expressions. Text that matches is never kept or quoted.")
    ] = ()
    how_to_save: Annotated[
        str, about("How this agent writes its beliefs, in place of its runtime's sentence.")
    ] = ""
    template: Annotated[Template | None, about("Your own wording: Jinja, or its file.")] = None

    def __post_init__(self) -> None:
        for pattern in self.exclude:
            try:
                UserPattern(pattern)
            except ValueError as error:
                raise ValueError(f"`exclude` has a bad pattern, {pattern!r}: {error}") from None

    @property
    def excluded(self) -> tuple[UserPattern, ...]:
        return _compiled(self.exclude)


class AnchorRule(Settings, frozen=True, kw_only=True):
    every: Annotated[int, about("Repeat the constraints after this many owner turns.", ge=1)] = 10
    max_per_day: Annotated[int, about("Reminders in 24 hours, across owners.", ge=0)] = 20
    goal: Annotated[str, about("What the agent is working towards.")] = ""
    why: Annotated[str, about("The reason for that goal.")] = ""


class DriftRule(Settings, frozen=True, kw_only=True):
    after: Annotated[
        Duration, about("Stale once the beliefs have differed from `truth` for this long.")
    ] = Duration(HOUR)


class Rules(Settings, frozen=True, kw_only=True):
    facts: FactRule = FactRule()
    idle: IdleRule = IdleRule()
    quality: QualityRule = QualityRule()
    nudge: NudgeRule = NudgeRule()
    audit: AuditRule = AuditRule()
    drift: DriftRule = DriftRule()
    constraints: Annotated[tuple[str, ...], about("Rules to re-inject as the talk goes on.")] = ()
    anchor: AnchorRule = AnchorRule()
    timezone: Annotated[Zone | None, about("An IANA name. This machine's by default.")] = None
    quiet_hours: Annotated[QuietHours | None, about("No nudges then: 22:00-07:00.")] = None
    ignore: Annotated[tuple[str, ...], about("Keys and headings whose changes do not count.")] = ()
    token_budget: Annotated[int, about("Warn when the beliefs outgrow this.", ge=1)] = 20_000

    @property
    def away_after(self) -> float:
        """An owner who has been silent for longer gets no reminders."""
        return max(self.quality.gap, self.idle.after)

    @property
    def zone(self) -> tzinfo | None:
        return self.timezone.info if self.timezone else None


@lru_cache(maxsize=256)
def _compiled(patterns: tuple[str, ...]) -> tuple[UserPattern, ...]:
    return tuple(UserPattern(pattern, ignore_case=True) for pattern in patterns)

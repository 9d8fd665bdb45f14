"""Entries that time alone has made doubtful: a time to live ran out, or a plan's date passed."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache

from triggers.audit.index import Belief, Index
from triggers.audit.state import AuditState
from triggers.domain.settings import DAY, HOUR, Duration
from triggers.settings.audit import AuditRule
from triggers.text.dates import Mention, mentions
from triggers.text.words import fold

_AHEAD = re.compile(
    r"\b(?:will|going to|plans?|planned|planning|upcoming|scheduled|booked|due|deadline|until"
    r"|(?:training|preparing|studying|signed up|registered) for|needs? to|has to|must|intends?"
    r"|appointment|interview|exam|flight|meeting|trip|visits|visiting|flies|flying|leaves|leaving"
    r"|arrives|arriving|starts|moving|travell?ing|travels|attending|expires|launch|launches"
    r"|geplant|wird|cita|viaje|rendez-vous|prévu|планирует)\b|termin\b|计划|打算|将"
    r"|预约|截止|予定|예정"
)
_NOT_AHEAD = re.compile(
    r"\b(?:was|were|had|did|went|took|ran|got|met|flew|came|left|made|gave|won|done|ago|last"
    r"|(?!planned|scheduled|booked|signed|registered|expected|rescheduled|postponed|confirmed|need)"
    r"[a-z]{3,}ed|birthday|born|anniversary|every|each|annual(?:ly)?|yearly|usually|war"
    r"|hatte|fue)\b"
    r"|\[x\]|~~|✓|✅|生日|每年|毎年|誕生日|了|ました"
)
_NO_DEADLINE = re.compile(
    r"\b(?:since|as of|from|after|updated|added|noted|starting|seit)\W*(?:in |on )?$"
)
# The latest day that each can mean, counted from the day it was written.
_RELATIVE = {
    "tonight": 0, "tomorrow": 1, "this week": 7, "this weekend": 7, "next week": 14,
    "next weekend": 14, "this month": 31, "next month": 62,
    "明天": 1, "明日": 1, "下周": 14, "来週": 14,
}  # fmt: skip
_RELATIVE_DAY = re.compile("|".join(sorted(_RELATIVE, key=len, reverse=True)))
_A_WEEK, _LATELY = timedelta(days=7), timedelta(days=120)
_MOST_PLANS = 100
_LATEST = 250_000_000_000  # what `datetime` can hold


def expired(
    state: AuditState, index: Index, rule: AuditRule, now: float, zone: tzinfo | None
) -> Iterator[tuple[Belief, float, str]]:
    """Each expired entry, since when, and why."""
    for belief in index.beliefs:
        stood_by = state.stood_by(belief.id)
        if stood_by is None:
            continue
        vouched = max(stood_by, state.confirmed.get(belief.id, stood_by))
        if day := _plan_day(state, belief):
            over = _midnight_after(day, zone)
            if state.confirmed.get(belief.id, 0) < over <= now:
                yield belief, over, f"is a plan for {day.isoformat()}, which has passed"
                continue
        life = next((ttl.after for ttl in rule.ttl if ttl.covers(belief.entry)), None)
        if life is not None and vouched + life <= now:
            why = f"has not been changed or confirmed within its time to live of {Duration(life)}"
            yield belief, vouched + life, why


def has_plans(index: Index) -> bool:
    return any(_planned_for(belief.plain) is not None for belief in index.beliefs)


def plan_ends(state: AuditState, index: Index) -> list[float]:
    days = {day for belief in index.beliefs if (day := _plan_day(state, belief))}
    ends = sorted(_midnight_after(day, UTC) for day in days)
    return [end for end in ends if end > (state.changed_at or 0) - DAY][:_MOST_PLANS]


def expiry_times(state: AuditState, rule: AuditRule, now: float) -> Iterator[float]:
    """Every time at which an entry might expire."""
    if state.baseline is not None:
        for ttl in rule.ttl:
            for start in (state.baseline, *state.written.values(), *state.confirmed.values()):
                yield start + ttl.after
    for end in state.plans_end:
        # The day ends at another hour in each time zone, so look again hourly.
        if now < end + 12 * HOUR:
            yield max(end - 14 * HOUR, (now // HOUR + 1) * HOUR)


def plan_end(text: str, said_at: float) -> float | None:
    """When a plan that was spoken of at that time is over in every zone. None if it is no plan."""
    when = _planned_for(text) if 0 <= said_at < _LATEST else None
    return None if when is None else _midnight_after(_day_of(when, said_at, _A_WEEK), UTC) + DAY


def _midnight_after(day: date, zone: tzinfo | None) -> float:
    return datetime.combine(day + timedelta(days=1), time(), zone).timestamp()


def _plan_day(state: AuditState, belief: Belief) -> date | None:
    when = None if belief.historic else _planned_for(belief.plain)
    stood_by = state.stood_by(belief.id)
    if when is None or stood_by is None or not 0 <= stood_by < _LATEST:
        return None
    return _day_of(when, stood_by, _A_WEEK if belief.id in state.written else _LATELY)


def _day_of(when: Mention | int, written_at: float, slack: timedelta) -> date:
    written = datetime.fromtimestamp(written_at, UTC).date()
    if isinstance(when, int):
        return written + timedelta(days=when + 1)  # a day more, as the writer's zone is not known
    # With no year it is the next such date, unless the text may be older than it looks.
    earliest = written - slack
    days = [when.last_day(year) for year in (earliest.year, earliest.year + 1)]
    return days[0] if days[0] >= earliest else days[1]


@lru_cache(maxsize=8192)
def _planned_for(text: str) -> Mention | int | None:
    """The date of a plan, or how many days ahead it lies."""
    folded = fold(text)
    if len(folded) > 400 or not _AHEAD.search(folded) or _NOT_AHEAD.search(folded):
        return None
    if dates := mentions(folded):
        last = dates[-1]
        return None if _NO_DEADLINE.search(folded[: last.start]) else last
    relative = _RELATIVE_DAY.search(folded)
    return _RELATIVE[relative[0]] if relative else None

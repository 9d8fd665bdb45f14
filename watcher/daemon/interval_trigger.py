"""An APScheduler trigger that repeats at a fixed interval and skips missed runs."""

from datetime import UTC, datetime

from apscheduler.triggers.interval import IntervalTrigger


class FixedInterval(IntervalTrigger):  # type: ignore[misc]
    """APScheduler lists each missed run before it coalesces them: minutes, after a suspend."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds=float(seconds), timezone=UTC)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        on_time: datetime = (previous_fire_time or now) + self.interval
        late: datetime = now + self.interval
        return on_time if on_time > now else late

"""The active alarms and unsent notices, as they are stored, and the wording of a notice."""

from collections.abc import Sequence

import msgspec

from triggers.clock import iso, span
from triggers.state.problem import Problem
from watcher.sanitize import one_line

# Chat services refuse a long message, and a refused one would block the queue for ever.
_LONGEST_TEXT = 600
_LONGEST_MESSAGE = 1500


class Alarm(Problem, frozen=True, kw_only=True):
    """A problem that the operator is told of. It leaves the machine, so it quotes nothing."""

    agent: str  # "" where it concerns the watcher itself
    grace: float = 0.0  # how long it must last before it is raised
    quiet: bool = False  # another process sends the notice

    @property
    def name(self) -> str:
        return one_line(f"{self.agent}: {self.kind}" if self.agent else self.kind)[:100]


class ActiveAlarm(msgspec.Struct):
    alarm: Alarm
    since: float


class Notice(msgspec.Struct):
    title: str
    text: str
    recovery: bool
    to: set[str] = set()  # the destinations that have not received it yet


class AlarmState(msgspec.Struct):
    active: list[ActiveAlarm] = msgspec.field(name="standing", default_factory=list)
    waiting: list[Notice] = []
    destinations: set[str] = set()  # hashed, because a URL holds a token


class NoticeBatch(msgspec.Struct, frozen=True):
    title: str
    body: str
    recovery: bool


def raised(active: ActiveAlarm) -> Notice:
    alarm = active.alarm
    return Notice(alarm.name, f"{_sentence(alarm)} Since {iso(active.since // 1)}.", False)


def ended(active: ActiveAlarm, now: float) -> Notice:
    alarm = active.alarm
    text = f"Ended at {iso(now // 1)}, after {span(now - active.since)}. It was: "
    return Notice(f"{alarm.name} has ended", text + _sentence(alarm), True)


def batch_of(notices: Sequence[Notice]) -> tuple[NoticeBatch, Sequence[Notice]]:
    """One message for as many of the first notices as fit, and those notices."""
    lines: list[str] = []
    for notice in notices:
        line = f"{notice.title}. {notice.text}"
        if lines and sum(map(len, lines)) + len(line) > _LONGEST_MESSAGE:
            break
        lines.append(line)
    taken = notices[: len(lines)]
    title = taken[0].title + (f" (and {len(taken) - 1} more)" if taken[1:] else "")
    recovery = all(notice.recovery for notice in taken)
    return NoticeBatch(f"beliefwatch: {title}", "\n".join(lines), recovery), taken


def _sentence(alarm: Alarm) -> str:
    return one_line(alarm.text)[:_LONGEST_TEXT].rstrip(".") + "."

"""What stands and what has yet to be said, and how it is put into words."""

from collections.abc import Sequence

import msgspec

from triggers.clock import iso, span
from watcher.sanitize import one_line

# Chat services refuse a long message, and a refused one would block the queue for ever.
_LONGEST_TEXT = 600
_LONGEST_MESSAGE = 1500


class Alarm(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str
    agent: str  # "" where it concerns the watcher itself
    text: str  # it leaves the machine, so it quotes no belief or conversation
    grace: float = 0.0  # how long it must stand before it is raised
    quiet: bool = False  # someone else sends the notice

    @property
    def name(self) -> str:
        return one_line(f"{self.agent}: {self.kind}" if self.agent else self.kind)[:100]


class Standing(msgspec.Struct):
    alarm: Alarm
    since: float


class Notice(msgspec.Struct):
    title: str
    text: str
    recovery: bool
    to: set[str] = set()  # the destinations that have yet to take it


class Book(msgspec.Struct):
    standing: list[Standing] = []
    waiting: list[Notice] = []
    destinations: set[str] = set()  # hashed, because a URL holds a token


class NoticeBatch(msgspec.Struct, frozen=True):
    title: str
    body: str
    recovery: bool


def raised(standing: Standing) -> Notice:
    alarm = standing.alarm
    return Notice(alarm.name, f"{_sentence(alarm)} Since {iso(standing.since // 1)}.", False)


def ended(standing: Standing, now: float) -> Notice:
    alarm = standing.alarm
    text = f"Ended at {iso(now // 1)}, after {span(now - standing.since)}. It was: "
    return Notice(f"{alarm.name} has ended", text + _sentence(alarm), True)


def batch_of(notices: Sequence[Notice]) -> tuple[NoticeBatch, Sequence[Notice]]:
    """One message, and the first notices, which it covers."""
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

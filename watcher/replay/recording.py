"""Gathers all that is known of one agent's past, and says where it falls short."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING

import msgspec

from adapters.protocols import KnowsPast, Reader, SourceError
from triggers.beliefs.tracking import digest_of
from triggers.clock import counted, day
from triggers.domain.beliefs import SHARED, BeliefFile, Entry
from triggers.domain.events import OWNER_TURNS, Event, Kind
from triggers.domain.settings import HOUR
from triggers.facts.model import FactModel
from triggers.settings.rules import Rules
from watcher.config import AgentConfig
from watcher.errors import fault_of
from watcher.replay import past
from watcher.replay.past import Snapshot

if TYPE_CHECKING:
    from watcher.store.history import History


_TURNS_EXAMINED = 5000


class Recording(msgspec.Struct):
    events: list[Event] = []  # oldest first
    beliefs: dict[str, list[Snapshot]] = {}  # by owner, oldest first
    notes: list[str] = []
    problems: list[str] = []  # sources that could not be read
    fact_model: FactModel | None = None  # None replays without facts
    facts_from: float = float("-inf")  # earlier turns are too many to examine

    @property
    def start(self) -> float | None:
        """From when the beliefs are known."""
        return min((snapshots[0].at for snapshots in self.beliefs.values()), default=None)

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(s.source for each in self.beliefs.values() for s in each))

    def last_entries(self, owner: str) -> list[Entry]:
        snapshots = self.beliefs.get(owner) or self.beliefs.get(SHARED) or ()
        return [entry for last in snapshots[-1:] for file in last.files for entry in file.entries]


def reads_text(rules: Rules) -> bool:
    """Whether the text of every event can decide when a nudge goes."""
    return bool(rules.audit.nudge or rules.quality.rules)


def record(
    agent: AgentConfig,
    history: "History | None",
    until: float,
    keep_text: bool,
    on_events: Callable[[int], None] = lambda count: None,
) -> Recording:
    """Raises StoreError."""
    recording, reader = Recording(), agent.source.open(agent.context)
    present = _read(reader, recording, keep_text, on_events)
    recording.events = sorted((e for e in recording.events if e.at <= until), key=attrgetter("at"))
    if history and (counted_only := list(_counted_turns(history, agent.id, recording, until))):
        recording.events[:0] = sorted(counted_only, key=attrgetter("at"))
        recording.notes.append(
            f"{counted(len(counted_only), 'owner turn')} are known only as the store's hourly "
            "counts, so times there may be an hour off, and no scores are replayed."
        )
    _add_beliefs(recording, agent, reader, present, history, until)
    recording.notes += _on_beliefs(recording, agent)
    return recording


def _read(
    reader: Reader, recording: Recording, keep_text: bool, on_events: Callable[[int], None]
) -> dict[str, tuple[BeliefFile, ...]]:
    cursor, skipped, example = None, 0, ""
    examined: list[Event] = []
    replies: list[Event] = []  # the newest, which are held to the owner's instructions
    while True:
        try:
            reading = reader.read(cursor)
        except Exception as error:  # one agent's trouble must stop no other
            known = isinstance(error, SourceError)
            recording.problems.append(str(error) if known else f"failed ({fault_of(error)})")
            return {}
        examined += [event for event in reading.events if event.kind is Kind.OWNER]
        examined.sort(key=attrgetter("at"))
        older, examined = examined[:-_TURNS_EXAMINED], examined[-_TURNS_EXAMINED:]
        recording.facts_from = examined[0].at if older else recording.facts_from
        replies += [event for event in reading.events if event.kind is Kind.REPLY]
        older, replies = older + replies[:-_TURNS_EXAMINED], replies[-_TURNS_EXAMINED:]
        for event in () if keep_text else older:
            event.text = ""
        for event in () if keep_text else reading.events:
            if event.kind not in (Kind.OWNER, Kind.REPLY, Kind.COMPACTION):
                event.text = ""
        recording.events += reading.events
        on_events(len(recording.events))
        cursor, skipped = reading.cursor, skipped + reading.skipped
        example = reading.skipped_example or example
        if not reading.more:
            break
    recording.problems += reading.blind
    if skipped:
        recording.notes.append(f"Skipped {counted(skipped, 'bad line')}, such as {example}")
    return reading.beliefs or {}


def _counted_turns(
    history: "History", agent: str, recording: Recording, until: float
) -> Iterator[Event]:
    """Turns from before the transcript begins: it was rotated away, or they were pushed."""
    first = next((e.at // HOUR for e in recording.events if e.kind in OWNER_TURNS), float("inf"))
    for owner in history.owners(agent):
        for hour, turns in history.turns_by_hour(agent, owner).items():
            start = hour * HOUR
            length = min(HOUR, until - start)
            for turn in range(turns if hour < first and length > 0 else 0):
                yield Event(start + length * (turn + 0.5) / turns, Kind.OBSERVATION, owner=owner)


def _add_beliefs(
    recording: Recording,
    agent: AgentConfig,
    reader: Reader,
    present: dict[str, tuple[BeliefFile, ...]],
    history: "History | None",
    until: float,
) -> None:
    versions = history.versions(agent.id) if history else []
    writes = [
        event.at
        for event in recording.events
        if event.writes_beliefs and event.kind is Kind.TOOL_RESULT and not event.failed
    ]
    owners = dict.fromkeys([*present, *(version.owner for version in versions)])
    # The config may once have kept beliefs the other way. The way that it is now decides.
    shared = SHARED in present if present else bool(versions) and versions[-1].owner == SHARED
    for owner in (owner for owner in owners if (owner == SHARED) == shared):
        own, files = [v for v in versions if v.owner == owner], present.get(owner, ())
        stored = list(past.from_store(history, own)) if history else []
        rebuilt = past.rebuild(files, partial(_past_of, reader, owner), writes, time.time())
        moved_on = bool(own) and digest_of(files) != own[-1].digest
        if snapshots := [s for s in past.joined(stored, rebuilt, moved_on) if s.at <= until]:
            recording.beliefs[owner] = snapshots
        elif owner == SHARED:
            recording.notes.append("No version of the beliefs from that time is known.")


def _past_of(reader: Reader, owner: str, file: BeliefFile) -> Sequence[BeliefFile]:
    try:
        return list(reader.past(owner, file)) if isinstance(reader, KnowsPast) else ()
    except SourceError:
        return ()


def _on_beliefs(recording: Recording, agent: AgentConfig) -> Iterator[str]:
    zone, start, sources = agent.settings.zone, recording.start, recording.sources
    if start is None:
        return
    if sources == ["mtime"]:
        yield (
            "The only history of the beliefs is their file time, which a restamp also moves. "
            "Keep them in git, or let the daemon run, to replay more."
        )
    elif any(each[-1].source == "mtime" and each[1:] for each in recording.beliefs.values()):
        yield (
            "The newest version is dated by its file time. Changes between it and the version "
            "before left no record, so nudges in that span may be too many."
        )
    if "git" in sources:
        yield "Git dates a change by its commit, and knows of none between commits."
    starts = {owner: snapshots[0].at for owner, snapshots in recording.beliefs.items()}
    early = sum(
        event.at < starts.get(event.owner, start)
        for event in recording.events
        if event.kind in OWNER_TURNS
    )
    if early:
        yield (
            f"The oldest known version of the beliefs is of {day(start, zone)}. No freeze is "
            f"assumed for the {counted(early, 'owner turn')} before it."
        )

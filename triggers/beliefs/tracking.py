"""Takes each version of the beliefs once it has stopped changing, and dates the last change."""

from collections.abc import Sequence
from enum import StrEnum
from hashlib import blake2b

import msgspec

from triggers.beliefs import changes, ticks
from triggers.beliefs.absence import Absence
from triggers.beliefs.changes import entries_of, heeded, identity
from triggers.beliefs.echoes import SentText, echoes
from triggers.beliefs.first_sight import Dated, date_of, latest
from triggers.beliefs.ticks import Rewrite, Ticks
from triggers.domain.beliefs import BeliefFile, Diff, Entry
from triggers.domain.settings import DAY
from triggers.text import words

OBSERVED = "observed"

_SETTLE = 2.0
_SETTLE_SHRUNK = 6.0  # a writer that truncates first looks like damage for a moment
_SETTLE_AT_MOST = 120.0  # a file that changes on every look is judged all the same
_DAMAGE_HOLD = DAY
_MOST_DUPLICATES_AT_ONCE = 50
_LONGEST_COPIED = 250_000  # `repr` makes several copies of a text, at up to 4 bytes a character


class ChangeKind(StrEnum):
    FIRST = "first"
    MEANINGFUL = "meaningful"
    DAMAGE = "damage"
    RESTORED = "restored"  # damage or an echo is undone, and nothing else is new
    OPERATOR = "operator"  # by `restore` or `purge`
    RECONFIGURED = "reconfigured"  # the config added or dropped whole files
    ECHO = "echo"
    TICK = "tick"  # only counters, or other entries that keep being rewritten
    UNLOADED = "unloaded"  # only in a file that the runtime no longer loads
    MOVED = "moved"  # the same entries under other headings, or a file went missing or came back
    SNAPSHOT = "snapshot"  # the same entries in the same places, in other bytes


class Change(msgspec.Struct, frozen=True):
    kind: ChangeKind
    at: float
    diff: Diff
    digest: str
    files: tuple[BeliefFile, ...]


class FileState(msgspec.Struct, frozen=True, omit_defaults=True):
    changed_at: float
    size: int
    capacity: int | None = None
    dropped: str = ""
    template: bool = False
    is_item: bool = False  # of a store, which deletes items on purpose
    label: str = ""


class Unsettled(msgspec.Struct, frozen=True):
    digest: str  # of the entries alone, so that a restamp does not start the wait again
    seen_at: float
    ready_at: float
    since: float  # when the run of unsettled versions began
    unchanged_at: float | None  # when the old version was last known to be current


class Cut(msgspec.Struct, frozen=True):
    """The entries that the runtime does not load."""

    count: int
    files: tuple[str, ...]
    first: tuple[Entry, ...]


class BeliefState(msgspec.Struct, omit_defaults=True):
    changed_at: float
    source: str  # of `changed_at`: observed, mtime, git, transcript, ...
    moved: tuple[float, ...] = ()  # each value that it has had, if the clock was set back
    entries: tuple[Entry, ...] = ()
    files: dict[str, FileState] = {}
    tokens: int = 0
    digest: str = ""  # of the files as last taken
    stored_digest: str = ""  # of the newest version in the store
    unsettled: Unsettled | None = None
    ticks: Ticks | None = None
    before: Dated | None = None  # the clock before the last change, which may yet prove none
    last_added: tuple[int, ...] = ()  # digests of that change's entries, if it only added a few
    damaged_at: float | None = None
    lost: set[str] = set()  # entries that damage took
    echoed: set[str] = set()  # entries that are our own words
    absence: Absence | None = None

    def take_back_last_change(self) -> None:
        """It has proved to be ticks or duplicates."""
        if self.before:
            self.changed_at, self.source = min(self.before.at, self.changed_at), self.before.source
        self.before, self.last_added = None, ()

    def damage_ends(self, now: float) -> float | None:
        ends = None if self.damaged_at is None else self.damaged_at + _DAMAGE_HOLD
        return ends if ends is not None and now < ends else None

    @property
    def missing(self) -> dict[str, float]:
        """The files that are gone, and since when. Their entries are still among `entries`."""
        return self.absence.missing if self.absence else {}

    @property
    def has_entries(self) -> bool:
        return bool(self.entries)

    def cut(self) -> Cut | None:
        cut = tuple(entry for entry in self.entries if not entry.loaded)
        return Cut(len(cut), tuple(dict.fromkeys(e.file for e in cut)), cut) if cut else None

    def dropped(self) -> dict[str, str]:
        return {name: facts.dropped for name, facts in self.files.items() if facts.dropped}


class ReadContext(msgspec.Struct, frozen=True):
    """The circumstances in which a version was read."""

    now: float
    ignore: Sequence[str] = ()
    settled: bool = False  # there will be no second look, or the version came whole
    unchanged_at: float | None = None  # when the old version was last known to be current
    sent: Sequence[SentText] = ()
    said: Sequence[str] = ()  # recent owner turns
    consolidating: bool = False  # we asked for it, so shrinking is no damage
    keep_clock: bool = False  # the operator made this change
    other_sources: bool = False  # the config names other files than at the last look


def begin(
    files: tuple[BeliefFile, ...],
    context: ReadContext,
    file_dates: dict[str, Dated],
    known: Dated | None,
) -> tuple[BeliefState, Change]:
    dates = {f.name: file_dates.get(f.name) or date_of(f, (), (), context.now) for f in files}
    dated = known or latest(files, dates) or Dated(context.now, OBSERVED)
    beliefs = BeliefState(dated.at, dated.source)
    _adopt(beliefs, files, entries_of(files), {name: date.at for name, date in dates.items()})
    diff = changes.compare((), heeded(beliefs.entries, context.ignore))
    return beliefs, _record(beliefs, ChangeKind.FIRST, dated.at, diff, files)


def advance(
    beliefs: BeliefState, files: tuple[BeliefFile, ...], context: ReadContext
) -> Change | None:
    """Advances the state to this version. Returns it if it is settled, and new to the store."""
    if digest_of(files) == beliefs.digest:
        beliefs.unsettled = None
        if beliefs.digest == beliefs.stored_digest:
            return None
        return _record(beliefs, ChangeKind.SNAPSHOT, context.now, Diff(), files)
    entries = entries_of(files)
    absence = _absence(beliefs, files, entries, context)
    entries += tuple(entry for entry in beliefs.entries if entry.file in absence.missing)
    old, new = heeded(beliefs.entries, context.ignore), heeded(entries, context.ignore)
    diff = changes.compare(old, new)
    if not diff:
        same_files = beliefs.files.keys() == {file.name for file in files}
        in_place = same_files and changes.places(old) == changes.places(new)
        kind = ChangeKind.SNAPSHOT if in_place else ChangeKind.MOVED
        beliefs.absence = absence.beside(files)
        _adopt(beliefs, files, entries, {})
        kind = ChangeKind.OPERATOR if context.keep_clock else kind
        return _record(beliefs, kind, context.now, diff, files)
    touched = {entry.file for entry in (*diff.added, *diff.removed)}
    if context.other_sources and not touched & beliefs.files.keys() & {file.name for file in files}:
        beliefs.absence = None
        joined = (file for file in files if file.name not in beliefs.files)
        _adopt(beliefs, files, entries, {f.name: min(f.modified_at, context.now) for f in joined})
        return _record(beliefs, ChangeKind.RECONFIGURED, context.now, diff, files)
    echoed = beliefs.echoed | echoes(diff.added, context.sent)
    ours = [[e for e in side if identity(e) not in echoed] for side in (old, new)]
    emptied = changes.is_emptied(ours[0], ours[1], files, any_file=not context.consolidating)
    shrunk = emptied or changes.is_damage(*ours)
    if not _has_settled(beliefs, files, new, shrunk or not diff.added, context):
        return None

    at = _time_of_change(beliefs, [file for file in files if file.name in touched], context)
    beliefs.echoed = echoed
    if context.keep_clock:
        kind, beliefs.damaged_at, beliefs.lost = ChangeKind.OPERATOR, None, set()
    else:
        news = changes.without(diff, absence.returned(diff.added))
        kind = _judge(
            beliefs,
            news,
            emptied or (shrunk and not context.consolidating),
            files,
            at,
            context.said,
        )
    if kind is ChangeKind.MEANINGFUL and (gone := absence.overdue(at)):  # it goes on without them
        absence = absence.giving_up(gone, entries)
        entries = tuple(entry for entry in entries if entry.file not in gone)
        diff = changes.compare(old, heeded(entries, context.ignore))
    beliefs.absence = absence.beside(files)
    _adopt(beliefs, files, entries, dict.fromkeys(touched, at))
    return _record(beliefs, kind, at, diff, files)


def digest_of(files: Sequence[BeliefFile]) -> str:
    parts = [
        (file.name, _content(file), file.dropped, file.capacity, file.template) for file in files
    ]
    unloaded = [entry.line for file in files for entry in file.entries if not entry.loaded]
    return _hash((parts, unloaded, *(file.label for file in files if file.label)))


def _content(file: BeliefFile) -> object:
    if len(file.text) > _LONGEST_COPIED:
        return blake2b(file.text.encode(errors="replace")).digest()
    return file.text or file.entries


def estimate_tokens(text: str) -> int:
    """Four bytes a token, which also fits scripts that take more tokens for each character."""
    return (len(text.encode(errors="replace")) + 3) // 4


def _hash(value: object) -> str:
    return blake2b(repr(value).encode(errors="replace"), digest_size=12).hexdigest()


def _absence(
    beliefs: BeliefState,
    files: Sequence[BeliefFile],
    entries: Sequence[Entry],
    context: ReadContext,
) -> Absence:
    if context.other_sources:
        return Absence()
    known = [name for name, file in beliefs.files.items() if not file.is_item]
    are_files = not files or any(file.path for file in files)
    vanished = set(known) - {file.name for file in files} if are_files else ()
    absence = beliefs.absence or Absence()
    return absence.updated(vanished, files, beliefs.entries, entries, context.now)


def _has_settled(
    beliefs: BeliefState,
    files: Sequence[BeliefFile],
    entries: Sequence[Entry],
    shrunk: bool,
    context: ReadContext,
) -> bool:
    if context.settled:
        return True
    wait = _SETTLE_SHRUNK if shrunk else _SETTLE
    digest = _hash(sorted(map(identity, entries)))
    waiting = beliefs.unsettled
    if waiting is None or waiting.digest != digest or waiting.seen_at > context.now:
        written = max((file.modified_at for file in files), default=context.now)
        # A deleted file leaves no time, and a copied one may bring an old time along.
        dated = beliefs.changed_at < written <= context.now and len(files) >= len(beliefs.files)
        ready_at = (written if dated else context.now) + wait
        since = min(waiting.since, context.now) if waiting else context.now
        unchanged_at = waiting.unchanged_at if waiting else context.unchanged_at
        waiting = beliefs.unsettled = Unsettled(digest, context.now, ready_at, since, unchanged_at)
    return context.now >= min(waiting.ready_at, waiting.since + _SETTLE_AT_MOST)


def _time_of_change(
    beliefs: BeliefState, touched: Sequence[BeliefFile], context: ReadContext
) -> float:
    waiting = None if context.settled else beliefs.unsettled
    seen_at = waiting.seen_at if waiting else context.now
    unchanged_at = (beliefs.unsettled or context).unchanged_at
    written = max((file.modified_at for file in touched), default=seen_at)
    if not beliefs.changed_at < written <= seen_at:
        return seen_at
    return max(written, min(unchanged_at or written, seen_at))


def _judge(
    beliefs: BeliefState,
    diff: Diff,
    shrunk: bool,
    files: Sequence[BeliefFile],
    at: float,
    said: Sequence[str],
) -> ChangeKind:
    real = changes.without(diff, beliefs.echoed)
    if not real:
        return ChangeKind.ECHO if diff.added else ChangeKind.RESTORED
    # What came with the damage is in `lost` too: it goes again when the old file is put back.
    keys, news = (
        {identity(e) for e in (*real.added, *real.removed)},
        changes.without(real, beliefs.lost),
    )
    if news.removed and (shrunk or (beliefs.lost and not real.added)):
        beliefs.damaged_at = at
        beliefs.lost ^= keys
        return ChangeKind.DAMAGE
    if real.added:
        beliefs.damaged_at = None
    if not news:
        beliefs.lost -= keys
        return ChangeKind.RESTORED
    dropped = {file.name for file in files if file.dropped}
    if all(entry.file in dropped for entry in (*real.added, *real.removed)):
        return ChangeKind.UNLOADED
    known = beliefs.ticks or Ticks()
    rewrite = ticks.judge(known, real, said, at)
    beliefs.ticks = known if known.rewrites else None
    if rewrite is Rewrite.TICKED_BEFORE:
        beliefs.take_back_last_change()
    if rewrite in (Rewrite.TICKS, Rewrite.TICKED_BEFORE):
        return ChangeKind.TICK
    beliefs.lost, beliefs.damaged_at = set(), None
    added = () if real.removed else tuple(words.digest(e.text) for e in real.added)
    beliefs.last_added = added if len(added) <= _MOST_DUPLICATES_AT_ONCE else ()
    if rewrite is Rewrite.COUNTS:
        beliefs.before = Dated(beliefs.changed_at, beliefs.source)
    beliefs.changed_at, beliefs.source, beliefs.moved = at, OBSERVED, ()
    return ChangeKind.MEANINGFUL


def _adopt(
    beliefs: BeliefState,
    files: Sequence[BeliefFile],
    entries: tuple[Entry, ...],
    changed_at: dict[str, float],
) -> None:
    times = {name: facts.changed_at for name, facts in beliefs.files.items()} | changed_at
    beliefs.files = {
        file.name: FileState(
            times.get(file.name, beliefs.changed_at),
            len(file.text),
            file.capacity,
            file.dropped,
            file.template,
            not file.path,
            file.label,
        )
        for file in files
    }
    beliefs.entries = entries
    beliefs.tokens = sum(estimate_tokens(file.text) for file in files)
    beliefs.digest = digest_of(files)
    beliefs.unsettled = None
    if beliefs.echoed:
        beliefs.echoed &= {identity(entry) for entry in entries}


def _record(
    beliefs: BeliefState, kind: ChangeKind, at: float, diff: Diff, files: tuple[BeliefFile, ...]
) -> Change:
    beliefs.stored_digest = beliefs.digest
    return Change(kind, at, diff, beliefs.digest, files)

"""The belief clock: takes each version once it has stopped changing, and judges it."""

from collections.abc import Sequence
from enum import StrEnum
from hashlib import blake2b

import msgspec

from triggers.beliefs import changes
from triggers.beliefs.changes import entries_of, heeded, identity
from triggers.beliefs.echoes import SentText, echoes
from triggers.beliefs.first_sight import Dated, Past, date_each, latest
from triggers.domain.beliefs import BeliefFile, Diff, Entry
from triggers.domain.settings import DAY

OBSERVED = "observed"

_SETTLE = 2.0
_SETTLE_SHRUNK = 6.0  # a writer that truncates first looks like damage for a moment
_SETTLE_AT_MOST = 120.0  # a file that changes on every look is judged all the same
_DAMAGE_HOLD = DAY


class ChangeKind(StrEnum):
    FIRST = "first"
    MEANINGFUL = "meaningful"
    DAMAGE = "damage"
    RESTORED = "restored"  # damage or an echo is undone, and nothing else is new
    OPERATOR = "operator"  # by `restore` or `purge`
    RECONFIGURED = "reconfigured"  # the config added or dropped whole files
    ECHO = "echo"
    UNLOADED = "unloaded"  # only in a file that the runtime no longer loads
    SNAPSHOT = "snapshot"  # the same entries, stored as they stood before a nudge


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


class Unsettled(msgspec.Struct, frozen=True):
    digest: str  # of the entries alone, so that a restamp does not start the wait again
    seen_at: float
    ready_at: float
    since: float  # when the run of unsettled versions began
    unchanged_at: float | None  # when the old version was last known to stand


class Streak(msgspec.Struct, frozen=True):
    """A run of changes that each reworded the same single entry."""

    key: str
    count: int
    since: float  # the last change of anything else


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
    streak: Streak | None = None
    damaged_at: float | None = None
    lost: set[str] = set()  # entries that damage took
    echoed: set[str] = set()  # entries that are our own words

    def damage_ends(self, now: float) -> float | None:
        ends = None if self.damaged_at is None else self.damaged_at + _DAMAGE_HOLD
        return ends if ends is not None and now < ends else None

    def dropped(self) -> dict[str, str]:
        return {name: facts.dropped for name, facts in self.files.items() if facts.dropped}


class ReadContext(msgspec.Struct, frozen=True):
    """The circumstances in which a version was read."""

    now: float
    ignore: Sequence[str] = ()
    settled: bool = False  # there will be no second look, or the version came whole
    unchanged_at: float | None = None  # when the old version was last known to stand
    sent: Sequence[SentText] = ()
    consolidating: bool = False  # we asked for it, so shrinking is no damage
    keep_clock: bool = False  # the operator made this change
    other_sources: bool = False  # the config names other files than at the last look


def begin(
    files: tuple[BeliefFile, ...], look: ReadContext, past: Past | None, known: Dated | None
) -> tuple[BeliefState, Change]:
    dates = date_each(files, past, look.ignore, look.now)
    dated = known or latest(files, dates) or Dated(look.now, OBSERVED)
    track = BeliefState(dated.at, dated.source)
    _adopt(track, files, entries_of(files), {name: date.at for name, date in dates.items()})
    diff = changes.compare((), heeded(track.entries, look.ignore))
    return track, _record(track, ChangeKind.FIRST, dated.at, diff, files)


def take(track: BeliefState, files: tuple[BeliefFile, ...], look: ReadContext) -> Change | None:
    """Advances the track to this version. Returns what changed, if an entry did."""
    if digest_of(files) == track.digest:
        track.unsettled = None
        return None
    entries = entries_of(files)
    old, new = heeded(track.entries, look.ignore), heeded(entries, look.ignore)
    diff = changes.compare(old, new)
    if not diff:
        _adopt(track, files, entries, {})
        return None
    touched = {entry.file for entry in (*diff.added, *diff.removed)}
    if look.other_sources and not touched & track.files.keys() & {file.name for file in files}:
        joined = (file for file in files if file.name not in track.files)
        _adopt(track, files, entries, {f.name: min(f.modified_at, look.now) for f in joined})
        return _record(track, ChangeKind.RECONFIGURED, look.now, diff, files)
    echoed = track.echoed | echoes(diff.added, look.sent)
    shrunk = changes.is_damage(
        *([e for e in side if identity(e) not in echoed] for side in (old, new))
    )
    if not _has_settled(track, files, new, shrunk or not diff.added, look):
        return None

    at = _time_of_change(track, [file for file in files if file.name in touched], look)
    track.echoed = echoed
    if look.keep_clock:
        kind, track.damaged_at, track.lost = ChangeKind.OPERATOR, None, set()
    else:
        kind = _judge(track, diff, shrunk and not look.consolidating, files, at)
    _adopt(track, files, entries, dict.fromkeys(touched, at))
    return _record(track, kind, at, diff, files)


def snapshot(track: BeliefState, files: tuple[BeliefFile, ...], now: float) -> Change | None:
    """The files as they stand, if the store has only an equivalent of them."""
    if track.digest == track.stored_digest or digest_of(files) != track.digest:
        return None
    return _record(track, ChangeKind.SNAPSHOT, now, Diff(), files)


def digest_of(files: Sequence[BeliefFile]) -> str:
    parts = [
        (file.name, file.text or file.entries, file.dropped, file.capacity, file.template)
        for file in files
    ]
    unloaded = [entry.line for file in files for entry in file.entries if not entry.loaded]
    return _hash((parts, unloaded))


def estimate_tokens(text: str) -> int:
    """Four bytes a token, which also fits scripts that take more tokens for each character."""
    return (len(text.encode(errors="replace")) + 3) // 4


def _hash(value: object) -> str:
    return blake2b(repr(value).encode(errors="replace"), digest_size=12).hexdigest()


def _has_settled(
    track: BeliefState,
    files: Sequence[BeliefFile],
    entries: Sequence[Entry],
    shrunk: bool,
    look: ReadContext,
) -> bool:
    if look.settled:
        return True
    wait = _SETTLE_SHRUNK if shrunk else _SETTLE
    digest = _hash(sorted(map(identity, entries)))
    waiting = track.unsettled
    if waiting is None or waiting.digest != digest or waiting.seen_at > look.now:
        written = max((file.modified_at for file in files), default=look.now)
        # A deleted file leaves no time, and a copied one may bring an old time along.
        dated = track.changed_at < written <= look.now and len(files) >= len(track.files)
        ready_at = (written if dated else look.now) + wait
        since = min(waiting.since, look.now) if waiting else look.now
        unchanged_at = waiting.unchanged_at if waiting else look.unchanged_at
        waiting = track.unsettled = Unsettled(digest, look.now, ready_at, since, unchanged_at)
    return look.now >= min(waiting.ready_at, waiting.since + _SETTLE_AT_MOST)


def _time_of_change(track: BeliefState, touched: Sequence[BeliefFile], look: ReadContext) -> float:
    waiting = None if look.settled else track.unsettled
    seen_at = waiting.seen_at if waiting else look.now
    unchanged_at = (track.unsettled or look).unchanged_at
    written = max((file.modified_at for file in touched), default=seen_at)
    if not track.changed_at < written <= seen_at:
        return seen_at
    return max(written, min(unchanged_at or written, seen_at))


def _judge(
    track: BeliefState, diff: Diff, shrunk: bool, files: Sequence[BeliefFile], at: float
) -> ChangeKind:
    real = changes.without(diff, track.echoed)
    if not real:
        return ChangeKind.ECHO if diff.added else ChangeKind.RESTORED
    # What came with the damage is in `lost` too: it goes again when the old file is put back.
    keys, news = (
        {identity(e) for e in (*real.added, *real.removed)},
        changes.without(real, track.lost),
    )
    if news.removed and (shrunk or (track.lost and not real.added)):
        track.damaged_at = at
        track.lost ^= keys
        return ChangeKind.DAMAGE
    if real.added:
        track.damaged_at = None
    if not news:
        track.lost -= keys
        return ChangeKind.RESTORED
    dropped = {file.name for file in files if file.dropped}
    if all(entry.file in dropped for entry in (*real.added, *real.removed)):
        return ChangeKind.UNLOADED
    track.streak, track.lost, track.damaged_at = _streak(track, real), set(), None
    track.changed_at, track.source, track.moved = at, OBSERVED, ()
    return ChangeKind.MEANINGFUL


def _streak(track: BeliefState, diff: Diff) -> Streak | None:
    if len(diff.added) != 1 or len(diff.removed) != 1:
        return None
    key, streak = identity(diff.added[0]), track.streak
    if streak and streak.key == identity(diff.removed[0]):
        return Streak(key, streak.count + 1, streak.since)
    return Streak(key, 1, track.changed_at)


def _adopt(
    track: BeliefState,
    files: Sequence[BeliefFile],
    entries: tuple[Entry, ...],
    changed_at: dict[str, float],
) -> None:
    times = {name: facts.changed_at for name, facts in track.files.items()} | changed_at
    track.files = {
        file.name: FileState(
            times.get(file.name, track.changed_at),
            len(file.text),
            file.capacity,
            file.dropped,
            file.template,
        )
        for file in files
    }
    track.entries = entries
    track.tokens = sum(estimate_tokens(file.text) for file in files)
    track.digest = digest_of(files)
    track.unsettled = None
    if track.echoed:
        track.echoed &= {identity(entry) for entry in entries}


def _record(
    track: BeliefState, kind: ChangeKind, at: float, diff: Diff, files: tuple[BeliefFile, ...]
) -> Change:
    track.stored_digest = track.digest
    return Change(kind, at, diff, track.digest, files)

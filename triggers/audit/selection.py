"""Which events of a large batch the audit reads."""

from collections.abc import Iterator, Sequence

from triggers.audit.index import Index
from triggers.domain.events import Event, Kind
from triggers.text.sampling import allowance, sample
from triggers.text.words import words

_OWNER_CUES = ("emember", "moved", "anymore", "no longer", "记住", "搬", "覚え")
_ALL_READ = 64
_NEWEST = 4
_SEARCHED_RESULTS, _SEARCHED_CHARACTERS = 400, 20_000


def worth_reading(
    events: Sequence[Event], index: Index, first_sight: bool, share: int
) -> Iterator[Event | None]:
    """In order, with None where some were passed over."""
    if len(events) <= min(_ALL_READ, 2 * share):
        yield from events
        return
    previous = -1
    for place in sorted(_places(events, index, first_sight, share)):
        if place != previous + 1:
            yield None
        previous = place
        yield events[place]
    if previous != len(events) - 1:
        yield None


def _places(events: Sequence[Event], index: Index, first_sight: bool, share: int) -> set[int]:
    owner, observation, result = Kind.OWNER, Kind.OBSERVATION, Kind.TOOL_RESULT
    kinds = [event.kind for event in events]
    turns = [place for place, kind in enumerate(kinds) if kind is owner or kind is observation]
    size = allowance(len(turns)) if len(events) < 2000 else allowance(len(events)) * 2 // 3
    size, has_results = min(size, share), result in set(kinds)
    # Only at first sight can an entry that already stands have come from this batch.
    needles = _needles(index) if first_sight and has_results else []
    picked = sample(
        [events[place].text for place in turns],
        (*_OWNER_CUES, *(word[1:] for word in needles)),
        size,
    )
    chosen = set(range(len(events) - min(_NEWEST, 2 * share), len(events)))
    for number in picked:
        end = turns[number + 1] if number + 1 < len(turns) else len(events)
        chosen.update(_exchange(kinds, turns[number], end))
    if has_results:
        results = [place for place, kind in enumerate(kinds) if kind is result]
        for place in _telling_results(events, results, needles, size):
            chosen.update((max(0, place - 1), place))
    return chosen


def _exchange(kinds: list[Kind], start: int, end: int) -> range:
    """A turn and its reply, unless tools ran long between them."""
    replies = [place for place in range(start, min(end, start + 6)) if kinds[place] is Kind.REPLY]
    return range(start, (replies[-1] if replies else start) + 1)


def _needles(index: Index) -> list[str]:
    """The longest word of each of the last few instructions, to find their source cheaply."""
    longest = (max(words(b.entry.text), key=len, default="") for b in index.instructions[-6:])
    return [word for word in longest if len(word) >= 4]


def _telling_results(
    events: Sequence[Event], results: list[int], needles: list[str], size: int
) -> list[int]:
    writes = [place for place in results if events[place].writes_beliefs]
    before_write = [place for place in results if writes and place <= writes[-1]][-3:]
    found = []
    for needle in needles:
        holders = (
            place
            for place in results[-_SEARCHED_RESULTS:]
            if events[place].text.find(needle[1:], 0, _SEARCHED_CHARACTERS) >= 0
        )
        found += [place for place, _ in zip(holders, range(2), strict=False)]
    return [*found, *before_write, *results[-min(8, max(2, size // 8)) :]]
